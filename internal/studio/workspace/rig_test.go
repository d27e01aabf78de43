package workspace_test

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	g "maragu.dev/gomponents"

	"github.com/morphogen-go/morphogen/internal/browsertest"
	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/chat/chattest"
	"github.com/morphogen-go/morphogen/internal/modeltest"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/morphs/morphstest"
	"github.com/morphogen-go/morphogen/internal/studio"
	"github.com/morphogen-go/morphogen/internal/studio/studiotest"
	"github.com/morphogen-go/morphogen/internal/studio/viewframe"
	"github.com/morphogen-go/morphogen/internal/studio/workspace"
	"github.com/morphogen-go/morphogen/organism/value"
)

func TestMain(m *testing.M) { os.Exit(browsertest.Suite{M: m}.Run()) }

// A rig is a workspace in a browser. Its model is a loopback server with scripted answers.
type rig struct {
	*morphstest.Project
	*browsertest.Browser
	t     testing.TB
	chat  *chat.Chat
	model *modeltest.Server
	// expected are parts of the console's errors that do not fail the test.
	expected []string
}

// newRig has no model if answer is nil.
func newRig(t testing.TB, answer func(modeltest.Call) modeltest.Reply) *rig {
	t.Helper()
	r := &rig{t: t, Project: morphstest.Open(t, morphs.Folders{Project: filepath.Join(t.TempDir(), "orchard"), Config: t.TempDir()}, time.Now)}
	url := ""
	if answer != nil {
		r.model = modeltest.Start(t, answer)
		url = r.model.URL
	}
	r.chat = chattest.New(t, r.Folders.Project, r.Store, r.Bus, url)
	return r
}

// start serves the workspace, and opens it.
func (r *rig) start() {
	r.t.Helper()
	server := studio.New(studio.Config{Store: r.Store, Folder: r.Folders.Project, Reader: studiotest.NoWaits{}})
	w := workspace.New(server, workspace.Config{
		Chat: r.chat, Morphs: r.Runtime, Keys: r.Keys, LayoutFile: filepath.Join(r.t.TempDir(), "workspace.json"),
		Frames: func(icon func(string) g.Node) *viewframe.Frames {
			return viewframe.New(viewframe.Config{Morph: viewframe.From(r.Catalog), Bus: r.Bus, Icon: icon})
		},
	})
	ctx, stop := context.WithCancel(context.WithoutCancel(r.t.Context()))
	var running sync.WaitGroup
	running.Go(func() {
		if err := w.Run(ctx); err != nil {
			r.t.Error(err)
		}
	})
	r.t.Cleanup(func() { stop(); running.Wait() })
	r.Browser = studiotest.Browse(r.t, server, "/", r.expected...)
}

// Press is the browser's, and not the runtime's.
func (r *rig) Press(keys string) { r.Browser.Press(keys) }

const prompt = ".ws-pane.focused .ws-prompt"

// submit types in the composer, and presses Enter.
func (r *rig) submit(text string) {
	r.t.Helper()
	r.Type(prompt, text)
	r.Enter()
}

func quote(text string) string { return value.Text(text).String() }

func one(selector string) string { return "document.querySelector(" + quote(selector) + ")" }

func (r *rig) waitDraft(text string) {
	r.t.Helper()
	r.WaitFor(one(prompt) + "?.value === " + quote(text))
}

// waitNotice waits for a notice, and dismisses it.
func (r *rig) waitNotice(text string) {
	r.t.Helper()
	r.WaitText(".ws-notice", text)
	browsertest.Eval[bool](r.Browser, "notices.replaceChildren(), true")
}
