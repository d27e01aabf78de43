package chat_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/chat/chattest"
	"github.com/morphogen-go/morphogen/internal/modeltest"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/morphs/morphstest"
	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
)

// triggers has, for each event, the rest of a trigger that waits for it, and
// the text that its holes must come to, where * stands for any.
var triggers = map[bus.Kind]struct{ filter, holes, want string }{
	bus.SessionStart:   {"", "{{name}}", "Ears"},
	bus.TabOpen:        {"", "{{tab}}", "Main"},
	bus.TabClose:       {"", "{{tab}}", "Row one"},
	bus.ModelChanged:   {`"match": "*/second",`, "{{model}}", chattest.OtherModel},
	bus.TurnStart:      {"", "{{tab}}", "Main"},
	bus.TurnDone:       {"", "{{cost}} {{duration}} {{files}} {{tools}} {{steps}}", "$75.0900 * 1 4 5"},
	bus.TurnStopped:    {"", "{{error}}", "the user stopped it"},
	bus.TurnFailed:     {"", "{{error}}", "*no credit*"},
	bus.Error:          {"", "{{error}}", "*no credit*"},
	bus.ToolCall:       {`"match": "sh*",`, "{{tool}}", "shell"},
	bus.ToolDone:       {`"match": "edit_*",`, "{{tool}} {{ok}} {{summary}}", "edit_file true Write docs/a.md"},
	bus.FileEdited:     {`"match": "*.md",`, "{{path}} {{count}}", "docs/a.md 1"},
	bus.FilesChanged:   {`"match": "docs/**",`, "{{path}}", "docs/a.md"},
	bus.AgentAsks:      {"", "{{question}}", "Which one?"},
	bus.ContextChanged: {`"match": "70",`, "{{pct}} {{tokens}} {{window}}", "75 75000 100000"},
	bus.PlanReviewed:   {`"match": "cancel",`, "{{action}}", "cancel"},
	bus.CompactionDone: {"", "{{before}} to {{after}}", "* to *"},
	bus.ReviewDone:     {`"match": "FAIL",`, "{{verdict}} {{reason}}", "FAIL untested"},
	bus.GoalDone:       {`"match": "FAIL",`, "{{verdict}} {{reason}} {{iteration}}", "FAIL untested 2"},
	bus.AgentStep:      {"", "{{title}} {{tool}} {{state}} {{detail}}", "Look find working List"},
	bus.AgentDone:      {`"match": "Look",`, "{{title}} {{task}}", "Look Look"},
	bus.AgentFailed:    {`"match": "Break",`, "{{title}} {{task}}", "Break Break"},
	bus.RunDone:        {`"match": "one",`, "{{desk}} {{cell}} {{row}} {{cost}} {{files}}", "one ears-* Row one $0.0800 0"},
	bus.RunFailed:      {`"match": "two",`, "{{desk}} {{error}}", "two *no credit*"},
	bus.PulseChanged:   {`"pulse": "feed",`, "{{pulse}} {{added}} {{removed}} {{count}}", "feed 1 0 2"},
	bus.PulseError:     {"", "{{pulse}} {{error}}", "feed *500*"},
	bus.TimerDone:      {"", "{{name}}", "Ears"},
	bus.Idle:           {`"after": 1,`, "{{name}}", "Ears"},
	bus.Clock:          {`"at": "09:30",`, "{{name}}", "Ears"},
	bus.CellHeld:       {"", "{{name}}", "Ears"},
}

// A browser is the only cause of these, so the workspace's TestTriggersHearTheWindowComeAndGo fires them.
var inBrowser = []bus.Kind{bus.WindowFocus, bus.WindowBlur}

