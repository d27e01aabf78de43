package evidence

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
)

// The terminal and the page say the same of a report, in these words.

// Percent shows a share. It is 0% or 100% only if the share is.
func Percent(share float64) string {
	if share > 0 && share < 1 {
		share = min(max(share, 0.001), 0.999)
	}
	return strings.TrimSuffix(strconv.FormatFloat(100*share, 'f', 1, 64), ".0") + "%"
}

// Count returns "3/4".
func (r Rate) Count() string { return fmt.Sprintf("%d/%d", r.Passed, r.Total) }

// Interval returns "30.1% to 95.4%".
func (r Rate) Interval() string { return Percent(r.Low) + " to " + Percent(r.High) }

// Show writes an amount of the measure.
func (m Measure) Show(amount int64) string {
	switch m {
	case Dollars:
		return cmp.Or(view.Dollars(organism.Money(amount)), "$0")
	case Tokens:
		return view.Tokens(amount)
	}
	return view.Count(amount, "call")
}

// Words says how a score stands to the leader's.
func (g *Gap) Words() string {
	switch {
	case g == nil:
		return "leads"
	case g.Lost+g.Won == 0:
		return "passes the same cases"
	case g.P < 0.05:
		return fmt.Sprintf("behind (-%d +%d, p %s)", g.Lost, g.Won, g.chance())
	}
	return fmt.Sprintf("could be chance (-%d +%d, p %s)", g.Lost, g.Won, g.chance())
}

func (g *Gap) chance() string {
	if g.P < 0.001 {
		return "< 0.001"
	}
	return fmt.Sprintf("= %.2g", g.P)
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

// Caveats lists what a reader should know before believing the figures.
func (r *Report) Caveats() (caveats []string) {
	var all Spent
	failed, unjudged := 0, 0
	for _, s := range r.LastScores() {
		all.add(s.Spent)
		failed, unjudged = failed+s.Failed, unjudged+s.Unjudged
	}
	note := func(holds bool, format string, args ...any) {
		if holds {
			caveats = append(caveats, fmt.Sprintf(format, args...))
		}
	}
	note(failed > 0, "%s failed, and counted as no pass", view.Count(failed, "run"))
	note(unjudged > 0, "the judge gave no verdict on %s, which counted as no pass", view.Count(unjudged, "run"))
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

// Total is what the whole study used, its judge and generator included.
func (r *Report) Total() (all Spent) {
	add := func(s *Score) { all.add(s.Spent); all.add(s.Judging) }
	for _, round := range r.Rounds() {
		if round.Proposal != nil {
			all.add(round.Proposal.Spent)
		}
		for _, score := range round.Scores {
			add(score)
		}
	}
	if r.Holdout != nil {
		add(r.Holdout)
	}
	return all
}

// Words returns "12 calls · 3.4k tokens · $0.0120".
func (s Spent) Words() string {
	return view.Joined(Calls.Show(s.EffectCalls), s.OnModels().Tokens(), s.OnModels().Dollars())
}
