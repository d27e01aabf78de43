package morph

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func mustParse(t *testing.T, text string) *File {
	t.Helper()
	f, err := Parse("m.json", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// TestFiles compares what is dropped from each file, and its normal form, with the text beside it.
func TestFiles(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.json")
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			data, _ := os.ReadFile(name)
			f, err := Parse(filepath.Base(name), data)
			if err != nil {
				t.Fatal(err)
			}
			golden(t, strings.TrimSuffix(name, ".json")+".txt", f.Dropped.Error()+"\n\n"+Format(f)+"\n")
		})
	}
}

func TestWhatIsNoMorph(t *testing.T) {
	for text, want := range map[string]string{
		`{"name": "a",}`:             "m.json:1:",
		`[]`:                         "expected a morph, which is a JSON object, got a list",
		`{"name": "a", "name": "b"}`: "m.json:1:15:",
	} {
		if _, err := Parse("m.json", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestAMorphIsNeverYAML(t *testing.T) {
	for name, text := range map[string]string{"m.yaml": "name: a", "m.json": "// why\n{}"} {
		if _, err := Parse(name, []byte(text)); err == nil || strings.Contains(err.Error(), "YAML") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestHelperIsOneInterpreterAndOneScript(t *testing.T) {
	for line, ok := range map[string]bool{
		"bun .empryo/morphs/a.ts": true, "python3 tools/a.py --port=1 x": true, "node ~/.empryo/morphs/a.mjs": true,
		"sh a.sh": false, "/usr/bin/node a.js": false, "node": false, "node -e 1": false, "bun install": false,
		"node a.js | tee x": false, "node a.js; ls": false, "node $(x).js": false, "node 'a b.js'": false,
		"node ../a.js": false, "node a.js ../x": false, "node /tmp/a.js": false, "deno https://example.com/a.ts": false,
		"node a.js {{state.x}}": false,
	} {
		if f := mustParse(t, `{"helper": {"run": "`+line+`"}}`); (f.Helper != nil) != ok || (f.Dropped == nil) != ok {
			t.Errorf("%s: kept %v, dropped %v", line, f.Helper, f.Dropped)
		}
	}
}

func TestReservedShortcuts(t *testing.T) {
	for key := range strings.SplitSeq(lower+digits, "") {
		if _, err := shortcut("mod+shift+" + key); (err != nil) != strings.ContainsAny(key, "zwvtspnfc") {
			t.Errorf("mod+shift+%s: %v", key, err)
		}
	}
}

func TestVars(t *testing.T) {
	f := mustParse(t, `{
		"vars": [{"name": "HOST"}, {"name": "Q", "default": "a&b c"}, {"name": "EVERY"}],
		"pulses": [{"id": "p", "url": "https://{{var:HOST}}/?q={{ var:Q | url }}", "every": "{{var:EVERY}}", "map": "{{var:Q | upper}} {{var:NONE | default:none}}"}],
		"status": {"text": "{{var:HOST}}"}}`)
	if _, missing := f.WithVars(nil); strings.Join(missing, " ") != "HOST EVERY NONE" || f.Dropped != nil || f.Pulses[0].Every != 60 {
		t.Errorf("missing %v, dropped %v, pulses %v", missing, f.Dropped, f.Pulses)
	}
	set, missing := f.WithVars(map[string]string{"HOST": "example.com", "EVERY": "90", "NONE": ""})
	if p := set.Pulses[0]; p.URL != "https://example.com/?q=a%26b%20c" || p.Every != 90 || p.Map.Text != "A&B C none" || missing != nil {
		t.Errorf("got %s, missing %v", Encode(p), missing)
	}
	bad, _ := f.WithVars(map[string]string{"HOST": `10.0.0.1/"{{var:Q}}`})
	if bad.Pulses != nil || len(bad.Dropped) != 1 || bad.Status.Text != `10.0.0.1/"{{var:Q}}` {
		t.Errorf("got %s, dropped %v", Encode(bad), bad.Dropped)
	}
}

func TestWithoutViewsFindsThemEverywhere(t *testing.T) {
	f := mustParse(t, strings.ReplaceAll(`{
		"surface": {"rail": [VIEW], "inspector": [VIEW], "blocks": [{"kind": "grid", "items": [{"blocks": [{"kind": "tabs", "tabs": [{"label": "t", "blocks": [VIEW]}]}]}]}]},
		"popups": [{"id": "p", "blocks": [VIEW]}], "extensions": [{"id": "e", "target": "chat.header", "blocks": [VIEW]}]}`,
		"VIEW", `{"kind": "view", "module": "m"}`))
	blocked, _ := f.WithoutViews().WithVars(nil)
	if len(f.Grants()) != 5 || blocked.Grants() != nil || len(blocked.Dropped) != 5 {
		t.Errorf("grants %v, then %v, dropped %v", f.Grants(), blocked.Grants(), blocked.Dropped)
	}
}

func TestFingerprintFollowsWhatIsApprovedAndNothingElse(t *testing.T) {
	const file = `{
		"name": "Name", "state": {"n": 1}, "instructions": "Instruction", "rules": [{"text": "Rule", "when": {"paths": ["src/**"]}}],
		"lookups": [{"name": "l", "url": "https://lookup.example/"}], "guards": [{"tool": "shell", "match": "*rm*", "decision": "deny"}],
		"helper": {"run": "node a.js", "hint": "Hint"}, "intents": {"go": {"label": "Label", "run": "Intent"}},
		"pulses": [{"id": "p", "url": "https://pulse.example/path", "headers": {"a": "{{secret:TOKEN}}"}, "map": "Map"}],
		"triggers": [{"on": "idle", "notify": "Notice", "call": {"url": "https://hook.example/", "method": "PUT"}}],
		"surface": {"title": "Title", "blocks": [{"kind": "grid", "items": [{"blocks": [
			{"kind": "view", "module": "Module", "css": "Style"},
			{"kind": "button", "label": "Button", "call": {"url": "https://call.example/?k={{env:KEY}}"}},
			{"kind": "button", "call": {"url": "https://plain.example/Path"}}]}]}]}}`
	before := Fingerprint(mustParse(t, file).Grants())
	for old, changes := range map[string]bool{
		"Instruction": true, "Rule": true, "src/": true, "lookup.example": true, "*rm*": true, "a.js": true, "Intent": true,
		"pulse.example": true, "TOKEN": true, "hook.example": true, "Module": true, "Style": true, "call.example": true, "KEY": true, "plain.example": true,
		"Name": false, "Hint": false, "Label": false, "Map": false, "Notice": false, "Title": false, "Button": false, "Path": false,
	} {
		if after := Fingerprint(mustParse(t, strings.Replace(file, old, "x"+old, 1)).Grants()); (after != before) != changes {
			t.Errorf("an edit to %s: the fingerprint changed: %v", old, !changes)
		}
	}
	if got := Fingerprint(mustParse(t, `{"status": {"text": "t", "prompt": "p"}}`).Grants()); got != "" {
		t.Errorf("a chip needs approval: %s", got)
	}
}

func TestGrantsShowWhatIsInvisible(t *testing.T) {
	grants := mustParse(t, `{"rules": ["é\n\u200b\udb40\udc41\u2028", "é\n⟨U+200B⟩"]}`).Grants()
	if grants[0].Text != "é\n⟨U+200B⟩⟨U+E0041⟩⟨U+2028⟩" || grants[1].Text != "é\n⟨U+27E8⟩U+200B⟩" {
		t.Errorf("got %q", grants)
	}
	if got := ScriptGrant("a.js", "a\r\n// b\rc\r\n", true).Text; got != "a\n// b⟨U+000D⟩c\n" {
		t.Errorf("a script from Windows is shown as %q", got)
	}
}

func TestGuardRegexp(t *testing.T) {
	for match, want := range map[string]string{"/a|b/": "a|b", "/a/gi": "(?i)a", "/etc/*": "", "infra/**": "", "/": "", "": ""} {
		if got, ok := (&Guard{Match: match}).Regexp(); got != want || ok != (want != "") {
			t.Errorf("%s: got %q, %v", match, got, ok)
		}
	}
}

// FuzzParse checks that whatever loads has a normal form that loads too.
func FuzzParse(f *testing.F) {
	names, _ := filepath.Glob("*/*.json")
	for _, name := range names {
		data, _ := os.ReadFile(name)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if file, err := Parse("m.json", data); err == nil {
			file.Grants()
			mustParse(t, Format(file))
		}
	})
}
