package a2ui_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/morphogen-go/morphogen/manifests/a2ui"
	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/manifests/morph/starters"
	"github.com/morphogen-go/morphogen/organism/value"
)

var update = flag.Bool("update", false, "rewrite the expected output")

func parse(t *testing.T, data []byte) *morph.File {
	t.Helper()
	f, err := morph.Parse("m.json", data)
	if err != nil || f.Dropped != nil {
		t.Fatalf("the morph does not load whole: %v, %v", err, f)
	}
	return f
}

func mustImport(t *testing.T, data []byte) (*morph.File, []string) {
	t.Helper()
	file, lost, err := a2ui.Import("in.json", data)
	if err != nil {
		t.Fatal(err)
	}
	return parse(t, file), lost
}

func TestImport(t *testing.T) {
	lines, _ := os.ReadFile("testdata/order.jsonl")
	list := "[" + strings.ReplaceAll(strings.TrimSpace(string(lines)), "\n", ",\n") + "]"
	for form, text := range map[string]string{
		"lines": string(lines), "from Windows": "\ufeff" + strings.ReplaceAll(string(lines), "\n", "\r\n\r\n"),
		"list": list, "wrapped": `{"messages": ` + list + `}`,
	} {
		f, lost := mustImport(t, []byte(text))
		got := strings.Join(lost, "\n") + "\n\n" + morph.Format(f) + "\n"
		if *update {
			_ = os.WriteFile("testdata/order.txt", []byte(got), 0o644)
		}
		want, _ := os.ReadFile("testdata/order.txt")
		if diff := cmp.Diff(string(want), got); diff != "" || !a2ui.Is([]byte(text)) || strings.Contains(got, "4321") {
			t.Errorf("%s:\n%s", form, diff)
		}
	}
}

const create = `{"version": "v0.9", "createSurface": {"surfaceId": "s", "catalogId": "c"}}`

func stream(components ...string) string {
	return `[` + create + `, {"updateComponents": {"surfaceId": "s", "components": [` + strings.Join(components, ",") + `]}}]`
}

func TestAMistakeSuggestsNoYAML(t *testing.T) {
	for _, text := range []string{"// why\n" + create, create + "\n// why"} {
		if _, _, err := a2ui.Import("in.json", []byte(text)); err == nil || !strings.HasSuffix(err.Error(), "JSON has no comments: remove it") {
			t.Errorf("got %v", err)
		}
	}
}

func TestImportRefuses(t *testing.T) {
	doubling := []string{`{"id": "root", "component": "Card", "child": "c0"}`}
	for i := range 50 {
		doubling = append(doubling, fmt.Sprintf(`{"id": "c%d", "component": "Column", "children": ["c%d", "c%[2]d"]}`, i, i+1))
	}
	for text, want := range map[string]string{
		`[{"beginRendering": {}}]`:                                           "in.json:1:2: [0]: this is A2UI v0.8",
		strings.Replace(create, "v0.9", "v1.0", 1):                           `version: unknown value "v1.0"`,
		`{"createSurfac": {}}`:                                               `did you mean "createSurface"?`,
		create + "\n" + create:                                               `in.json:2: createSurface.surfaceId: the surface "s" exists already`,
		create + "\n\n{oops":                                                 "in.json:3:2:",
		`{"deleteSurface": {"surfaceId": "s"}}`:                              "has not been created",
		stream(`{"id": "a"}`):                                                `the key "component" is missing`,
		stream(`{"id": "a", "component": "Divider"}`):                        `no surface has a component with the id "root"`,
		stream(append(doubling, `{"id": "c50", "component": "Divider"}`)...): "far more than a morph can hold",
	} {
		if _, _, err := a2ui.Import("in.json", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %s", text, err, want)
		}
	}
}

func TestImportNamesWhatIsOverALimit(t *testing.T) {
	f, lost := mustImport(t, []byte(stream(`{"id": "d", "component": "Divider"}`,
		`{"id": "root", "component": "Column", "children": [`+strings.Repeat(`"d",`, 24)+`"d"]}`)))
	if len(f.Surface.Blocks) != 24 || len(lost) != 1 || !strings.Contains(lost[0], "limit of 24") {
		t.Errorf("kept %d, lost %v", len(f.Surface.Blocks), lost)
	}
}

func TestWhatBothFormatsHoldSurvivesTheRoundTrip(t *testing.T) {
	before := parse(t, []byte(`{"schemaVersion": 1, "name": "Trip", "accent": "#112233", "state": {"who": "you", "ok": true, "n": 2},
		"surface": {"title": "Trip", "blocks": [
			{"kind": "text", "text": "Hello, {{state.who}}: ${5}"},
			{"kind": "tabs", "tabs": [{"label": "One", "blocks": [{"kind": "field", "label": "Who", "key": "who"}, {"kind": "divider"}]}]},
			{"kind": "checkbox", "label": "OK", "key": "ok"},
			{"kind": "slider", "label": "N", "key": "n", "max": 9},
			{"kind": "buttons", "items": [{"label": "Ask", "tone": "primary", "prompt": "Greet {{state.who}}"}, {"label": "Docs", "href": "https://example.com/"}]}]}}`))
	messages, lostOut := a2ui.Export(before)
	after, lostIn := mustImport(t, messages)
	after.Surface.Blocks = after.Surface.Blocks[1:] // the title
	if diff := cmp.Diff(morph.Format(before), morph.Format(after)); diff != "" || lostOut != nil || lostIn != nil {
		t.Errorf("lost %v and %v\n%s", lostOut, lostIn, diff)
	}
}

