package evidence

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// A Trial is one run that a study needs.
type Trial struct {
	Place
	Entrant *Entrant
	Args    value.Value // by interface name
}

// A Place tells a trial from the others of its study.
type Place struct {
	Round    int
	Of, Case string // both are empty for the generator's trial
	Judging  bool
}

func (p Place) String() string {
	switch {
	case p.Of == "":
		return fmt.Sprintf("the generator in round %d", p.Round+1)
	case p.Judging:
		return fmt.Sprintf("the judge of %s on the case %s", p.Of, p.Case)
	}
	return fmt.Sprintf("%s on the case %s", p.Of, p.Case)
}

// A Runner gets the receipts of trials.
type Runner interface {
	// Expect is told of each batch of trials before any of it runs. It returns a
	// lane for each. Those of one lane run one by one and in order, unless it is "".
	Expect(ctx context.Context, trials []Trial) (lanes []string, err error)
	// Run is called from many goroutines. It may put a trial off with [ErrWaiting].
	Run(ctx context.Context, t Trial) (*receipt.Receipt, error)
}

// ErrWaiting is the error of a study that cannot go on until some of its runs do.
var ErrWaiting = errors.New("some runs have not ended")

// ErrNoCandidates is wrapped by the error of a foundry that has nothing to compare.
var ErrNoCandidates = errors.New("there is no candidate")

type study struct {
	*Plan
	runner Runner
	jobs   int
	prices receipt.Prices

	mu     sync.Mutex // guards the receipts in report
	report *Report
}

// Conduct carries out a plan, with up to jobs trials at once.
func Conduct(ctx context.Context, plan *Plan, runner Runner, jobs int) (*Report, error) {
	check := new(document.Checker)
	s := &study{Plan: plan, runner: runner, jobs: jobs, report: newReport(plan), prices: readPrices(document.FromValue("prices", plan.Prices).Root(), check)}
	err := check.Problems.Err()
	if err == nil && plan.Kind == Bench {
		s.report.Round, err = s.round(ctx, 0, plan.Entrants, func(*Case) bool { return true })
	} else if err == nil {
		err = s.foundry(ctx)
	}
	if err != nil {
		return nil, err
	}
	return s.report, s.report.seal()
}

// foundry is also a search. Each generation meets the last winner; the closing
// round has the field of the last generation's winner and proposals again.
func (s *study) foundry(ctx context.Context) error {
	generations := 0
	if s.Kind == Search {
		generations = s.Generator.MaxGenerations
	}
	kept, feedback := s.Entrants, value.Null()
	var proposed []*Entrant
	for number := 0; ; number++ {
		var proposal *Proposal
		var err error
		if s.Generator != nil && (number == 0 || number < generations) {
			if proposal, proposed, err = s.propose(ctx, number, feedback, kept); err != nil {
				return err
			}
		}
		field := joined(kept, proposed)
		if len(field) == 0 {
			return fmt.Errorf("%w: %s", ErrNoCandidates, proposal.whyNone())
		}
		round, err := s.round(ctx, number, field, func(c *Case) bool { return c.Split != Holdout })
		if err != nil {
			return err
		}
		kept = []*Entrant{field[best(round.Scores)]}
		round.Proposal, round.Promoted = proposal, kept[0].ID
		if number < generations {
			s.report.Generations, feedback = append(s.report.Generations, &round), round.feedback(number+1, field)
			continue
		}
		holdout, err := s.round(ctx, number, kept, func(c *Case) bool { return c.Split == Holdout })
		if err == nil {
			s.report.Round, s.report.Holdout = round, holdout.Scores[0]
		}
		return err
	}
}

// joined leaves out the proposals that are there already.
func joined(kept, proposed []*Entrant) []*Entrant {
	field := slices.Clone(kept)
	for _, p := range proposed {
		if !slices.ContainsFunc(field, func(e *Entrant) bool { return e.Manifest == p.Manifest }) {
			field = append(field, p)
		}
	}
	return field
}

// A ran is what the figures need of one receipt.
type ran struct {
	digest  value.Digest
	spent   Spent
	outputs value.Value
	verdict Verdict // if the run alone decides it
	reason  string
}

// round tries each entrant on each case that is chosen, and then has the outputs judged.
func (s *study) round(ctx context.Context, number int, field []*Entrant, chosen func(*Case) bool) (round Round, _ error) {
	var cases []*Case
	for i := range s.Cases {
		if chosen(&s.Cases[i]) {
			cases = append(cases, &s.Cases[i])
		}
	}
	var trials []Trial
	for _, e := range field {
		for _, c := range cases {
			trials = append(trials, Trial{Place{Round: number, Of: e.ID, Case: c.ID}, e, c.Args})
		}
	}
	runs, err := s.runAll(ctx, trials)
	if err != nil {
		return round, err
	}
	judgements, err := s.judge(ctx, trials, runs, cases)
	if err != nil {
		return round, err
	}
	for i, e := range field {
		round.Scores = append(round.Scores, newScore(e, cases, runs[i*len(cases):], judgements[i*len(cases):]))
	}
	round.rank()
	return round, nil
}

