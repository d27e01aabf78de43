package compile_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/morphogen-go/morphogen/manifests/morph/compile"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

var update = flag.Bool("update", false, "rewrite the expected output")

// Each file holds a morph, and a session with it: commands after "> ", each followed by what came of it.
func TestSessions(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			s := &session{host: newHost(t, string(archive.Files[0].Data))}
			s.send(viewtree.Event{Type: viewtree.Render})
			want := string(archive.Files[1].Data)
			for line := range strings.Lines(want) {
				if command, ok := strings.CutPrefix(line, "> "); ok {
					s.out.WriteString(line)
					s.do(strings.TrimSpace(command))
				} else if strings.HasPrefix(line, "# ") {
					s.out.WriteString(line)
				}
			}
			if archive.Files[1].Data = []byte(s.out.String()); *update {
				if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			} else if diff := cmp.Diff(want, s.out.String()); diff != "" {
				t.Error(diff)
			}
		})
	}
}

type session struct {
	*host
	out     strings.Builder
	sources string
}

func (s *session) say(what string, v any) {
	if text, ok := v.(string); ok {
		fmt.Fprintln(&s.out, what, text)
	} else {
		fmt.Fprintln(&s.out, what, must(value.From(v)))
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (s *session) do(command string) {
	verb, rest, _ := strings.Cut(command, " ")
	name, data, _ := strings.Cut(rest, " ")
	switch verb {
	case "board":
		s.out.WriteString(s.tree.Text(100))
	case "tree":
		tree := must(value.From(s.tree.In(viewtree.Lane{Label: data})))
		for step := range strings.SplitSeq(name, ".") {
			if index, err := value.Parse([]byte(step)); err == nil {
				tree = tree.Index(must(value.To[int](index)))
			} else {
				tree = tree.Get(step)
			}
		}
		s.say("=", tree)
	case "reach":
		s.out.WriteString(strings.Join(s.program.Reach().Lines(), "\n") + "\n")
	case "ran":
		for _, cell := range s.receipt.Cells {
			if cell.Status == receipt.StatusCommitted {
				s.out.WriteString(" " + cell.Path)
			}
		}
		s.out.WriteString("\n")
	case "press":
		if event, err := s.tree.Find(rest); err != nil {
			s.say("error", err.Error())
		} else {
			s.deliver(event)
		}
	case "event":
		s.deliver(must(value.To[viewtree.Event](value.MustParse(rest))))
	case "feed":
		s.deliver(s.fetched(name, value.MustParse(data)))
	case "fail":
		s.reading = viewtree.Reading{Status: "error", Error: data}
		s.deliver(viewtree.Event{Type: viewtree.Fetched, Name: name})
	case "wait":
		s.now = s.now.Add(must(time.ParseDuration(rest)))
		s.deliver(viewtree.Event{Type: viewtree.Tick})
	case "refuse":
		s.refusal = rest
	case "verdict":
		s.verdict = rest
	case "reply":
		s.reading.Body = value.MustParse(rest)
	case "lookup":
		reply := s.reading.Body
		s.reading.Body = s.program.TrimLookup(name, reply)
		r := s.run(s.program.Lookups[name], compile.LookupArgs(value.MustParse(data), s.tree.State))
		s.reading.Body = reply
		s.saySent()
		s.say("result", r.Outputs.Get("result").TextOrEmpty())
	default:
		s.Fatalf("unknown command %q", command)
	}
}

func (s *session) saySent() {
	for _, request := range s.sent {
		s.say("sent", request)
	}
	s.sent = nil
}

func (s *session) deliver(event viewtree.Event) {
	state, heard := s.tree.State, s.program.Hears(event)
	r := s.try(event)
	if r.Failure != nil {
		s.say("failed", r.Failure.Message)
		if !r.Outputs.Get("effects").IsZero() || s.wrote {
			s.Error("a run that failed had effects")
		}
		return
	}
	outcome := s.outcome(r)
	if heard != (len(outcome.Fired) > 0) {
		s.Errorf("Hears is %v, and %v fired", heard, outcome.Fired)
	}
	s.saySent()
	if !state.Equal(s.tree.State) {
		s.say("state", s.tree.State)
	} else if s.wrote {
		s.out.WriteString("saved\n")
	}
	if sources := must(value.From(outcome.Sources)).String(); sources != s.sources && outcome.Sources != nil {
		s.sources = sources
		s.say("sources", sources)
	}
	if outcome.WakeAt != 0 {
		s.say("wake in", time.UnixMilli(outcome.WakeAt).Sub(s.now).String())
	}
	s.carryOut(outcome)
}

func (s *session) carryOut(outcome viewtree.Outcome) {
	for _, effect := range outcome.Effects {
		if run := effect.Run; run != nil {
			run.Organism = s.program.Agents[run.Organism].Manifest.Value.Get("name").TextOrEmpty()
		}
		if effect.Call == nil {
			s.say("effect", effect)
			continue
		}
		r := s.run(s.program.Calls[effect.Call.Organism], compile.DataArgs(effect.Call.Data))
		for _, e := range r.Effects {
			if e.Kind == receipt.KindGate {
				s.say("asked", value.List(e.Request.Get("prompt"), e.Request.Get("context").Get("inputs").Get("question")))
			}
		}
		s.saySent()
		s.carryOut(s.outcome(r))
	}
	for _, event := range outcome.Raised {
		s.say("raised "+event.Name, event.Values)
		s.deliver(event)
	}
}
