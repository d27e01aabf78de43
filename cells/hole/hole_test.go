package hole_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/morphogen-go/morphogen/cells/hole"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Receipts depend on these results: a change to one needs a new fn.
func TestTemplates(t *testing.T) {
	scope := hole.Scope{
		value.MustParse(`{
			"t": " Hello, Wörld ", "n": 3, "one": 1, "big": 1234567, "null": null, "yes": true, "state": "open", "share": 0.255,
			"labels": [{"name": "bug"}, {"name": "ui"}], "notes": ["a", {"text": "b", "done": true}], "object": {"a": 1}, "trap": "{{n}}",
			"then": "2027-02-28T23:30:00Z", "jira": "2027-03-01T11:00:00.000+0100", "day": "2025-01-05", "unix": 1803902100, "later": 1804075200000,
			"@now": {"ms": 1803902400000, "offset": 3600}}`),
		value.MustParse(`{"n": 9, "state": {"total": 8, "none": 0}}`),
	}
	for template, want := range map[string]string{
		"{{ n }}/{{missing}}/{{null}}/{{yes}}/{{}}": "3///true/",
		"{{state}} {{state.total}}":                 "open 8",
		"{{trap}} {{trap | upper}}":                 "{{n}} {{N}}",
		"{{{n}}} {{n":                               "{3} {{n",
		"{{labels.1.name}}; {{labels.name}}; {{labels.length}}; {{labels.2.name}}": "ui; bug, ui; 2; ",
		"{{notes}} {{object}}":                              `a, b {"a":1}`,
		"{{t | trim | upper}} {{t|lower|trim}}":             "HELLO, WÖRLD hello, wörld",
		"{{t | trim | truncate:10}} {{state | truncate:4}}": "Hello, Wö… open",
		"{{t | url}}": "%20Hello%2C%20W%C3%B6rld%20",
		"{{missing | default:https://a.b:1/c}} {{n | default:x}} {{null | default:}}":                                "https://a.b:1/c 3 ",
		"{{n | plural:bug}}, {{one | plural:person:people}}, {{n | plural:person:people}}, {{missing | plural:bug}}": "3 bugs, 1 person, 3 people, ",
		"{{n | pct:state.total}} {{n | pct:12}}% {{n | pct:state.none}} {{share | pct}} {{t | pct:1}}":               "38% 25% 0% 26% ",
		"{{big | compact}} {{n | compact}} {{state | compact}} {{x | default:999950 | compact}}":                     "1.2M 3 open 1M",
		"{{then | ago}}, {{jira | ago}}, {{day | ago}}, {{unix | ago}}, {{later | ago}}, {{state | ago}}":            "12h ago, 2h ago, 2y ago, 5m ago, in 2d, open",
		"{{@now.ms | ago}}, {{then | date}}, {{day | date}}, {{missing | date}}":                                     "just now, Mar 1, 2027, Jan 5, 2025, ",
		"{{state | map:OPEN=🟢:closed=⚪}} {{yes | map:true=https://a.b:1:false=no}}":                                  "🟢 https://a.b:1",
		"{{n | map:1=a}} {{n | map:1=a | default:z}} {{n | map:1=a:*=b}}":                                            "3 z b",
		"{{t | match:wörld=w:hello=h}} {{t | match:bye=b | default:next}}":                                           "w next",
		"{{n | pick:a:b:c}}{{n | pick:a:b:c}}{{t | pick:a:b:c}}{{big | pick:a:b:c}}{{yes | pick:a:b:c}}{{n | pick}}": "aabbb",
		"<{{n | nothing}}{{n | nothing | default:x}}{{secret:KEY}}{{env:HOME}}>":                                     "<>",
	} {
		if got := hole.Parse(template).Fill(scope); got != want {
			t.Errorf("%s\n got %q\nwant %q", template, got, want)
		}
	}
}

