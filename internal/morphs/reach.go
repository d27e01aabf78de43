package morphs

import (
	"fmt"
	"maps"
	"slices"

	"github.com/morphogen-go/morphogen/internal/feed"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/morph"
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

// WouldReach lists what the morph would newly reach if its file had another text,
// of all that takes no approval: pulses, the hosts of pictures, and files to write.
func (m *Morph) WouldReach(text []byte) []string {
	f, err := morph.Parse(m.Path, text)
	if err != nil {
		return nil
	}
	known := m.build.unapprovedReach()
	return slices.DeleteFunc(newBuild("", m.withVars(f)).unapprovedReach(), func(place string) bool { return slices.Contains(known, place) })
}

func (b *build) unapprovedReach() (places []string) {
	if b == nil {
		return nil
	}
	for _, pulse := range b.file.Pulses {
		if pulse.Scheme() != "engine" {
			places = append(places, view.Joined(pulse.URL, pulse.Subscribe.String()))
			for _, name := range slices.Sorted(maps.Keys(pulse.Headers)) {
				places[len(places)-1] += fmt.Sprintf(" with %s: %s", name, pulse.Headers[name])
			}
		}
	}
	if p, err := b.program(); err == nil {
		reach := p.Reach()
		for _, host := range reach.Pages {
			places = append(places, "pictures or pages from "+host)
		}
		for _, glob := range reach.Writes {
			places = append(places, "the frontmatter of "+glob)
		}
	}
	return places
}
