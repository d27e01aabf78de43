package chat_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/chat/chattest"
	"github.com/morphogen-go/morphogen/internal/modeltest"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/store"
	"github.com/morphogen-go/morphogen/verify"
)

var replays = verify.NewBatch(cells.Builtins())

type (
	call  = modeltest.Call
	reply = modeltest.Reply
)

// A rig is a project with a chat, one tab and a scripted model. When its test
// ends, every receipt in its store must verify.
type rig struct {
	*chat.Chat
	t      testing.TB
	engine *chattest.Engine
	model  *modeltest.Server
	tab    string

	mu    sync.Mutex
	heard []bus.Event
}

func newRig(t testing.TB, answer func(call) reply) *rig {
	return newRigIn(t, t.TempDir(), new(bus.Bus), answer)
}

func newRigIn(t testing.TB, folder string, events *bus.Bus, answer func(call) reply) *rig {
	s, err := store.Open(filepath.Join(folder, ".morphogen"))
	must(t, err)
	r := &rig{t: t, model: modeltest.Start(t, answer)}
	t.Cleanup(func() {
		runs, err := s.Runs(context.Background(), 0)
		must(t, err)
		for _, run := range runs {
			if result, _, err := replays.Observe(r.receipt(run.ID), verify.Observer{}); err != nil || !result.OK {
				t.Errorf("the %s run %q does not verify: %+v, %v", run.Outcome, run.Title, result.Divergence, err)
			}
		}
		must(t, s.Close())
	})
	r.engine = &chattest.Engine{Store: s, URL: r.model.URL}
	r.Chat = chattest.Open(t, chat.Config{Store: s, Bus: events, Folder: folder, Engine: r.engine})
	r.Bus.Subscribe(func(e bus.Event) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.heard = append(r.heard, e)
	})
	tab, err := r.Open(t.Context(), chat.Settings{})
	must(t, err)
	r.tab = tab.ID
	return r
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (r *rig) restart() {
	r.Close()
	r.Chat = chattest.Open(r.t, r.Config)
}

func (r *rig) write(name, text string) {
	path := filepath.Join(r.Folder, name)
	must(r.t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(r.t, os.WriteFile(path, []byte(text), 0o600))
}

func (r *rig) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(r.Folder, name))
	return string(data)
}

func (r *rig) git(args ...string) {
	cmd := exec.CommandContext(r.t.Context(), "git", append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...)
	cmd.Dir, cmd.Env = r.Folder, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	if output, err := cmd.CombinedOutput(); err != nil {
		r.t.Fatalf("%v: %s", err, output)
	}
}

func (r *rig) send(text string) chat.Outcome {
	r.t.Helper()
	outcome, err := r.Send(r.t.Context(), r.tab, chat.Message{Text: text})
	must(r.t, err)
	return outcome
}

// ends waits for the turn, and for any that it leads to.
func (r *rig) ends(want chat.Status) chat.Tab {
	r.t.Helper()
	tab, err := r.Wait(r.t.Context(), r.tab)
	if must(r.t, err); tab.Status != want {
		r.t.Fatalf("the tab is %s, and not %s: %s", tab.Status, want, tab.Error)
	}
	return tab
}

func (r *rig) say(text string) chat.Tab {
	r.t.Helper()
	r.send(text)
	return r.ends(chat.Done)
}

func (r *rig) until(what string, holds func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("this never came: %s\n%s", what, r.story())
		}
	}
}

func (r *rig) question(start string) (found chat.Question) {
	r.t.Helper()
	r.until("the question "+start, func() bool {
		tab, _ := r.Tab(r.tab)
		i := slices.IndexFunc(tab.Questions, func(q chat.Question) bool { return strings.HasPrefix(q.Text, start) })
		if i >= 0 {
			found = tab.Questions[i]
		}
		return i >= 0
	})
	return found
}

func (r *rig) answer(start string, approve bool, note string) {
	r.t.Helper()
	must(r.t, r.Answer(r.t.Context(), r.tab, r.question(start).ID, approve, note))
}

func (r *rig) events(kind bus.Kind) []bus.Event {
	r.Bus.Drain()
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.heard), func(e bus.Event) bool { return e.Kind != kind })
}

func (r *rig) receipt(run string) *receipt.Receipt {
	found, err := r.Store.FindRun(context.Background(), run)
	must(r.t, err)
	kept, err := r.Store.Receipt(context.Background(), found.Digest)
	must(r.t, err)
	return kept
}

func (r *rig) lastCall() call {
	calls := r.model.Calls()
	return calls[len(calls)-1]
}

// story is the tab's transcript, a line for each message and entry.
func (r *rig) story() string {
	turns, err := r.Transcript(r.t.Context(), r.tab)
	must(r.t, err)
	var lines []string
	for _, turn := range turns {
		lines = append(lines, fmt.Sprintf("> %s [%s %s]", turn.Message, turn.Kind, turn.Status))
		for _, e := range turn.Entries {
			lines = append(lines, fmt.Sprintln(e.By, e.Kind, e.Text, e.Call.Status, e.Call.Output))
		}
	}
	for i, line := range lines {
		lines[i] = strings.Join(strings.Fields(line), " ")
	}
	return strings.Join(lines, "\n")
}

func (r *rig) wantStory(lines ...string) {
	r.t.Helper()
	if got, want := r.story(), strings.Join(lines, "\n"); got != want {
		r.t.Errorf("the transcript is\n%s\nand not\n%s", got, want)
	}
}

func calls(tool, inputs string) reply {
	return reply{Calls: []modeltest.ToolCall{{Name: strings.ReplaceAll(tool, ".", "_"), Arguments: inputs}}}
}

func writes(path, text string) reply {
	return calls("workspace.write", fmt.Sprintf(`{"path": %q, "text": %q}`, path, text))
}

func runs(command string) reply { return calls("shell", fmt.Sprintf(`{"command": %q}`, command)) }

func verdict(word, reason string) reply {
	return reply{Text: fmt.Sprintf(`{"findings": [%q], "reason": %q, "verdict": %q}`, "see "+reason, reason, word)}
}

// steps answers by how many results the conversation holds, and then says "Done.".
func steps(replies ...reply) func(call) reply {
	return func(c call) reply {
		if len(c.Results) < len(replies) {
			return replies[len(c.Results)]
		}
		return reply{Text: "Done."}
	}
}

// inputsOf returns what a request showed of its cell's inputs.
func inputsOf(c call) value.Value {
	_, after, _ := strings.Cut(c.Text, "Inputs (JSON data):\n")
	line, _, _ := strings.Cut(after, "\n")
	return value.MustParse(line)
}

func isReviewer(c call) bool { return !c.Schema.IsZero() }

func wantIn(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func wantNotIn(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}
