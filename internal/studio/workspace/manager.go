package workspace

import (
	"context"
	"net/http"

	g "maragu.dev/gomponents"

	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/studio/draw"
	"github.com/morphogen-go/morphogen/internal/studio/manager"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	organisms "github.com/morphogen-go/morphogen/manifests/chat"
)

func (w *Workspace) addManager() {
	m := manager.New(manager.Config{Runtime: w.Morphs, Preview: w.preview, Cellwright: w.openCellwright, Icon: w.easel.Icon})
	m.Routes(w.server)
	page := func(s *screen) (ui.Page, error) { return m.Page(s.request) }
	w.page(morphsPath, page)
	w.page(morphsPath+"/{id}", page)
	w.assets = append(w.assets, manager.Assets()...)
}

func (w *Workspace) preview(r *http.Request, id string) g.Node {
	shown, err := w.Morphs.View(r.Context(), id)
	if err != nil || shown.Tree.Surface == nil {
		return trouble(err)
	}
	setting := draw.Setting{Mount: idOf("preview", id), Parts: ui.PartsOf(r), Embed: w.frames.Embed, Offline: !shown.Morph.Trusted}
	return w.easel.Morph(shown.Tree, setting).Preview()
}

// openCellwright opens a tab in morph mode, with a prompt for the user to send.
func (w *Workspace) openCellwright(ctx context.Context, prompt string) (next string, _ error) {
	tab, err := w.Chat.Open(ctx, chat.Settings{Mode: organisms.Morph})
	if err != nil {
		return "", err
	}
	w.arrange(func(l *layout) { l.show(tab.ID) })
	w.cue(cue{Stage: &staging{Tab: tab.ID, Text: prompt}}, cue{Focus: tab.ID})
	return workPath, nil
}
