package morph

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// World is what a morph's conditions are checked against.
type World struct {
	Branch string
	OS     string    // as runtime.GOOS
	Now    time.Time // in the user's time zone
	Files  fs.FS     // the project
	Getenv func(name string) string
}

// readFrom also takes a window of time as [from, to] or as {from, to}.
func (w *When) readFrom(r *reader, n document.Node, how rules) *fault {
	for key, at := range n.Members() {
		ends := []value.Value{at.Value.Index(0), at.Value.Index(1)}
		if at.Value.Kind() == value.KindObject {
			ends = []value.Value{at.Value.Get("from"), at.Value.Get("to")}
		}
		window := ends[0].TextOrEmpty() + "-" + ends[1].TextOrEmpty()
		if _, _, ok := parseWindow(window); ok {
			n.Value = n.Value.With(key, value.Text(window))
		}
	}
	return r.readPart(n, reflect.ValueOf(w).Elem(), how)
}

// Asleep names the first condition that does not hold, or returns "".
func (w *When) Asleep(world World) string {
	if w == nil {
		return ""
	}
	if !OnBranch(w.Branch, world.Branch) {
		return "it wakes on a branch that matches " + quote(w.Branch)
	}
	for _, glob := range w.Files {
		if !exists(world.Files, glob) {
			return "it wakes where " + quote(glob) + " exists"
		}
	}
	for _, name := range w.Env {
		if world.Getenv(name) == "" {
			return "it wakes where " + quote(name) + " is set"
		}
	}
	if !w.Days.Has(world.Now.Weekday()) {
		return "it wakes on " + strings.Join(w.Days, ", ")
	}
	if from, until, ok := parseWindow(w.Time); ok {
		const day = 24 * 60
		now := world.Now.Hour()*60 + world.Now.Minute()
		if length := (until - from + day) % day; length > 0 && (now-from+day)%day >= length {
			return "it is awake only " + w.Time
		}
	}
	return wrongPlatform(w.OS, world.OS)
}

// OnBranch reports whether a condition on the branch holds. A lone * also takes a name with a slash.
func OnBranch(glob, branch string) bool {
	return glob == "" || glob == "*" || doublestar.MatchUnvalidated(glob, branch)
}

func exists(files fs.FS, glob string) bool {
	err := doublestar.GlobWalk(files, path.Clean(glob), func(string, fs.DirEntry) error { return fs.ErrExist }, doublestar.WithNoFollow())
	return errors.Is(err, fs.ErrExist)
}

func minuteOfDay(text string) (int, bool) {
	if text = strings.TrimSpace(text); text == "24:00" {
		return 24 * 60, true
	}
	t, err := time.Parse("15:04", text)
	return t.Hour()*60 + t.Minute(), err == nil
}

func parseWindow(text string) (from, until int, ok bool) {
	start, end, _ := strings.Cut(strings.ReplaceAll(text, "–", "-"), "-")
	from, hasStart := minuteOfDay(start)
	until, hasEnd := minuteOfDay(end)
	return from, until, hasStart && hasEnd
}

// Has reports whether a day is one of these.
func (d Days) Has(day time.Weekday) bool { return len(d) == 0 || slices.Contains(d, dayName(day)) }

func dayName(day time.Weekday) string { return strings.ToLower(day.String()[:3]) }

// readFrom leaves each day as its first three letters.
func (d *Days) readFrom(r *reader, n document.Node, _ rules) *fault {
	var written []string
	if broken := readInto(r, n, &written, rules{strict: true}); broken != nil {
		return broken
	}
	for _, word := range written {
		days := daysCalled(strings.ToLower(word))
		if days == nil {
			return faultAt(n, "%s is no day of the week", quote(word)).withHint("use mon to sun, weekdays or weekends")
		}
		*d = append(*d, days...)
	}
	return nil
}

func daysCalled(word string) (days []string) {
	for day := range time.Weekday(7) {
		group := "weekdays"
		if day == time.Saturday || day == time.Sunday {
			group = "weekends"
		}
		// Numbers count from Sunday, which is 7 as well, as in cron.
		if word == group || len(word) >= 3 && strings.HasPrefix(strings.ToLower(day.String()), word) ||
			word == fmt.Sprint(int(day)) || word == "7" && day == time.Sunday {
			days = append(days, dayName(day))
		}
	}
	return days
}
