package morphs

import (
	"context"

	"github.com/morphogen-go/morphogen/internal/feed"
	"github.com/morphogen-go/morphogen/manifests/morph/compile"
)

// Inspection is what a morph is, and what it will draw.
type Inspection struct {
	Morph *Morph `json:"morph"`
	// The rest is absent for a broken morph.
	Reach       *compile.Reach               `json:"reach,omitzero"`
	Credentials map[string]feed.Availability `json:"credentials,omitempty"`
	Screen      *Screen                      `json:"screen,omitzero"`
	// Failure is why there is no screen.
	Failure string `json:"failure,omitzero"`
}

// Debug brings a morph's pulses up to date, and inspects it.
func (r *Runtime) Debug(ctx context.Context, id string) (*Inspection, error) {
	return nil, errNoCompiler
}

func (i *Inspection) String() string { return "" }
