package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/cells/script"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
)

func printOutputs(p *printer, r *receipt.Receipt) {
	for name, v := range r.Outputs.Members() {
		if v.Size() > 8*receipt.MaxInline {
			p.line("%s: %s, %d bytes; it is whole in the receipt", view.Flat(name), v.Kind(), v.Size())
		} else {
			p.labelled("", name, v)
		}
	}
}

// summarise says how a run ended, and what a person might otherwise miss.
func (a *app) summarise(o *organism.Organism, r *receipt.Receipt, responses *script.Responses) {
	printOutcome(a.stderr, r)
	if r.Outcome == receipt.Complete {
		if len(o.Outputs) == 0 && a.stdout.isTerminal && !a.json {
			a.stderr.line("  there is no result to print, since the manifest has no interface.outputs")
		}
		for _, output := range o.Outputs {
			if r.Outputs.Get(output.Name).IsZero() && !o.Port(output.End).Optional {
				id := o.Cells[output.Cell].ID
				a.stderr.line("  there is no output %s: %s gave none (%s)", output.Name, id, r.Cell(id).Status)
			}
		}
	}
	unanswered := r.Outcome == receipt.Waiting || r.Failure != nil && r.Failure.Code == organism.EffectUnbound
	if unanswered && responses != nil && len(responses.Unused()) > 0 {
		a.stderr.line("  scripted responses that nothing asked for: %s", some(responses.Unused()))
	}
}

func printOutcome(p *printer, r *receipt.Receipt) {
	p.line("%s: %s, %s, %s", view.Flat(string(r.Outcome)),
		view.Count(r.Work.Steps, "step"), callsOf(r), view.Count(r.Work.Units, "work unit"))
	if f := r.Failure; f != nil {
		p.line("  %s", view.Flat(fmt.Sprintf("%s: %v", f.Path, &f.Failure)))
	}
	var skipped, caught, gates, scripted []string
	for _, cell := range r.Cells {
		switch {
		case cell.Status == receipt.StatusSkipped:
			skipped = append(skipped, cell.Path)
		case cell.Status == receipt.StatusFailed && r.Outcome != receipt.Failed && cell.Failure() != nil:
			caught = append(caught, cell.Path+" ("+string(cell.Failure().Code)+")")
		}
	}
	for _, e := range r.Effects {
		if e.Kind.IsDecision() && e.Status == receipt.StatusWaiting {
			gates = append(gates, e.String())
		}
		if e.Executor == view.Scripted && e.Error == nil {
			scripted = append(scripted, e.Path)
		}
	}
	list := func(what string, paths []string) {
		if len(paths) > 0 {
			p.line("  %s: %s", what, some(paths))
		}
	}
	list("skipped", skipped)
	list("failed, and the run went on", caught)
	list("waiting for a decision", gates)
	if len(scripted) > 0 {
		p.line("  %s scripted", view.Count(len(scripted), "answer"))
	}
	printSpending(p, view.Spending(r))
}

// callsOf tells gates from model calls, which a receipt's ledger counts as one.
func callsOf(r *receipt.Receipt) string {
	var gates int64
	for i := range r.Effects {
		if e := &r.Effects[i]; e.Kind == receipt.KindGate && e.Counts() {
			gates++
		}
	}
	calls := view.Count(r.Work.AgentCalls-gates, "model call")
	if gates > 0 {
		calls += ", " + view.Count(gates, "gate")
	}
	return calls
}

// printSpending prints the tokens and cost of each cell, if any are known.
func printSpending(p *printer, all []view.Spend) {
	total := all[len(all)-1]
	if total.TokensIn+total.TokensOut == 0 {
		return
	}
	rows := [][]string{{"  CELL", "CALLS", "TOKENS IN", "TOKENS OUT", "COST", ""}}
	const most = 20
	for i, s := range all {
		if i >= most && i < len(all)-1 {
			continue
		}
		cost, remark := "no price", ""
		if s.HasCost() {
			cost = cmp.Or(view.Dollars(s.Cost), "$0")
		}
		switch {
		case s.Unknown > 0:
			remark = "at least: the usage of " + view.Count(s.Unknown, "call") + " is unknown"
		case s.Estimated > 0:
			remark = "the usage of " + view.Count(s.Estimated, "call") + " is unknown, and estimated"
		case s.Unpriced > 0 && s.HasCost():
			remark = "at least: " + view.Count(s.Unpriced, "call") + " had no price"
		}
		rows = append(rows, []string{"  " + s.Cell, fmt.Sprint(s.Calls), fmt.Sprint(s.TokensIn), fmt.Sprint(s.TokensOut), cost, remark})
	}
	p.table(rows)
}

// some lists the first few names.
func some(names []string) string {
	const most = 6
	if len(names) <= most {
		return view.Flat(strings.Join(names, ", "))
	}
	return fmt.Sprintf("%s and %d more", some(names[:most]), len(names)-most)
}

func (a *app) printNextSteps(ctx context.Context, run finished) {
	const most = 5
	named, place := a.inHint(ctx, run.id), ""
	if _, flags, hasFlags := strings.Cut(named, " "); hasFlags {
		place = " " + flags
	}
	for _, r := range run.waits[:min(most, len(run.waits))] {
		if r.Question == nil {
			a.stderr.line("  the outcome of the write at %s is unknown", r.EffectID)
		}
		a.stderr.line("  %s", howToSettle(named, r))
	}
	next := "see \"morphogen show " + run.id + a.storeFlag + "\""
	if len(run.waits) > 0 {
		next = "see \"morphogen gates" + place + "\", and go on with \"morphogen resume " + named + "\""
	} else if run.receipt.Outcome == receipt.Waiting {
		next = "go on with \"morphogen resume " + named + "\""
	}
	if run.unsaved == nil {
		a.printHowToRetry(run.id, run.receipt)
		a.stderr.line("run %s, receipt %s; %s", run.id, short(run.receipt.Digest), next)
	}
}

// printHowToRetry is for a run that failed with answers that were paid for, or writes that were done.
func (a *app) printHowToRetry(id string, r *receipt.Receipt) {
	isReusable := func(e receipt.Effect) bool {
		return (e.Kind == receipt.KindModel || e.Kind == receipt.KindTool) && e.Status == "" && e.Error == nil
	}
	if r.Outcome == receipt.Failed && slices.ContainsFunc(r.Effects, isReusable) {
		a.stderr.line("  to try again with the answers that it has, add --from %s to \"morphogen run\"", id)
	}
}
