package morph_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/organism/value"
)

// repeat joins n copies of an item, each with a number of its own in place of #.
func repeat(n int, item string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = strings.ReplaceAll(item, "#", fmt.Sprint(i))
	}
	return strings.Join(items, ",")
}

// at follows a dot path into the normal form of a morph, where a number picks an item.
func at(f *morph.File, path string) value.Value {
	v := morph.Encode(f)
	for step := range strings.SplitSeq(path, ".") {
		if i, ok := value.MustParse(`{"0": 0, "1": 1}`).Get(step).Int(); ok {
			v = v.Index(int(i))
		} else {
			v = v.Get(step)
		}
	}
	return v
}

func inBlock(block string) string { return `{"surface": {"blocks": [` + block + `]}}` }

func TestCountLimits(t *testing.T) {
	const (
		block  = `{"kind": "divider"}`
		action = `{"label": "a#", "prompt": "p"}`
		first  = "surface.blocks.0."
	)
	for _, c := range []struct {
		path       string
		limit      int
		file, item string
	}{
		{"surface.blocks", 24, `{"surface": {"blocks": [%s]}}`, block},
		{"surface.rail", 24, `{"surface": {"rail": [%s]}}`, block},
		{"surface.inspector", 24, `{"surface": {"inspector": [%s]}}`, block},
		{"surface.actions", 8, `{"surface": {"actions": [%s]}}`, action},
		{"intents", 16, `{"intents": {%s}}`, `"i#": {"prompt": "p"}`},
		{"surface.items", 400, `{"surface": {"items": [%s]}}`, `{"text": "#"}`},
		{"surface.items.0.fields", 24, `{"surface": {"items": [{"text": "t", %s}]}}`, `"f#": "x"`},
		{"surface.items.0.actions", 4, `{"surface": {"items": [{"text": "t", "actions": [%s]}]}}`, `{"label": "#", "run": "go"}`},
		{"pulses", 8, `{"pulses": [%s]}`, `{"id": "p#", "url": "engine://desks", "map": {"text": "t"}}`},
		{first + "columns", 12, inBlock(`{"kind": "kanban", "columns": [%s]}`), `"c#"`},
		{first + "lanes", 24, inBlock(`{"kind": "kanban", "columns": ["c"], "lanes": [%s]}`), `"l#"`},
		{"commands", 6, `{"commands": [%s]}`, `{"name": "c#", "desc": "d", "prompt": "p"}`},
		{"reflexes", 8, `{"reflexes": [%s]}`, `{"keys": "alt+#", "prompt": "p"}`},
		{"toolbar", 6, `{"toolbar": [%s]}`, action},
		{"triggers", 12, `{"triggers": [%s]}`, `{"on": "idle", "notify": "n"}`},
		{"popups", 6, `{"popups": [%s]}`, `{"id": "p#"}`},
		{"popups.0.blocks", 12, `{"popups": [{"id": "p", "blocks": [%s]}]}`, block},
		{"popups.0.actions", 6, `{"popups": [{"id": "p", "actions": [%s]}]}`, action},
		{"extensions", 6, `{"extensions": [%s]}`, `{"id": "e#", "target": "chat.header"}`},
		{"extensions.0.blocks", 12, `{"extensions": [{"id": "e", "target": "chat.header", "blocks": [%s]}]}`, block},
		{"palette", 12, `{"palette": [%s]}`, action},
		{"state", 32, `{"state": {%s}}`, `"k#": 1`},
		{"lookups", 6, `{"lookups": [%s]}`, `{"name": "l#", "url": "https://example.com"}`},
		{"lookups.0.params", 6, `{"lookups": [{"name": "l", "url": "https://example.com", "params": [%s]}]}`, `{"name": "p#"}`},
		{"guards", 12, `{"guards": [%s]}`, `{"tool": "shell", "decision": "ask", "taint": "*.example.com"}`},
		{"welcome", 6, `{"welcome": [%s]}`, action},
		{first + "columns", 5, inBlock(`{"kind": "table", "columns": [%s]}`), `"c"`},
		{first + "rows", 12, inBlock(`{"kind": "table", "columns": ["c"], "rows": [%s]}`), `["v"]`},
		{first + "items", 400, inBlock(`{"kind": "list", "items": [%s]}`), `{"text": "t"}`},
		{first + "items", 6, inBlock(`{"kind": "buttons", "items": [%s]}`), action},
		{first + "tabs", 6, inBlock(`{"kind": "tabs", "tabs": [%s]}`), `{"label": "t"}`},
		{first + "items", 12, inBlock(`{"kind": "links", "items": [%s]}`), action},
		{first + "items", 12, inBlock(`{"kind": "avatars", "items": [%s]}`), `{"name": "n"}`},
		{first + "items", 12, inBlock(`{"kind": "steps", "items": [%s]}`), `{"label": "s"}`},
		{first + "items", 8, inBlock(`{"kind": "accordion", "items": [%s]}`), `{"title": "t"}`},
		{first + "items.0.blocks", 8, inBlock(`{"kind": "accordion", "items": [{"title": "t", "blocks": [%s]}]}`), block},
	} {
		t.Run(c.path, func(t *testing.T) {
			full := parseSound(t, fmt.Sprintf(c.file, repeat(c.limit, c.item)))
			over := parse(t, fmt.Sprintf(c.file, repeat(c.limit+1, c.item)))
			if at(full, c.path).Len() != c.limit || !at(over, c.path).Equal(at(full, c.path)) {
				t.Errorf("kept %d at the limit, and %s past it; want the first %d", at(full, c.path).Len(), at(over, c.path).Excerpt(), c.limit)
			}
			if len(over.Dropped) != 1 || !strings.Contains(over.Dropped[0].Message, fmt.Sprint("limit of ", c.limit)) {
				t.Errorf("dropped: %v", over.Dropped)
			}
		})
	}
}

