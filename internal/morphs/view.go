package morphs

import (
	"cmp"
	"context"
	"fmt"

	"github.com/morphogen-go/morphogen/manifests/morph/compile"
	"github.com/morphogen-go/morphogen/organism/value"
)

// ReportView notes that the browser has shown a view, or with what fault it has failed.
func (r *Runtime) ReportView(ctx context.Context, id, block, fault string) error {
	m, err := r.live(id)
	if err != nil {
		return err
	}
	p, err := m.Program()
	if err != nil {
		return err
	}
	code, known := p.Views[block]
	if !known {
		return fmt.Errorf("%s has no view %q", id, block)
	}
	const maxFault = 1000
	state := "shown"
	if fault != "" {
		state = "failed: " + value.Clip(fault, maxFault)
	}
	return r.Store.SetSlot(ctx, p.Slot, viewKey+block, value.Object().With(codeName(code), value.Text(state)))
}

// codeName keeps what became of one version of a view from being said of the next.
func codeName(code compile.View) string { return value.Sum([]byte(code.Module)).String() }

func (r *Runtime) viewState(ctx context.Context, m *Morph, block string, code compile.View) string {
	if !m.MayRunViews() {
		return "held: " + m.withheld("its views").Error()
	}
	reported, err := r.Store.Slot(ctx, compile.SlotOf(m.ID), viewKey+block)
	if err != nil {
		return err.Error()
	}
	return cmp.Or(reported.Get(codeName(code)).TextOrEmpty(), "approved, and not yet shown in a browser")
}