// TestExportedStartersAreWellFormed checks each component's required properties, and that all hang from the root.
func TestExportedStartersAreWellFormed(t *testing.T) {
	required := map[string]string{
		"Text": "text", "Image": "url", "Row": "children", "Column": "children", "List": "children", "Card": "child", "Tabs": "tabs",
		"Modal": "trigger content", "Divider": "", "Button": "child action", "TextField": "label", "CheckBox": "label value",
		"ChoicePicker": "options value", "Slider": "value max",
	}
	for _, s := range starters.All() {
		messages, lost := a2ui.Export(parse(t, s.Data))
		components := value.MustParse(string(messages)).Index(1).Get("updateComponents").Get("components")
		for c := range components.Items() {
			keys, known := required[c.Get("component").TextOrEmpty()]
			isNamed := c.Get("id").TextOrEmpty() == "root" || strings.Count(components.String(), c.Get("id").String()) == 2
			if !known || !isNamed || slices.ContainsFunc(strings.Fields(keys), func(key string) bool { return c.Get(key).IsZero() }) {
				t.Errorf("%s: %s", s.ID, c)
			}
		}
		if _, again := mustImport(t, messages); strings.Contains(strings.Join(again, "\n"), "never sends") || a2ui.Is(s.Data) {
			t.Errorf("%s: %v", s.ID, again)
		}
		if !slices.Contains(lost, "status: A2UI has no counterpart") {
			t.Errorf("%s: lost %v", s.ID, lost)
		}
	}
}

func TestImportKeepsAHeadingThatStartsWithANumberSign(t *testing.T) {
	for text, want := range map[string]string{"#4521 is late": "#4521 is late", "## Order": "Order", "# #1": "#1"} {
		f, _ := mustImport(t, []byte(stream(fmt.Sprintf(`{"id": "root", "component": "Text", "variant": "h2", "text": %q}`, text))))
		if got := morph.Encode(f.Surface.Blocks).Index(0).Get("text").TextOrEmpty(); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestImportKeepsNoPasswordHoweverItIsReached(t *testing.T) {
	text := strings.TrimSuffix(stream(
		`{"id": "root", "component": "Column", "children": ["own", "whole", "users"]}`,
		`{"id": "own", "component": "TextField", "variant": "obscured", "value": {"path": "/login/word"}}`,
		`{"id": "whole", "component": "Text", "text": {"path": "/login"}}`,
		`{"id": "users", "component": "List", "children": {"componentId": "user", "path": "/users"}}`,
		`{"id": "user", "component": "Column", "children": ["pin", "echo"]}`,
		`{"id": "pin", "component": "TextField", "variant": "obscured", "value": {"path": "pin"}}`,
		`{"id": "echo", "component": "Text", "text": {"call": "formatString", "args": {"value": "${name} ${pin}"}}}`,
	), "]") + `, {"updateDataModel": {"surfaceId": "s", "value": {"login": {"as": "admin", "word": "4321"}, "users": [{"name": "guest", "pin": "4321"}]}}}]`
	f, _ := mustImport(t, []byte(text))
	if got := morph.Format(f); strings.Contains(got, "4321") || !strings.Contains(got, "admin") || !strings.Contains(got, "guest") {
		t.Error(got)
	}
}

func TestExportKeepsOrNamesAllThatIsShown(t *testing.T) {
	const columns = `"kind": "kanban", "columns": [{"id": "todo", "label": "To do"}]`
	for block, want := range map[string]string{
		`{"kind": "text", "text": "{a: {b: 1}} for {{state.who}}"}`:                    `"{a: {b: 1}} for ${/who}"`,
		`{` + columns + `, "items": [{"text": "Sow", "group": "to do"}]}`:              `"Sow"`,
		`{` + columns + `, "field": "tag", "items": [{"text": "Sow", "tag": "TODO"}]}`: `"Sow"`,
		`{` + columns + `, "items": [{"text": "Sow", "group": "later"}]}`:              `the card "Sow", which is in no column`,
		`{"kind": "text", "text": "C:\\{{state.who}}"}`:                                `"C:\\you"`,
		`{"kind": "list", "limit": 1, "items": ["Sow", "Reap"]}`:                       "a list's where, sort and limit",
	} {
		messages, lost := a2ui.Export(parse(t, []byte(`{"state": {"who": "you"}, "surface": {"blocks": [`+block+`]}}`)))
		if got := string(messages) + strings.Join(lost, "\n"); !strings.Contains(got, want) {
			t.Errorf("%s: no %s in\n%s", block, want, got)
		}
	}
}