func TestEveryEventFiresFromItsCause(t *testing.T) {
	t.Parallel()
	for _, on := range morph.Choices(morph.Trigger{}, "on") {
		if _, covered := triggers[bus.Kind(on)]; !bus.Kind(on).IsTrigger() || !covered && !slices.Contains(inBrowser, bus.Kind(on)) {
			t.Errorf("nothing fires the trigger %s", on)
		}
	}

	// The morphs' clock leaps at each look, so that no trigger waits for another.
	var clock struct {
		sync.Mutex
		now  time.Time
		leap time.Duration
	}
	clock.now, clock.leap = time.Date(2030, 1, 1, 10, 0, 0, 0, time.Local), 3*time.Second
	project := morphstest.Open(t, morphs.Folders{Project: t.TempDir(), Config: t.TempDir(), Home: t.TempDir()}, func() time.Time {
		clock.Lock()
		defer clock.Unlock()
		clock.now = clock.now.Add(clock.leap)
		return clock.now
	})
	r := newRigIn(t, project.Folders.Project, project.Bus, everything)
	r.engine.Servers = []chat.Server{{Name: "tracker", Err: errors.New("it is down")}}

	var body atomic.Value
	body.Store(`["a"]`)
	feed := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if body.Load() == "" {
			w.WriteHeader(http.StatusInternalServerError)
		}
		fmt.Fprint(w, body.Load())
	}))
	defer feed.Close()
	listener := installListeners(project, feed.URL)
	fired := func(kind bus.Kind) (text string) {
		r.until("the trigger on "+string(kind), func() bool {
			screen, err := project.View(t.Context(), listener[kind])
			must(t, err)
			text = screen.Tree.State.Get(keyOf(kind)).TextOrEmpty()
			return text != ""
		})
		return text
	}
	project.Serve()
	fired(bus.CellHeld) // so the runtime is listening
	watching, stop := context.WithCancel(t.Context())
	var watcher sync.WaitGroup
	watcher.Go(func() { r.Watch(watching) })
	defer func() { stop(); watcher.Wait() }()
	fired(bus.SessionStart)

	r.tab = r.send("/new Main").Tab
	fired(bus.TabOpen)
	r.send("/model " + chattest.OtherModel)
	r.send("Work")
	r.answer("Which one?", true, "the first")
	fired(bus.AgentAsks)
	r.answer("Write", true, "")
	r.answer("Run", true, "")
	r.ends(chat.Done)
	fired(bus.TurnDone)
	fired(bus.FilesChanged)
	r.say("/dispatch Look; Break")
	r.say("/compact")
	r.send("/mode plan")
	r.send("Plan")
	r.answer("Approve the plan?", false, "")
	r.ends(chat.Done)
	r.send("Plan")
	r.question("Approve the plan?")
	r.send("/stop")
	r.start(chat.Order{Desk: chat.Desk{Morph: listener[bus.RunFailed], ID: "two"}, Prompt: "Break", Send: true, Settings: chat.Settings{Skills: []string{"missing"}}})
	r.ends(chat.Failed)
	r.start(chat.Order{Desk: chat.Desk{Morph: listener[bus.RunDone], ID: "one", Title: "Row one"}, Prompt: "Try", Send: true, Loop: true, Rounds: 2})
	r.ends(chat.Done)
	must(t, r.CloseTab(t.Context(), r.tab))

	for _, answer := range []string{`["a"]`, `["a", "b"]`, ""} {
		body.Store(answer)
		_, err := project.Refresh(t.Context(), listener[bus.PulseChanged])
		must(t, err)
	}
	_, err := project.Press(t.Context(), listener[bus.TimerDone], "Tea", viewtree.Event{Verb: "start"})
	must(t, err)
	for kind, trigger := range triggers {
		if kind == bus.Clock {
			continue
		}
		if got := fired(kind); !fits(got, trigger.want) {
			t.Errorf("%s gave %q, and not %q", kind, got, trigger.want)
		}
	}
	clock.Lock()
	clock.now, clock.leap = time.Date(2031, 1, 1, 9, 30, 0, 0, time.Local), 0
	clock.Unlock()
	fired(bus.Clock)

	r.mu.Lock()
	defer r.mu.Unlock()
	for _, name := range bus.ViewEvents() {
		if !slices.ContainsFunc(r.heard, func(e bus.Event) bool { return e.Kind.ViewEvent() == name }) {
			t.Errorf("no view would have heard %s", name)
		}
	}
}

// everything is a scripted model that gives cause for each event of an agent's.
func everything(c call) reply {
	shown := inputsOf(c)
	switch task := shown.Get("assignment").Get("task").TextOrEmpty(); {
	case isReviewer(c):
		return verdict("FAIL", "untested")
	case task == "Look":
		return steps(calls("workspace.list", `{}`))(c)
	case task == "Break" || shown.Get("message").TextOrEmpty() == "Break":
		return modeltest.Failure(http.StatusPaymentRequired, "no credit")
	case shown.Get("message").TextOrEmpty() == "Plan":
		return steps(calls("propose_plan", `{"plan": "Wait."}`))(c)
	case shown.Get("message").TextOrEmpty() == "Work":
		return steps(
			calls("ask_user", `{"question": "Which one?"}`), calls("task_list", `{"tasks": [{"title": "Write", "status": "active"}]}`),
			writes("docs/a.md", "text"), runs("echo hello"), reply{Text: "Done.", Usage: &modeltest.Usage{In: 74_990, Out: 10}})(c)
	}
	return reply{Text: "Done."}
}

// installListeners writes the triggers into as many morphs as they need, and returns the id of each one's.
func installListeners(project *morphstest.Project, feed string) map[bus.Kind]string {
	listener, written := map[bus.Kind]string{}, map[string][]string{}
	for i, kind := range slices.DeleteFunc(bus.Triggers(), func(k bus.Kind) bool { return slices.Contains(inBrowser, k) }) {
		id, trigger := fmt.Sprint("ears-", i/12), triggers[kind]
		listener[kind], written[id] = id, append(written[id], fmt.Sprintf(
			`{"on": %q, %s "cooldown": 3600, "state": {"set": {%q: %q}}}`, kind, trigger.filter, keyOf(kind), trigger.holes))
	}
	project.Must(project.Catalog.Trust(true))
	for id, list := range written {
		project.Must(project.Write(id, fmt.Sprintf(`{
			"name": "Ears", "instructions": "This waits for approval.", "triggers": [%s],
			"pulses": [{"id": "feed", "url": %q, "every": 3600, "map": {"text": "{{value}}"}}],
			"surface": {"title": "Ears", "blocks": [{"kind": "timer", "label": "Tea", "seconds": 1}]}
		}`, strings.Join(list, ","), feed)).Problems.Err())
	}
	return listener
}

func keyOf(kind bus.Kind) string { return strings.ReplaceAll(string(kind), ".", "_") }

func fits(text, pattern string) bool {
	parts := strings.Split(regexp.QuoteMeta(pattern), `\*`)
	return regexp.MustCompile("^" + strings.Join(parts, ".*") + "$").MatchString(text)
}
