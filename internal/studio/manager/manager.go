// Package manager is Cells & Morphs: the studio's pages for seeing what each
// morph can do, and for adding, approving, switching and removing morphs. The
// catalog of package morphs keeps every choice that is made here.
package manager

import (
	"context"
	"embed"
	"errors"
	"net/http"
	"net/url"
	"sync"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/feed/install"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/studio"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
)

const home = "/morphs"

//go:embed *.css *.js
var files embed.FS

// Assets returns what the manager's pages need.
func Assets() []ui.Asset { return ui.Assets("manager", files) }

// Config is what the manager draws on.
type Config struct {
	Runtime *morphs.Runtime
	// Preview draws a morph as it would look.
	Preview func(r *http.Request, id string) g.Node
	// Cellwright opens a tab in morph mode with a prompt in its composer, and returns the page to go to.
	Cellwright func(ctx context.Context, prompt string) (next string, err error)
	// Icon finds the icon that a morph names, or returns nil. Without it, there are only the studio's own.
	Icon func(name string) g.Node
	// GitHub stands in for the host of GitHub's raw files.
	GitHub string
}

// Manager serves the pages. It is safe for concurrent use.
type Manager struct {
	Config

	mu sync.Mutex
	// A page is drawn again at every change, so it shows what an action has fetched.
	directories []install.Directory
	lost        map[string][]string // by the import of each morph, from A2UI
}

// New returns a manager.
func New(config Config) *Manager { return &Manager{Config: config, lost: make(map[string][]string)} }

func morphURL(id string) string { return home + "/" + url.PathEscape(id) }

// Page draws /morphs and /morphs/{id}.
func (m *Manager) Page(r *http.Request) (ui.Page, error) {
	listing, err := m.Runtime.Catalog.List()
	if err != nil {
		return ui.Page{}, err
	}
	page := ui.Page{Title: "Cells & Morphs", Section: home, Assets: Assets(), Live: []ui.Topic{ui.AppChanges}}
	var body g.Node
	switch id, add := r.PathValue("id"), r.URL.Query().Get("add"); {
	case id != "":
		shown, err := listing.Get(id)
		if errors.Is(err, morphs.ErrNoMorph) {
			return ui.Page{}, studio.NotFound(err.Error())
		}
		page.Title, body = shown.Name, m.detail(r, listing.Policy, shown)
	case add != "":
		body = m.addPage(add)
	default:
		body = m.list(r.URL.Query(), listing)
	}
	page.Body = h.Div(h.Class("mg"), body)
	return page, nil
}
