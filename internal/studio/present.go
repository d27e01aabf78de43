package studio

import (
	"context"

	g "maragu.dev/gomponents"

	"github.com/morphogen-go/morphogen/internal/studio/ui"
)

// Presenter shows what a gate asks about, in place of its bare inputs. It returns
// nil for a gate that it does not know.
type Presenter func(context.Context, Wait) (g.Node, []ui.Asset)

// PresentGates adds a presenter.
func (s *Server) PresentGates(p Presenter) { s.presenters = append(s.presenters, p) }
