package morph

import (
	"testing"
	"testing/fstest"
	"time"
)

func TestWhen(t *testing.T) {
	world := World{
		Branch: "release/1.2", OS: "darwin", Now: time.Date(2030, 1, 7, 23, 30, 0, 0, time.UTC), // a Monday
		Files:  fstest.MapFS{"go.mod": {}, "specs/a.md": {}},
		Getenv: func(name string) string { return map[string]string{"CI": "1"}[name] },
	}
	for when, want := range map[string]string{
		`null`: "",
		`{"branch": "release/*", "files": ["./go.mod", "specs", "**/*.md"], "os": "macos", "env": "CI", "days": "weekdays", "time": "22:00-06:00"}`: "",
		`{"time": "00:00-24:00", "days": [1]}`:       "",
		`{"time": {"from": "09:00", "to": "17:00"}}`: "it is awake only 09:00-17:00",
		`{"between": ["09:00", "17:00"]}`:            "it is awake only 09:00-17:00",
		`{"branch": "main"}`:                         `it wakes on a branch that matches "main"`,
		`{"files": ["go.mod", "*.rs"]}`:              `it wakes where "*.rs" exists`,
		`{"os": ["linux", "windows"]}`:               "it runs only on linux or windows",
		`{"env": ["CI", "TOKEN"]}`:                   `it wakes where "TOKEN" is set`,
		`{"days": "weekends"}`:                       "it wakes on sun, sat",
		`{"time": "09:00-23:30"}`:                    "it is awake only 09:00-23:30",
	} {
		if got := mustParse(t, `{"when": `+when+`}`).When.Asleep(world); got != want {
			t.Errorf("%s: got %q, want %q", when, got, want)
		}
	}
}