func TestSmallNumbersAndTimesWithNoClock(t *testing.T) {
	scope := hole.Scope{value.MustParse(`{"a": 0.0412, "b": -0.01, "c": 0, "d": 0.999, "then": "2027-02-28T23:30:00Z"}`)}
	got := hole.Parse("{{a | compact}} {{b | compact}} {{c | compact}} {{d | compact}}; {{then | ago}}").Fill(scope)
	if want := "0.041 -0.01 0 1; Feb 28, 2027"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnItemsStateIsNotTheMorphs(t *testing.T) {
	own, template := value.MustParse(`{"@state": {"repo": "ours"}}`), hole.Parse("{{state}}/{{state.repo}}/{{state.name}}")
	paths := hole.ParseForm(value.MustParse(`{"$": ["state", "state.name", "state.repo"], "as": "paths"}`))
	for item, want := range map[string]string{
		`{}`:                "/ours/",
		`{"state": "open"}`: "open/ours/",
		`{"state": {"text": "To do", "name": "todo", "repo": "theirs"}}`: "To do/ours/todo",
	} {
		scope := hole.Scope{value.MustParse(item), own}
		if got, later := template.Fill(scope), template.Fill(hole.Scope{paths.Fill(scope, value.Value{})}); got != want || later != want {
			t.Errorf("%s gives %q, and %q by its paths; want %q", item, got, later, want)
		}
	}
}

func fill(form string, data value.Value) value.Value {
	return hole.ParseForm(value.MustParse(form)).Fill(hole.Scope{data}, value.MustParse(`["first","second"]`))
}

func TestForms(t *testing.T) {
	data := value.MustParse(`{"n": 3, "t": "héllo", "bad": "javascript:x", "lan": "http://10.0.0.1/a", "deep": {"a": [1, 2], "b": 2}, "form": {"$": "{{n}}"}}`)
	for form, want := range map[string]string{
		`{"a": "{{n}}", "b": ["{{none}}", {"$": "{{none}}"}, 1]}`:                                               `{"a":"3","b":["",1]}`,
		`[{"$": "{{t}}", "max": 3}, {"$": "{{t}}", "bytes": 5}, {"$": "{{t}}", "max": 5}]`:                      `["hé…","h…","héllo"]`,
		`[{"$": "{{n}}", "as": "number", "of": "{{deep.b}}", "max": 100}, {"$": "{{t}}", "as": "number"}]`:      `[100]`,
		`[{"$": "NaN", "as": "number", "or": 0}, {"$": "1e999", "as": "number"}, {"$": "Off", "as": "flag"}]`:   `[0]`,
		`[{"$": "{{n}}", "as": "scalar"}, {"$": "{{deep}}", "as": "scalar"}, {"$": "{{form}}", "as": "value"}]`: `[3,"{\"a\":[1,2],\"b\":2}",{"$":"{{n}}"}]`,
		`[{"$": "{{bad}}", "as": "link"}, {"$": "{{lan}}", "as": "link"}, {"$": "{{lan}}", "as": "image"}]`:     `["http://10.0.0.1/a"]`,
		`[{"$": 1, "if": "{{none}}"}, {"$": 2, "unless": "{{none}}"}, {"$": {"$": "{{t}}"}, "if": "{{n}}"}]`:    `[2,"héllo"]`,
		`[{"$": "{{none}}", "or": "{{n}}"}, {"$": "{{n}}{{t}}", "with": {"n": "<{{n}}>"}}]`:                     `["3","<3>héllo"]`,
		`[{"$": "{{n}}", "as": "literal"}, {"$": 1, "as": "part"}, {"$": {"$": "{{n}}"}, "as": "members"}]`:     `["{{n}}","second",{"$":"3"}]`,
		`{"$": ["deep.a.1", "n", "none"], "as": "paths"}`:                                                       `{"deep":{"a":{"1":2}},"n":3}`,
		`[{"$": "https://a.b{{n}}/", "as": "url"}, {"$": "{{lan}}", "as": "url"}]`:                              `["",""]`,
	} {
		if got := fill(form, data).String(); got != want {
			t.Errorf("%s\n got %s\nwant %s", form, got, want)
		}
	}
}

func oddData(t *rapid.T) value.Value {
	pieces := rapid.SampledFrom([]string{
		".", "..", "/", `\`, "%2e", "%", "?", "#", "@", ":", ";", "&", "=", "{", "}", "{{secret:OTHER}}", "secret:OTHER", `"`, "\r\n", "a", " ", "\uFDD0lane.x\uFDD1",
	})
	text := func(label string) value.Value {
		return value.Text(strings.Join(rapid.SliceOfN(pieces, 0, 4).Draw(t, label), ""))
	}
	return value.Object().With("a", text("a")).With("b", text("b"))
}

func TestDataCannotSteerARequest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := oddData(t)
		a, b := hole.Clean(data).Get("a").TextOrEmpty(), hole.Clean(data).Get("b").TextOrEmpty()
		if filled := fill(`{"$": "https://a.example/x/{{a}}{{b | url}}/y?q={{a}}", "as": "url"}`, data).TextOrEmpty(); filled != "" {
			u, err := url.Parse(filled)
			if err != nil || u.Host != "a.example" || u.Path != "/x/"+a+b+"/y" || strings.Count(u.EscapedPath(), "/") != 3 ||
				slices.Contains(strings.Split(u.Path, "/"), "..") || len(u.Query()) != 1 || u.Query().Get("q") != a || strings.Contains(filled, "{") {
				t.Fatalf("%s: %v", filled, err)
			}
		} else if !strings.Contains(a+b, ".") {
			t.Fatal("a harmless URL was refused")
		}
		if header := fill(`{"$": "{{a}}{{b}} {{secret:KEY}}", "as": "header"}`, data).TextOrEmpty(); strings.Count(header, "{") != 2 || strings.ContainsAny(header, "\r\n") {
			t.Fatalf("%q", header)
		}
		body, err := value.Parse([]byte(fill(`{"$": "{\"a\": \"\\\"{{a}}\", \"b\": {{b}}}", "as": "json"}`, data).TextOrEmpty()))
		if err != nil || body.Len() != 2 || body.Get("a").TextOrEmpty() != `"`+a || body.Get("b").TextOrEmpty() != b {
			t.Fatalf("%s: %v", body, err)
		}
	})
}