// judge returns a verdict on each run, with the judge's own run if it took one.
func (s *study) judge(ctx context.Context, trials []Trial, runs []ran, cases []*Case) ([]ran, error) {
	judgements := make([]ran, len(runs))
	var hearings []Trial
	var heard []int
	for i, run := range runs {
		switch c, j := cases[i%len(cases)], &judgements[i]; {
		case run.verdict == Failed:
			j.verdict, j.reason = Failed, run.reason
		case c.Judge == 0:
			j.verdict = ruling(value.Bool(run.outputs.Equal(c.Expect)))
		case s.Judges[c.Judge-1].Entrant == nil:
			j.verdict, j.reason = s.Judges[c.Judge-1].evaluate(c, run.outputs)
		default:
			judge, place := s.Judges[c.Judge-1], trials[i].Place
			place.Judging = true
			hearings, heard = append(hearings, Trial{place, judge.Entrant, judge.args(c, run.outputs)}), append(heard, i)
		}
	}
	rulings, err := s.runAll(ctx, hearings)
	for i, ruling := range rulings {
		judgements[heard[i]] = ruling
	}
	return judgements, err
}

func newScore(e *Entrant, cases []*Case, runs, judgements []ran) *Score {
	score := &Score{ID: e.ID, Manifest: e.Manifest}
	passed, total, verdicts := map[Split]int{}, map[Split]int{}, map[Verdict]int{}
	for i, c := range cases {
		run, j := runs[i], judgements[i]
		score.Results = append(score.Results, Result{
			Case: c.ID, Verdict: j.verdict, Reason: j.reason, Receipt: run.digest, Judgement: j.digest,
			EffectCalls: run.spent.EffectCalls, Tokens: Tokens.Of(run.spent), Cost: run.spent.Cost,
		})
		score.add(run.spent)
		score.Judging.add(j.spent)
		verdicts[j.verdict]++
		if total[c.Split]++; j.verdict == Passed {
			passed[c.Split]++
		}
	}
	score.Rate, score.Failed, score.Unjudged = newRate(verdicts[Passed], len(cases)), verdicts[Failed], verdicts[Unjudged]
	if total[Validation] > 0 {
		score.Train, score.Validation = newRate(passed[Train], total[Train]), newRate(passed[Validation], total[Validation])
	}
	return score
}

// runAll goes as far as it can past a trial that waits, but not along its lane.
func (s *study) runAll(ctx context.Context, trials []Trial) ([]ran, error) {
	lanes, err := s.runner.Expect(ctx, trials)
	if err != nil {
		return nil, err
	}
	var queues, singles [][]int
	queueOf := map[string]int{}
	for i, lane := range lanes {
		if at, known := queueOf[lane]; known {
			queues[at] = append(queues[at], i)
		} else if lane == "" {
			singles = append(singles, []int{i})
		} else {
			queueOf[lane], queues = len(queues), append(queues, []int{i})
		}
	}
	runs := make([]ran, len(trials))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(s.jobs)
	for _, queue := range append(queues, singles...) {
		group.Go(func() (err error) {
			for _, i := range queue {
				if ctx.Err() != nil {
					break
				}
				if runs[i], err = s.run(ctx, trials[i]); err != nil || runs[i].digest.IsZero() {
					break
				}
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(runs, func(r ran) bool { return r.digest.IsZero() }) {
		return nil, ErrWaiting
	}
	return runs, nil
}

// run returns the zero ran for a trial that has not ended.
func (s *study) run(ctx context.Context, t Trial) (ran, error) {
	r, err := s.runner.Run(ctx, t)
	if errors.Is(err, ErrWaiting) || err == nil && r.Outcome == receipt.Waiting {
		return ran{}, nil
	} else if err != nil {
		return ran{}, fmt.Errorf("%s: %w", t.Place, err)
	}
	run := ran{digest: r.Digest, spent: spentIn(r, t.Entrant, s.prices), outputs: orEmpty(r.Outputs)}
	if t.Judging {
		run.verdict, run.reason = rulingIn(r)
	} else if r.Outcome != receipt.Complete {
		run.verdict, run.reason = Failed, WhyIncomplete(r)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return run, s.report.keep(r)
}
