package morphs

import (
	"cmp"
	"context"
)

// Inspection is what a morph is, and what it will draw.
type Inspection struct {
	Morph  *Morph  `json:"morph"`
	Reach  *Reach  `json:"reach,omitzero"`
	Screen *Screen `json:"screen,omitzero"`
	// Views says of each view's block whether it is shown, held or has failed.
	Views map[string]string `json:"views,omitempty"`
	// Failure is what went wrong in compiling or running it.
	Failure string `json:"failure,omitzero"`
}

// Debug brings a morph's pulses up to date, and inspects it. A morph that is
// broken or fails is no error.
func (r *Runtime) Debug(ctx context.Context, id string) (*Inspection, error) {
	m, err := r.Catalog.Get(id)
	if err != nil {
		return nil, err
	}
	i := &Inspection{Morph: m}
	if m.Status == Broken {
		return i, nil
	}
	p, err := m.Program()
	if err == nil {
		var report *Report
		if report, err = r.CatchUp(ctx, id); report != nil {
			i.Screen = report.Screen
		}
		i.Reach = new(ReachOf(p, r.Feeds))
		for block, code := range p.Views {
			i.Views = with(i.Views, block, r.viewState(ctx, m, block, code))
		}
	}
	if err != nil {
		i.Failure = err.Error()
	}
	return i, ctx.Err()
}

// String returns it as indented lines.
func (i *Inspection) String() string {
	m, text := i.Morph, new(lines)
	text.add("%s", m.Standing())
	text.add("file: %s", m.Path)
	for _, problem := range m.Problems {
		text.add("problem: %v", problem)
	}
	if i.Failure != "" {
		text.add("failure: %s", i.Failure)
	}
	for _, v := range m.Vars {
		text.add("var %s: %s", v.Name, cmp.Or(labelled("set", string(v.Scope)), "no value"))
	}
	if i.Screen != nil {
		outline{text, m, i.Views}.screen(i.Screen)
	}
	if i.Reach != nil {
		outline{text, m, i.Views}.agentLayer()
		text.add("reach:")
		for _, line := range i.Reach.Lines() {
			text.add("  %s", line)
		}
	}
	return text.String()
}
