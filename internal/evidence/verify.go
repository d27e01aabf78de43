package evidence

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/verify"
)

// Verify conducts the study again, offline, from the report's own receipts. It
// replays each, and returns the first thing in the report that does not follow.
func (r *Report) Verify(ctx context.Context) error {
	runner, err := newReplayer(r)
	if err != nil {
		return err
	}
	again, err := Conduct(ctx, r.Plan, runner, runtime.GOMAXPROCS(0))
	if err != nil {
		return err
	}
	again.takeWordingOf(r)
	if err := again.seal(); err != nil {
		return err
	}
	switch {
	case !r.head.Equal(again.head):
		return firstDifference("", r.head, again.head)
	case len(r.receipts) != len(again.receipts) || len(r.trees) != len(again.trees):
		return errors.New("it holds receipts or manifests that no figure follows from")
	case r.Digest != again.Digest:
		return fmt.Errorf("it was edited: its digest is %s, and that of its content is %s", r.Digest, again.Digest)
	}
	return nil
}

// takeWordingOf copies the reasons for refusals, since the wording of a manifest's problems is free to change.
func (r *Report) takeWordingOf(recorded *Report) {
	theirs := recorded.Rounds()
	for i, round := range r.Rounds() {
		if i < len(theirs) && round.Proposal != nil && theirs[i].Proposal != nil {
			for j := range min(len(round.Proposal.Refused), len(theirs[i].Proposal.Refused)) {
				round.Proposal.Refused[j].Reason = theirs[i].Proposal.Refused[j].Reason
			}
		}
	}
}

func firstDifference(path string, recorded, replayed value.Value) error {
	for _, side := range []value.Value{recorded, replayed} {
		if recorded.Kind() != replayed.Kind() {
			break
		}
		for name := range side.Members() {
			if a, b := recorded.Get(name), replayed.Get(name); !a.Equal(b) {
				return firstDifference(path+"."+name, a, b)
			}
		}
		for i := 0; side.Kind() == value.KindList && i < side.Len(); i++ {
			if a, b := recorded.Index(i), replayed.Index(i); !a.Equal(b) {
				return firstDifference(path+"["+strconv.Itoa(i)+"]", a, b)
			}
		}
	}
	shown := func(v value.Value) string {
		if v.IsZero() {
			return "nothing"
		}
		return v.Excerpt()
	}
	return fmt.Errorf("%s is %s, and the receipts give %s", path[1:], shown(recorded), shown(replayed))
}

// A replayer is the [Runner] that answers from a report.
type replayer struct {
	report *Report
	named  map[Place]value.Digest
	batch  *verify.Batch
}

func newReplayer(r *Report) (*replayer, error) {
	if err := r.Plan.restore(); err != nil {
		return nil, err
	}
	p := &replayer{report: r, named: map[Place]value.Digest{}, batch: verify.NewBatch(cells.Builtins())}
	for number, round := range r.Rounds() {
		if round == nil || slices.Contains(round.Scores, nil) {
			return nil, errors.New("a round or a score is null")
		}
		if round.Proposal != nil {
			p.named[Place{Round: number}] = round.Proposal.Receipt
		}
		scores := round.Scores
		if round == &r.Round {
			scores = r.LastScores()
		}
		for _, score := range scores {
			for _, result := range score.Results {
				p.named[Place{number, score.ID, result.Case, false}] = result.Receipt
				p.named[Place{number, score.ID, result.Case, true}] = result.Judgement
			}
		}
	}
	return p, nil
}

// restore makes ready a plan that came from a report, and refuses one that no config could give.
func (p *Plan) restore() error {
	errShape := errors.New("its plan is not one that a config gives")
	if p == nil || len(p.Cases) == 0 || slices.Contains(p.Entrants, nil) || !slices.Contains([]Kind{Bench, Foundry, Search}, p.Kind) {
		return errShape
	}
	if g := p.Generator; g != nil && g.Entrant != nil && g.Args.Kind() == value.KindObject {
		g.Entrant.Team = &Team{Models: g.Entrant.Models}
	} else if g != nil || p.Kind == Search || len(p.Entrants) == 0 {
		return errShape
	}
	for _, judge := range p.Judges {
		if judge == nil || judge.Entrant == nil && judge.compile() != nil {
			return errShape
		}
	}
	seen := map[string]bool{}
	for _, c := range p.Cases {
		if seen[c.ID] || c.Judge < 0 || c.Judge > len(p.Judges) {
			return errShape
		}
		seen[c.ID] = true
	}
	return nil
}

func (*replayer) Expect(_ context.Context, trials []Trial) ([]string, error) {
	return make([]string, len(trials)), nil
}

func (p *replayer) Run(_ context.Context, t Trial) (*receipt.Receipt, error) {
	digest := p.named[t.Place]
	if digest.IsZero() {
		return nil, errors.New("the report names no receipt")
	}
	r, err := p.report.Receipt(digest)
	if err != nil {
		return nil, err
	}
	if r.ManifestDigest != t.Entrant.Manifest {
		return nil, fmt.Errorf("the receipt is of a run of another manifest, %s", r.ManifestDigest)
	}
	result, o, err := p.batch.Observe(r, verify.Observer{})
	if err == nil {
		err = result.DemandDigest(digest).Err()
	}
	if err != nil {
		return nil, err
	}
	args, err := o.ArgsByName(t.Args)
	if err == nil && !orEmpty(args).Equal(orEmpty(r.Args)) {
		err = fmt.Errorf("the receipt is of a run with other arguments: %s", r.Args.Excerpt())
	}
	return r, err
}