func TestTextLimits(t *testing.T) {
	for _, c := range []struct {
		path  string
		limit int
		file  string
	}{
		{"name", 60, `{"name": %q}`},
		{"description", 240, `{"description": %q}`},
		{"surface.title", 120, `{"surface": {"title": %q}}`},
		{"surface.body", 400, `{"surface": {"body": %q}}`},
		{"instructions.*", 4000, `{"instructions": %q}`},
		{"instructions.plan", 4000, `{"instructions": {"plan": %q}}`},
		{"surface.blocks.0.text", 8000, inBlock(`{"kind": "markdown", "text": %q}`)},
	} {
		t.Run(c.path, func(t *testing.T) {
			text := strings.Repeat("é", c.limit)
			if got := at(parseSound(t, fmt.Sprintf(c.file, text)), c.path).TextOrEmpty(); got != text {
				t.Errorf("text at the limit became %q", got)
			}
			over := parse(t, fmt.Sprintf(c.file, text+"é"))
			got := at(over, c.path).TextOrEmpty()
			if utf8.RuneCountInString(got) != c.limit || !strings.HasSuffix(got, "é…") || len(over.Dropped) != 1 || over.Dropped[0].Code != morph.Adjusted {
				t.Errorf("got %q, and %v", got, over.Dropped)
			}
		})
	}
}

func TestShorteningLeavesNoHalfHole(t *testing.T) {
	start := strings.Repeat("a", 110)
	if got := parse(t, `{"surface": {"title": "`+start+`{{state.a_long_key}}"}}`).Surface.Title; got != start+"…" {
		t.Errorf("got %q", got)
	}
}

func TestLongFactIsShortenedAlone(t *testing.T) {
	facts := parse(t, `{"surface": {"items": [{"text": "t", "long": "`+strings.Repeat("é", 1025)+`", "short": "kept"}]}}`).Surface.Items[0].Fields
	if long := facts["long"]; len(long) > 2048 || len(long) < 2040 || !utf8.ValidString(long) || facts["short"] != "kept" {
		t.Errorf("got %d bytes, and %q", len(long), facts["short"])
	}
}

func TestCodeIsNeverShortened(t *testing.T) {
	for _, c := range []struct{ module, css, kept int }{{64 << 10, 16 << 10, 1}, {64<<10 + 1, 0, 0}, {1, 16<<10 + 1, 0}} {
		f := parse(t, inBlock(fmt.Sprintf(`{"kind": "view", "module": %q, "css": %q}`, strings.Repeat("m", c.module), strings.Repeat("c", c.css))))
		if len(f.Surface.Blocks) != c.kept || len(f.Dropped) != 1-c.kept {
			t.Errorf("%+v: kept %d, dropped %v", c, len(f.Surface.Blocks), f.Dropped)
		}
	}
}

func TestPulseLimitsDependOnTheSource(t *testing.T) {
	for url, want := range map[string][2]int{
		"https://example.com/x": {15, 120}, "http://127.0.0.1:9/x": {3, 400}, "http://localhost/x": {3, 400},
		"engine://desks": {3, 400}, "files://a/*.md": {3, 400}, "wss://example.com": {15, 400},
	} {
		p := parse(t, `{"pulses": [{"id": "a", "url": "`+url+`", "map": "t", "every": 1, "limit": 999}, {"id": "b", "url": "`+url+`", "map": "t", "every": 1e9}]}`).Pulses
		if got := [2]int{p[0].Every, p[0].Limit}; got != want || p[1].Every != 3600 {
			t.Errorf("%s: every and limit are %v, want %v; the longest wait is %d", url, got, want, p[1].Every)
		}
	}
}

func TestNewerMorphShowsItsFallback(t *testing.T) {
	const file = `{"name": "N", "minRuntime": %d, "fallbackText": "Please update.", "status": {"text": "s"}, "when": {"moon": "full"}}`
	f := parse(t, fmt.Sprintf(file, 3))
	if !f.TooNew() || f.Status != nil || f.Dropped != nil || f.Name != "N" || f.Unmet(morph.App{}) != "Please update." {
		t.Errorf("got %s, dropped %v", morph.Encode(f), f.Dropped)
	}
	if f := parse(t, fmt.Sprintf(file, 2)); f.TooNew() || f.Status == nil {
		t.Errorf("runtime 2 is refused: %s", morph.Encode(f))
	}
}

func TestFileOfMistakesIsReportedBriefly(t *testing.T) {
	f := parse(t, `{"status": {"text": "s"}, "guards": [`+repeat(50_000, "1")+`]}`)
	if len(f.Dropped) != 201 || f.Status == nil {
		t.Errorf("%d problems, status %v", len(f.Dropped), f.Status)
	}
	if _, err := morph.Parse("m.json", make([]byte, morph.MaxSize+1)); err == nil || !strings.Contains(err.Error(), "4 MiB") {
		t.Errorf("got %v", err)
	}
}
