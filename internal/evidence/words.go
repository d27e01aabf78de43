package evidence

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/receipt"
)

// The terminal and the page say the same of a report, in these words. They
// start from its counts, since to round its rounded figures again would move some.

// percent shows a share to one place, or to as many more as tell it from 0% and 100%.
func percent(share float64) string {
	scale := 10.0
	for edge := 100 * min(share, 1-share); edge > 0 && edge*scale < 1; {
		scale *= 10
	}
	return strconv.FormatFloat(math.Round(100*scale*share)/scale, 'f', -1, 64) + "%"
}

// Count returns "3/4".
func (r Rate) Count() string { return fmt.Sprintf("%d/%d", r.Passed, r.Total) }

// Interval returns "30.1% to 95.4%".
func (r Rate) Interval() string {
	low, high := wilson(r.Passed, r.Total)
	return percent(low) + " to " + percent(high)
}

// Words returns "12 calls · 3.4k tokens · $0.0120".
func (s Spent) Words() string {
	return view.Joined(view.Count(s.EffectCalls, "call"), s.onModels().Tokens(), s.onModels().Dollars())
}

// standing says how a score stands to the leader's.
func (s *Score) standing() string {
	switch {
	case s.Passed == 0 && (s.Gap == nil || s.Gap.Lost == 0):
		return "none passes a case"
	case s.Gap == nil:
		return "leads"
	case s.Gap.Lost+s.Gap.Won == 0:
		return "passes the same cases"
	}
	p := mcNemar(s.Gap.Lost, s.Gap.Won)
	finding, chance := "could be chance", fmt.Sprintf("= %.2g", p)
	if p < 0.05 {
		finding = "behind"
	}
	if p < 0.001 {
		chance = "< 0.001"
	}
	return fmt.Sprintf("%s (-%d +%d, p %s)", finding, s.Gap.Lost, s.Gap.Won, chance)
}

// A Column is one figure of each score of a round.
type Column struct {
	Title   string
	IsProse bool
	Of      func(*Score) string
}

// Columns lists those of a round's table, less any that would be empty.
func (r *Round) Columns() []Column {
	columns := []Column{
		{Title: "Passed", Of: (*Score).Count},
		{Title: "Rate", Of: func(s *Score) string { return percent(s.Share()) }},
		{Title: "95% interval", Of: (*Score).Interval},
		{Title: "Calls", Of: func(s *Score) string { return strconv.FormatInt(s.EffectCalls, 10) }},
		{Title: "Tokens", Of: func(s *Score) string { tokens, _, _ := strings.Cut(s.onModels().Tokens(), " "); return tokens }},
		{Title: "Cost", Of: func(s *Score) string { return s.onModels().Dollars() }},
	}
	if r.Promoted != "" {
		columns = append(columns,
			Column{Title: "Train", Of: func(s *Score) string { return s.Train.Count() }},
			Column{Title: "Validation", Of: func(s *Score) string { return s.Validation.Count() }})
	} else if len(r.Scores) > 1 {
		columns = append(columns, Column{Title: "Against the leader", IsProse: true, Of: (*Score).standing})
	}
	return slices.DeleteFunc(columns, func(c Column) bool {
		return !slices.ContainsFunc(r.Scores, func(s *Score) bool { return c.Of(s) != "" })
	})
}

// OnFront reports whether a score is on the round's Pareto front.
func (r *Round) OnFront(s *Score) bool { return slices.Contains(r.Pareto, s.ID) }

// Summary is the finding, in a line.
func (r *Report) Summary() string {
	if r.Holdout != nil {
		return fmt.Sprintf("Promoted %s, which passes %s of the holdout (%s)", r.Promoted, r.Holdout.Count(), r.Holdout.Interval())
	}
	return "Pareto front: " + strings.Join(r.Pareto, ", ")
}

// An Expense is what the whole study used, or a part of it.
type Expense struct {
	Title string
	Spent
}

