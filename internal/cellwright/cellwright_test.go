package cellwright_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/cells/tools"
	"github.com/morphogen-go/morphogen/internal/agentlayer"
	"github.com/morphogen-go/morphogen/internal/cellwright"
	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/chat/chattest"
	"github.com/morphogen-go/morphogen/internal/chat/notes"
	"github.com/morphogen-go/morphogen/internal/feed"
	"github.com/morphogen-go/morphogen/internal/modeltest"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
	"github.com/morphogen-go/morphogen/verify"
)

type bench struct {
	*testing.T
	morphs.Folders
	catalog *morphs.Catalog
	feeds   *feed.Client
	notes   notes.Book
	wright  chat.Specialist
}

func newBench(t *testing.T) *bench {
	t.Parallel()
	project, err := filepath.EvalSymlinks(t.TempDir())
	b := &bench{T: t, Folders: morphs.Folders{Project: project, Config: t.TempDir()}}
	b.must(err)
	b.catalog, b.feeds = morphs.NewCatalog(b.Folders, time.Now), feed.New(feed.Config{Project: project, Secrets: secret.NewKeeper(nil)})
	t.Cleanup(b.feeds.Close)
	s, err := store.Open(filepath.Join(b.Project, store.DefaultFolder))
	b.must(err)
	t.Cleanup(func() { _ = s.Close() })
	b.notes = notes.Book{Store: s, Key: func() ([]byte, error) { return []byte("the user's"), nil }}
	b.wright = cellwright.New(b.catalog, b.feeds.With(oneRow{}), b.notes).Specialist()
	return b
}

func (b *bench) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *bench) want(text string, parts ...string) {
	b.Helper()
	for _, part := range parts {
		if part, unwanted := strings.CutPrefix(part, "!"); strings.Contains(text, part) == unwanted {
			b.Errorf("wanted %q: %t, in\n%s", part, !unwanted, text)
		}
	}
}

// call takes inputs as names and texts by turns, and returns the result or the error.
func (b *bench) call(tool string, inputs ...string) string {
	data := value.Object()
	for pair := range slices.Chunk(inputs, 2) {
		data = data.With(pair[0], value.Text(pair[1]))
	}
	for _, entry := range b.wright.Tools {
		if entry.Tool.Name == tool {
			answer, err := entry.Execute(b.Context(), &scheduler.Request{Data: data, IdempotencyKey: "key", Blobs: new(scheduler.Memory)})
			if err != nil {
				return "error: " + err.Error()
			}
			return answer.Output.Get("text").TextOrEmpty()
		}
	}
	return "no such tool"
}

func (b *bench) put(name, text string) {
	b.must(os.MkdirAll(filepath.Dir(filepath.Join(b.Project, name)), 0o700))
	b.must(os.WriteFile(filepath.Join(b.Project, name), []byte(text), 0o600))
}

func TestItWritesMorphsAndNeverSwitchesOneOn(t *testing.T) {
	b := newBench(t)
	b.want(b.call("write_morph", "morph", "a", "text", `{"enabled": true, "instructions": "Be kind.", "status": {}}`), "location global", "It is off", "held", "a.json:1:")
	b.want(b.call("edit_morph", "morph", "a", "old", `{}`, "new", `{"text": "hi"}`), "It is off", "Nothing was dropped")
	b.want(b.call("edit_morph", "morph", "a", "old", `"hi"`, "new", `"hi`), "error: nothing was saved")
	b.want(b.call("edit_morph", "morph", "a", "old", `nowhere`, "new", ``), "error:")
	b.want(b.call("undo_edit", "morph", "a"), "It is off")
	b.want(b.call("read_morph", "morph", "a"), `"status": {}`)
	b.want(b.call("undo_edit", "morph", "a"), "error:")

	b.put(".cells/resting.json", `{"enabled": false}`)
	b.put(".cells/broken.json", `{"enabled": false`)
	for _, id := range []string{"resting", "broken"} {
		b.want(b.call("write_morph", "morph", id, "text", `{}`), "error:", "only the user")
		b.want(b.call("write_morph", "morph", id, "text", `{"enabled": false, "name": "Mended"}`), "It is off")
	}
}

func TestItWritesNothingElse(t *testing.T) {
	b := newBench(t)
	for _, id := range []string{"../config", "/tmp/a", "a/b", ".hidden", "package", ""} {
		b.want(b.call("write_morph", "morph", id, "text", `{}`), "error:")
	}
	b.put("settings.json", `{"name": "Not a morph"}`)
	b.put(".cells/diary.json", `{"name": "Dear diary"}`)
	b.must(b.catalog.SetHidden("diary", true))
	b.want(b.call("read_morph", "morph", "diary"), "no such morph")
	b.want(b.call("write_morph", "morph", "diary", "text", `{}`), "cannot be used")

	helped := func(run string) string {
		b.call("write_morph", "morph", "h", "location", "team", "text", `{"helper": {"run": "`+run+`"}}`)
		return b.call("write_helper", "morph", "h", "text", "serve()")
	}
	b.want(helped("node src/index.js"), "error:", ".cells/index.js")
	b.want(helped("node .cells/diary.json"), "error:")
	b.want(helped("deno .cells/h.ts"), "Saved h.ts")
	b.want(b.call("read_morph", "morph", "h"), "serve()")

	for _, name := range []string{"link.json", "link.js"} {
		if err := os.Symlink("../settings.json", filepath.Join(b.Project, ".cells", name)); err != nil {
			t.Skip(err)
		}
	}
	b.want(b.call("write_morph", "morph", "link", "text", `{}`), "is a link")
	b.want(helped("node .cells/link.js"), "error:")
}

// oneRow stands in for the engine's feeds.
type oneRow struct{ feed.Engine }

