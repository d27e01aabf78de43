package morphs

import (
	"maps"
	"slices"

	"github.com/morphogen-go/morphogen/internal/feed"
	"github.com/morphogen-go/morphogen/manifests/morph/compile"
)

// Reach is all that a morph can touch, and whether it would get its credentials.
type Reach struct {
	compile.Reach `json:",inline"`
	Credentials   map[string]feed.Availability `json:"credentials,omitempty"`
}

// ReachOf returns the reach of a compiled morph.
func ReachOf(p *compile.Program, feeds *feed.Client) Reach {
	reach := Reach{Reach: p.Reach()}
	for _, to := range reach.Requests {
		for _, name := range to.Credentials {
			reach.Credentials = with(reach.Credentials, name, feeds.Availability(feed.Credential(name)))
		}
	}
	return reach
}

// Lines describes it for a person.
func (r Reach) Lines() []string {
	lines := r.Reach.Lines()
	for _, name := range slices.Sorted(maps.Keys(r.Credentials)) {
		lines = append(lines, name+" is "+string(r.Credentials[name]))
	}
	return lines
}
