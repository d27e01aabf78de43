package evidence

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// maxProposedCalls keeps a model from writing its own budget.
const maxProposedCalls = 64

// propose runs the generator, and admits what it can of the manifests that come of it.
func (s *study) propose(ctx context.Context, round int, feedback value.Value, kept []*Entrant) (*Proposal, []*Entrant, error) {
	g := s.Generator
	runs, err := s.runAll(ctx, []Trial{{Place{Round: round}, g.Entrant, g.args(feedback)}})
	if err != nil {
		return nil, nil, err
	}
	proposal, list := &Proposal{Receipt: runs[0].digest, Spent: runs[0].spent}, runs[0].outputs.Get(g.Output)
	if g.Field != "" {
		list = list.Get(g.Field)
	}
	if runs[0].verdict == Failed {
		proposal.Failure = "the generator failed: " + runs[0].reason
		return proposal, nil, nil
	} else if list.Kind() != value.KindList || list.Len() == 0 {
		proposal.Failure = fmt.Sprintf("the generator's %q is no list of manifests", cmp.Or(g.Field, g.Output))
		return proposal, nil, nil
	}
	admit, err := g.admitter()
	if err != nil {
		return nil, nil, err
	}
	var proposed []*Entrant
	for index, manifest := range slices.Collect(list.Items()) {
		o, err := admit(manifest)
		for i := 0; err == nil && i < len(s.Cases); i++ {
			err = s.Cases[i].fits(o)
		}
		if len(joined(kept, proposed)) == maxEntrants {
			err = fmt.Errorf("a round has at most %d candidates", maxEntrants)
		}
		if err != nil {
			proposal.Refused = append(proposal.Refused, Refusal{index, err.Error()})
			continue
		}
		// Part of its digest tells it from others that the model has named alike.
		e := newEntrant(cmp.Or(organism.Title(o.Manifest.Value), "proposal")+" #"+o.Manifest.Digest.String()[len("blake3:"):][:8], o, g.Entrant.Team)
		proposed = append(proposed, e)
	}
	return proposal, proposed, nil
}

func (g *Generator) args(feedback value.Value) value.Value {
	if g.FeedbackInput == "" {
		return g.Args
	}
	return g.Args.With(g.FeedbackInput, feedback)
}

// admitter returns what admits a proposal, as a spawn cell would: it reads no file,
// and uses no slot, and no tool that the config has not listed.
func (g *Generator) admitter() (func(manifest value.Value) (*organism.Organism, error), error) {
	var allow organism.Allow
	var tools []organism.Callable
	check := new(document.Checker)
	for name, signature := range document.FromValue("tools", g.Tools).Root().Members() {
		allow.Tools, tools = append(allow.Tools, name), append(tools, organism.ReadTool(name, signature, check))
	}
	registry, err := cells.Builtins().With(tools...)
	if err = cmp.Or(check.Problems.Err(), err); err != nil {
		return nil, err
	}
	parent, err := organism.Loader{Registry: registry}.LoadAlone(document.FromValue("",
		value.MustParse(`{"cells":[{"id":"parent","kind":"input","outputs":{"unused":"json"}}]}`)))
	return func(manifest value.Value) (*organism.Organism, error) {
		o, _, refusal := parent.Spawn(manifest, &allow, nil)
		if refusal != nil {
			return nil, refusal
		}
		if calls := o.Budgets.Allowance.Calls; calls == organism.NoLimit || calls > max(maxProposedCalls, parent.Budgets.Allowance.Calls) {
			return nil, fmt.Errorf("its maxAgentCalls is above %d", max(maxProposedCalls, parent.Budgets.Allowance.Calls))
		}
		return o, nil
	}, err
}

func (p *Proposal) whyNone() string {
	if len(p.Refused) > 0 {
		return "every proposal was refused, the first because " + p.Refused[0].Reason
	}
	return cmp.Or(p.Failure, "nothing was proposed")
}