func TestOnlyTheTemplatesOwnHolesAreDeferred(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := oddData(t).With(hole.Defer, value.Text("lane"))
		early := fill(`["{{a}}{{lane.x | default:\"?\"}}{{lane.y | default:\"?\"}}", {"$": "{{b}}", "or": ""}]`, data)
		got := hole.FillDeferred(early, hole.Scope{value.MustParse(`{"lane": {"x": "\"X\""}}`)})
		data = hole.Clean(data)
		if want := value.List(value.Text(data.Get("a").TextOrEmpty()+`"X""?"`), data.Get("b")); !got.Equal(want) {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}

func TestASelectionKeepsWhatItsPathsGive(t *testing.T) {
	whole := value.MustParse(`{"a": {"b": 1, "c": "private"}, "l": [{"x": 1, "y": 2}, {"x": 3, "y": 4}], "m": [1, 2, 3], "z": "private"}`)
	paths := []string{"a.b", "l.x", "l.1.y", "m.length", "m.1", "z.none", "none"}
	kept := hole.Select(value.Texts(paths)).Of(whole)
	for _, path := range paths {
		if p := hole.ParsePath(path); !p.In(kept).Equal(p.In(whole)) {
			t.Errorf("%s gives %s in %s", path, p.In(kept), kept)
		}
	}
	if strings.Contains(kept.String(), "private") {
		t.Error(kept)
	}
}
