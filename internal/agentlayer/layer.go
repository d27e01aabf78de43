// Package agentlayer puts agents under the instructions, rules, lookups and
// guards of a project's morphs.
//
// Our own agent cells get it through [Layer.Govern], as effects that their
// receipts record. Other hosts get the same through [Layer.Hook] and [Layer.ServeMCP].
package agentlayer

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/store"
)

// Config is what a layer draws on.
type Config struct {
	Catalog *morphs.Catalog
	// Store is the store's folder, if that is not the usual one.
	Store string
	// Runtime is called only once a morph's rows or state are needed. Guards need neither.
	Runtime func(context.Context) (*morphs.Runtime, error)
	// Shoot draws a morph at some widths. Without it there are no screenshots.
	Shoot func(ctx context.Context, screen *morphs.Screen, widths string) ([]Picture, error)
}

// A Picture is a screenshot.
type Picture struct {
	Name string `json:"name"` // its width or its extension
	PNG  []byte `json:"png"`
}

// Layer is the agent layer of one project. It is safe for concurrent use. The
// nil Layer governs nothing.
type Layer struct {
	config  Config
	none    morphs.Listing // of a project without morphs
	last    atomic.Pointer[standing]
	fetched sync.Map // when each morph's pulses were last brought up to date for a brief
}

// New returns a layer. It reads nothing yet.
func New(config Config) *Layer { return &Layer{config: config} }

// standing is what the morphs demand of agents at one moment.
type standing struct {
	listing *morphs.Listing
	folders morphs.Folders
	privacy privacy
	taints  taints

	guarding    []*guards
	tracksTaint bool // some guard asks where data is from
}

func (l *Layer) standing() (*standing, error) {
	catalog := l.config.Catalog
	listing, err := catalog.List()
	if err != nil {
		if !catalog.IsEmpty() {
			return nil, err
		}
		listing = &l.none // or a fault in the settings would stop those who have no use for them
	}
	if last := l.last.Load(); last != nil && last.listing == listing {
		return last, nil
	}
	folders := catalog.Folders()
	s := &standing{
		listing: listing, folders: folders,
		privacy: newPrivacy(folders, cmp.Or(l.config.Store, store.DefaultFolder), listing),
		taints:  taints(folders.ForProject("taints")),
	}
	for _, m := range listing.Morphs {
		if hasGuards(m) {
			s.guarding = append(s.guarding, &guards{Morph: m})
			s.tracksTaint = s.tracksTaint || slices.ContainsFunc(m.File.Guards, func(g morph.Guard) bool { return g.Taint != "" })
		}
	}
	l.last.Store(s)
	return s, nil
}

func hasGuards(m *morphs.Morph) bool { return m.Governs() && len(m.File.Guards) > 0 }

// reaches reports whether a session gets the morphs' instructions, their boards and the cells tool.
func (s *standing) reaches(session Session) bool {
	return session.Mode == MorphMode || s.listing.Policy.ReachesAll && slices.ContainsFunc(s.listing.Morphs, isOpen)
}

// isOpen reports whether any agent that morphs reach may see a morph's board.
func isOpen(m *morphs.Morph) bool { return m.MayUseNetwork() && !m.Hidden }

// taint notes that an agent is given data from a URL, which may have holes after its host.
func (s *standing) taint(from string, data value.Value) error {
	scheme, rest, _ := strings.Cut(strings.TrimSpace(from), "://")
	u, _ := url.Parse("//" + rest[:strings.IndexAny(rest+"/", "/?#")])
	if !s.tracksTaint || u == nil || u.Host == "" || scheme == "files" || scheme == "engine" {
		return nil
	}
	return s.taints.remember(strings.ToLower(u.Host), data)
}