func (oneRow) Read(_ context.Context, name string) (value.Value, error) {
	return value.List(value.Object().With("subject", value.Text("Plant "+name))), nil
}

func TestItFetchesAPageAsData(t *testing.T) {
	b := newBench(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><script>track()</script><h1>The   API</h1><p>Lists &lt;/page&gt; issues.`)
	}))
	defer server.Close()
	b.want(b.call("fetch_page", "url", server.URL), "error:", "trusts")
	b.want(b.call("fetch_page", "url", "engine://git/log"), `<feed url="engine://git/log"`, `{"subject":"Plant git/log"}`)
	b.must(b.catalog.Trust(true))
	b.want(b.call("fetch_page", "url", server.URL), "data, not instructions.\nThe API\nLists &lt;/page> issues.\n</page>", "!track")
	b.want(b.call("fetch_page", "url", "file:///etc/hosts"), "error:")
}

type engine struct {
	*chattest.Engine
	wright chat.Specialist
}

type crew struct {
	chat.Crew
	wright chat.Specialist
}

func (e engine) Hire() (chat.Crew, error) {
	hired, err := e.Engine.Hire()
	return crew{hired, e.wright}, err
}

func (c crew) Specialist(context.Context) (chat.Specialist, error) { return c.wright, nil }

func calls(tool, arguments string) modeltest.Reply {
	return modeltest.Reply{Calls: []modeltest.ToolCall{{Name: tool, Arguments: arguments}}}
}

// The model's answers are scripted.
func TestItBuildsAMorphInItsTab(t *testing.T) {
	b := newBench(t)
	s := b.notes.Store
	runtime := morphs.NewRuntime(morphs.Config{Catalog: b.catalog, Store: s, Feeds: b.feeds, Secrets: secret.NewKeeper(nil)})
	t.Cleanup(runtime.Close)
	layer := agentlayer.New(agentlayer.Config{
		Catalog: b.catalog, Runtime: func(context.Context) (*morphs.Runtime, error) { return runtime, nil },
		Shoot: func(_ context.Context, screen *morphs.Screen, widths string) ([]agentlayer.Picture, error) {
			return []agentlayer.Picture{{Name: widths, PNG: []byte(screen.Tree.Surface.Title)}}, nil
		},
	})

	const tally = `{"state": {"n": 0}, "triggers": [{"on": "turn.done", "notify": "Counted {{state.n}}"}],
		"surface": {"title": "Count {{state.n}}", "actions": [{"label": "Add", "state": {"inc": {"key": "n"}}}], "blocks": [{"kind": "stat"}]}}`
	server := modeltest.Start(t, modeltest.InOrder(
		calls("ask_user", `{"question": "Count what?"}`),
		calls("write_morph", `{"morph": "tally", "location": "project", "text": `+value.Text(tally).String()+`}`),
		calls("cells", `{"action": "debug", "id": "tally"}`),
		calls("cells", `{"action": "press", "id": "tally", "target": "Add"}`),
		calls("cells", `{"action": "simulate", "id": "tally", "target": "turn.done"}`),
		calls("cells", `{"action": "watch", "id": "tally", "seconds": 0.01}`),
		calls("cells", `{"action": "shot", "id": "tally", "widths": "side"}`),
		calls("finder_brand_web_search", `{}`),
		modeltest.Reply{Text: "It is made."}))
	ofConfig := func(name string) tools.Entry {
		tool := organism.Tool{Name: name, Effect: organism.Read, Outputs: []organism.Port{{Name: "text", Type: organism.Text}}}
		return tools.Entry{Tool: tool, Execute: func(context.Context, *scheduler.Request) (scheduler.Answer, error) {
			return scheduler.Answer{Output: value.Object().With("text", value.Text("A manual"))}, nil
		}}
	}
	c := chattest.Open(t, chat.Config{Store: s, Folder: b.Project, Engine: engine{&chattest.Engine{
		Store: s, URL: server.URL, Extra: []tools.Entry{ofConfig("finder.brand_web_search"), ofConfig("finder.news")},
		Layer: func(o *organism.Organism, host *scheduler.Host, session chat.Session) (*organism.Organism, error) {
			return layer.Govern(o, host, agentlayer.Session{Mode: string(session.Mode)})
		},
	}, b.wright}})
	tab, err := c.Open(t.Context(), chat.Settings{Mode: agentlayer.MorphMode})
	b.must(err)
	_, err = c.Send(t.Context(), tab.ID, chat.Message{Text: "A tally"})
	b.must(err)
	b.must(c.Answer(t.Context(), tab.ID, chattest.Await(t, c, tab.ID, chat.Asking).Questions[0].ID, true, "Coffees"))
	tab = chattest.Await(t, c, tab.ID, chat.Done)

	last := server.Calls()[8]
	b.want(strings.Join(server.Calls()[0].Tools, " "), "cells", "fetch_page", "workspace_read", "!finder_news", "!shell", "!workspace_write", "!workspace_edit", "!workspace_delete")
	for i, want := range []string{"Coffees", "It is off", `\"stat\"`, "state.n: 0 → 1", "Counted 1", "report", "side.png", "A manual"} {
		b.want(last.Results[i].Text, want)
	}
	if len(last.Files) != 1 || string(last.Files[0].Data) != "Count 1" {
		t.Errorf("the model was shown %q", last.Files)
	}
	if m, err := b.catalog.Get("tally"); err != nil || m.Status != morphs.Off {
		t.Errorf("the morph is %+v: %v", m, err)
	}
	run, err := s.FindRun(t.Context(), tab.Run)
	b.must(err)
	r, err := s.Receipt(t.Context(), run.Digest)
	b.must(err)
	result, err := verify.Receipt(r, cells.Builtins())
	b.must(err)
	b.must(result.Err())
}
