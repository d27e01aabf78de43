// Package workspace is the studio's app: chat tabs, files, and the room that it
// gives to morphs.
//
// Like any page of the studio it is drawn whole from its address and the server's
// state. It holds no logic of a chat or of a morph. It passes on what a person does,
// and carries out the effects that come back.
package workspace

import (
	"context"
	"embed"
	"net/http"
	"slices"
	"sync"

	g "maragu.dev/gomponents"

	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/feed"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/studio"
	"github.com/morphogen-go/morphogen/internal/studio/draw"
	"github.com/morphogen-go/morphogen/internal/studio/theme"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/studio/viewframe"
)

//go:embed *.css *.js
var files embed.FS

// The workspace's pages.
const (
	workPath   = "/workspace"
	toolsPath  = "/tools"
	morphsPath = "/morphs"
	keysPath   = "/keys"
	pagesPath  = "/pages/"
)

// maxUpdates bounds the updates of morphs whose effects wait to be carried out.
const maxUpdates = 256

// Config is what a workspace shows and acts through.
type Config struct {
	Chat   *chat.Chat
	Morphs *morphs.Runtime
	Keys   feed.Keys
	// Frames returns what draws views and frames, given what draws icons.
	Frames func(icon func(name string) g.Node) *viewframe.Frames
	// LayoutFile keeps the panes and the drafts for the next start.
	LayoutFile string
}

// Workspace is the app of one studio. All of its windows show the same.
type Workspace struct {
	Config
	server *studio.Server
	easel  *draw.Easel
	frames *viewframe.Frames
	themes theme.Folder
	assets []ui.Asset
	models models

	cues    cues
	updates chan morphs.Update
	unsaved chan struct{} // has a token once the layout has changed

	opening sync.Mutex // so that two requests do not each open the first tab

	mu     sync.Mutex
	layout layout
}

// New adds the workspace to a studio, as its first page.
func New(server *studio.Server, config Config) *Workspace {
	w := &Workspace{
		Config: config, server: server, themes: theme.Folder(config.Morphs.Catalog.Folders().Config), layout: readLayout(config.LayoutFile),
		models:  models{chat: config.Chat},
		assets:  slices.Concat(draw.Assets(), viewframe.Assets(), ui.Assets("workspace", files)),
		updates: make(chan morphs.Update, maxUpdates), unsaved: make(chan struct{}, 1),
	}
	w.easel = draw.NewEasel(server, func(err error) {
		w.notify(notice{Text: "Some icons cannot be shown", Detail: ui.Sentence(err.Error()), Tone: ui.Warn})
	})
	w.frames = config.Frames(w.easel.Icon)
	w.frames.Routes(server)

	server.SetHome(ui.Section{Title: "My work", Path: workPath, Icon: "message-square"})
	server.SetTheme(w.theme)
	server.KeepHandoverIn(config.Morphs.Catalog.Folders().ForProject("studios"))
	w.page(workPath, (*screen).workPage)
	w.page(toolsPath, (*screen).toolsPage)
	w.page(keysPath, (*screen).keysPage)
	w.page(pagesPath+"{morph}/{extension}", (*screen).extensionPage)
	w.addManager()
	server.Handle("POST "+workPath+"/{action}", http.HandlerFunc(w.serveAction))
	return w
}

// Run keeps the morphs and the tabs going until ctx ends.
func (w *Workspace) Run(ctx context.Context) error {
	defer w.Chat.Bus.Subscribe(w.hear)()
	defer w.Morphs.Subscribe(w.queue)()
	var hosts sync.WaitGroup
	defer hosts.Wait()
	hosts.Go(func() { w.Morphs.Run(ctx) })
	// The session starts at the morphs' first update, since by then their triggers listen.
	startSession := sync.OnceFunc(func() { hosts.Go(func() { w.Chat.Watch(ctx) }) })
	greeter := greeter{Workspace: w}
	for {
		select {
		case update := <-w.updates:
			startSession()
			greeter.greet()
			w.follow(ctx, update)
		case <-w.unsaved:
			_ = w.saveLayout() // it is tried again at the end, which tells of a fault
		case <-ctx.Done():
			return w.saveLayout()
		}
	}
}

func (w *Workspace) redraw() { w.server.Announce(ui.AppChanges) }

func (w *Workspace) hear(e bus.Event) {
	switch e.Kind {
	case bus.WindowFocus, bus.WindowBlur:
	case bus.FilesChanged:
		w.models.forget()
		w.redraw()
	case bus.TabChanged:
		if _, exists := w.Chat.Tab(e.TabID); !exists {
			w.arrange(func(l *layout) { l.Drafts, l.Attachments = without(l.Drafts, e.TabID), without(l.Attachments, e.TabID) })
		}
		w.redraw()
	case bus.Warning:
		w.notify(notice{From: e.Tab, Text: ui.Sentence(e.Text), Tone: ui.Warn})
	default:
		w.redraw()
	}
}

// queue takes a morph's update, without waiting.
func (w *Workspace) queue(update morphs.Update) {
	w.redraw()
	if update.Morph == nil || len(update.Effects) > 0 {
		select {
		case w.updates <- update:
		default:
		}
	}
}

func (w *Workspace) cue(cues ...cue) {
	w.cues.add(cues...)
	w.redraw()
}

func (w *Workspace) notify(n notice) { w.cue(noticeOf(n)) }
