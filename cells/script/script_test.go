package script_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/morphogen-go/morphogen/cells/script"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

func parse(t *testing.T, text string) *document.Document {
	t.Helper()
	doc, err := document.Parse("test.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func read(t *testing.T, text string) *script.Responses {
	t.Helper()
	responses, err := script.Read(parse(t, text))
	if err != nil {
		t.Fatal(err)
	}
	return responses
}

// request is that of the cell at a path, and has the path for its body.
func request(path string) *scheduler.Request {
	r := &scheduler.Request{Body: value.Text(path), Question: new(organism.Model)}
	r.Path, r.Cell = path, &organism.Cell{ID: path[strings.LastIndex(path, "/")+1:], Model: new(organism.Model)}
	return r
}

func TestResponses(t *testing.T) {
	type exchange struct{ path, want string } // the cell "ok" is a gate
	digestOfDraft := value.Text("draft").Digest().String()
	for name, c := range map[string]struct {
		file      string
		exchanges []exchange
		hasQueues bool
		unused    []string
	}{
		"an id answers every time, at any depth": {
			file:      `{$schema: x, draft: a, drfat: b, critic: c}`,
			exchanges: []exchange{{"draft", `"a"`}, {"draft", `"a"`}, {"loop/r1/draft", `"a"`}},
			unused:    []string{"critic", "drfat"},
		},
		"a path wins over an id": {
			file:      `{draft: a, loop/r1/draft: null}`,
			exchanges: []exchange{{"loop/r1/draft", `null`}},
		},
		"a digest wins over a path, and is no queue": {
			file:      `{draft: a, "` + digestOfDraft + `": [1, 2]}`,
			exchanges: []exchange{{"draft", `[1,2]`}, {"draft", `[1,2]`}, {"inner/draft", `"a"`}},
		},
		"a queue is shared until it is empty": {
			file: `{draft: [a, [b]]}`, hasQueues: true,
			exchanges: []exchange{
				{"map/i0/draft", `"a"`},
				{"map/i1/draft", `["b"]`},
				{"map/i2/draft", `EFFECT_UNBOUND: the scripted responses for map/i2/draft have run out; add one to the list under the key "draft"`},
			},
		},
		"an empty queue does not fall back": {
			file: `{ok: approve, inner/ok: []}`, hasQueues: true,
			exchanges: []exchange{{"inner/ok", "waiting for a person"}},
		},
		"no entry": {
			file: `{}`,
			exchanges: []exchange{
				{"inner/draft", `EFFECT_UNBOUND: no scripted response is for inner/draft; add the key "draft" to the responses`},
				{"ok", "waiting for a person"},
			},
		},
		"only a gate opens an envelope": {
			file:      `{ok: &e {choice: approve, note: fine}, draft: *e}`,
			exchanges: []exchange{{"ok", `"approve" fine`}, {"draft", `{"choice":"approve","note":"fine"}`}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			responses := read(t, c.file)
			for _, e := range c.exchanges {
				r, execute := request(e.path), responses.Model
				if r.Cell.ID == "ok" {
					execute = responses.Gate
				}
				answer, err := execute(t.Context(), r)
				got := strings.TrimSpace(answer.Output.String() + " " + answer.Note)
				if err != nil {
					got = err.Error()
				}
				if got != e.want {
					t.Errorf("%s got %s, want %s", e.path, got, e.want)
				}
				if got != scheduler.ErrWaiting.Error() && answer.Executor != "scripted" {
					t.Errorf("%s was answered by %q", e.path, answer.Executor)
				}
			}
			if responses.HasQueues() != c.hasQueues {
				t.Errorf("HasQueues is %v", !c.hasQueues)
			}
			if got := responses.Unused(); !slices.Equal(got, c.unused) {
				t.Errorf("%q are unused, want %q", got, c.unused)
			}
		})
	}
}

func TestLegacyDigestMatchesEveryAttempt(t *testing.T) {
	const schema = `{"type":"object","required":["z"],"properties":{"z":{"anyOf":[{"properties":{"b":{},"a":{}}}]},"propertyOrder":{}}}`
	original := value.MustParse(`{
		"contract": "morphogen.effect.v1", "cellId": "draft", "kind": "agent", "prompt": "Write.",
		"output": {"kind": "json", "schema": ` + schema + `},
		"budget": {"maxContextBytes": 65536, "maxOutputBytes": 65536},
		"context": {"inputs": {"data": {"propertyOrder": ["kept"]}}, "turn": 0}}`)
	o, err := organism.Loader{}.LoadAlone(parse(t, `cells: [{
		id: draft, kind: agent, prompt: Write., retry: {attempts: 2}, output: {kind: json, schema: `+schema+`},
		inputs: {data: json}, with: {data: {value: {propertyOrder: [kept]}}}}]`))
	if err != nil {
		t.Fatal(err)
	}
	responses := read(t, fmt.Sprintf(`{%q: {wrong: 1}}`, original.LegacyRef()))
	r, err := scheduler.Run(t.Context(), o, value.Object(), scheduler.Host{Model: responses.Model})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, effect := range r.Effects {
		got = append(got, effect.Output.String())
	}
	if diff := cmp.Diff([]string{`{"wrong":1}`, `{"wrong":1}`}, got); diff != "" {
		t.Error(diff)
	}
}

func TestReadRefusesAList(t *testing.T) {
	const want = "test.yaml:1:1: expected an object, got a list"
	if _, err := script.Read(parse(t, `[a]`)); fmt.Sprint(err) != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