// Expenses lists the total, and then the parts of it that are in no entrant's figures.
func (r *Report) Expenses() []Expense {
	var all, judge, generator Spent
	for _, round := range r.Rounds() {
		if round.Proposal != nil {
			generator.add(round.Proposal.Spent)
		}
	}
	for _, score := range r.allScores() {
		all.add(score.Spent)
		judge.add(score.Judging)
	}
	all.add(judge)
	all.add(generator)
	parts := []Expense{{"Of that, the judge", judge}, {"Of that, the generator", generator}}
	return append([]Expense{{"In all", all}}, slices.DeleteFunc(parts, func(e Expense) bool { return e.EffectCalls == 0 })...)
}

// tally counts the results of some scores that have a verdict, and describes the first.
func tally(scores []*Score, verdict Verdict) (count int, first string) {
	for _, s := range scores {
		for _, result := range s.Results {
			if result.Verdict != verdict {
				continue
			}
			if count++; count == 1 {
				first = Place{Of: s.ID, Case: result.Case}.String() + ": " + result.Reason
			}
		}
	}
	return count, first
}

// CheckJudges says why a report compares nothing, if no judge gave a verdict on
// any run. That is far more often a slip in the judge than in every entrant.
func (r *Report) CheckJudges() error {
	cases, scores := r.Cases(), r.allScores()
	isRuling := func(result Result) bool {
		return cases[result.Case].Judge != 0 && (result.Verdict == Passed || result.Verdict == Missed)
	}
	unjudged, first := tally(scores, Unjudged)
	if unjudged == 0 || slices.ContainsFunc(scores, func(s *Score) bool { return slices.ContainsFunc(s.Results, isRuling) }) {
		return nil
	}
	return fmt.Errorf("the judge gave no verdict on any run, such as %s", first)
}

// Caveats lists what a reader should know before believing the figures.
func (r *Report) Caveats() (caveats []string) {
	var all Spent
	for _, s := range r.LastScores() {
		all.add(s.Spent)
	}
	note := func(holds bool, format string, args ...any) {
		if holds {
			caveats = append(caveats, fmt.Sprintf(format, args...))
		}
	}
	failed, firstFailed := tally(r.LastScores(), Failed)
	unjudged, firstUnjudged := tally(r.LastScores(), Unjudged)
	note(failed > 0, "%s failed, and counted as no pass, such as %s", view.Count(failed, "run"), firstFailed)
	note(unjudged > 0, "the judge gave no verdict on %s, which counted as no pass, such as %s", view.Count(unjudged, "run"), firstUnjudged)
	note(all.Scripted > 0, "%s came from a script, and not from a model", view.Count(all.Scripted, "answer"))
	note(all.Unknown > 0, "%s reported no usage, so cost is compared by calls", view.Count(all.Unknown, "call"))
	note(all.Unknown == 0 && all.Unpriced > 0, "%s had no price, so cost is not compared in dollars", view.Count(all.Unpriced, "call"))
	for i, round := range r.Rounds() {
		if p := round.Proposal; p != nil {
			note(p.Failure != "", "in round %d, %s", i+1, p.Failure)
			for _, refusal := range p.Refused {
				note(true, "in round %d, proposal %d was refused: %s", i+1, refusal.Index+1, refusal.Reason)
			}
		}
	}
	return caveats
}

// Why says why a result of a case is no pass, unless its outputs just differ from those expected.
func (r *Report) Why(c *Case, result Result) string {
	switch {
	case result.Reason != "" || result.Verdict != Missed || c.Judge == 0:
		return result.Reason
	case r.Plan.Judges[c.Judge-1].Entrant != nil:
		return "the judge said no"
	}
	return "this is false: " + r.Plan.Judges[c.Judge-1].Expr
}

// WhyIncomplete says in a line why a run did not complete.
func WhyIncomplete(r *receipt.Receipt) string {
	if r.Failure == nil {
		return "the run is " + string(r.Outcome)
	}
	return fmt.Sprintf("%s: %s: %s", r.Failure.Path, r.Failure.Code, r.Failure.Message)
}
