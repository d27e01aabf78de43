package cli

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A checkReport is what check and explain print with --json.
type checkReport struct {
	File     string            `json:"file"`
	OK       bool              `json:"ok"`
	Problems document.Problems `json:"problems"`
	Warnings document.Problems `json:"warnings"`
	*checkFacts
}

// checkFacts are known only of a manifest that has no problems.
type checkFacts struct {
	Digest value.Digest `json:"digest"`
	Cells  int          `json:"cells"`
	// The most that a run can take, by the graph's shape or by its budgets.
	MaxAgentCalls int64       `json:"maxAgentCalls"`
	MaxSteps      int64       `json:"maxSteps"`
	Graph         *view.Graph `json:"graph,omitzero"`
}

func (a *app) checkCommand() *cobra.Command {
	var s inspectFlags
	cmd := &cobra.Command{
		Use:   "check MANIFEST...",
		Short: "List every problem in a manifest, or the most that a run can cost",
		Args:  operands(1, math.MaxInt),
		RunE: func(cmd *cobra.Command, paths []string) error {
			var verdict error
			for _, path := range paths {
				verdict = cmp.Or(a.check(cmd.Context(), path, s, false), verdict)
			}
			return verdict
		},
	}
	s.addFlags(cmd)
	return cmd
}

func (a *app) explainCommand() *cobra.Command {
	var s inspectFlags
	cmd := &cobra.Command{
		Use:   "explain MANIFEST",
		Short: "Check a manifest, and list its interface, cells, ports and edges",
		Args:  operands(1, 1),
		RunE:  func(cmd *cobra.Command, args []string) error { return a.check(cmd.Context(), args[0], s, true) },
	}
	s.addFlags(cmd)
	return cmd
}

func (a *app) check(ctx context.Context, path string, s inspectFlags, explain bool) error {
	o, err := a.inspect(ctx, path, s)
	if err != nil {
		a.stderr.line("%v", err)
		problems, ok := errors.AsType[document.Problems](err)
		if !ok {
			problems = document.Problems{{Message: err.Error()}}
		}
		if a.json {
			return cmp.Or[error](report(a.stdout, checkReport{File: path, Problems: problems}), exitBadInput)
		}
		return exitBadInput
	}
	shape, budgets := o.Bounds(), o.Budgets
	facts := &checkFacts{
		Digest: o.Manifest.Digest, Cells: len(o.Cells),
		MaxAgentCalls: min(shape.AgentCalls, budgets.Allowance.Calls), MaxSteps: min(shape.Steps, budgets.MaxSteps),
	}
	if explain {
		facts.Graph = view.GraphOf(o)
	}
	if a.json {
		return report(a.stdout, checkReport{File: path, OK: true, Warnings: o.Warnings(), checkFacts: facts})
	}
	call := "model call"
	for cell := range o.AllCells() {
		if cell.Kind == organism.KindGate { // which counts toward the same budget
			call = "model or gate call"
		}
	}
	a.stdout.line("%s: ok, %s; a run takes at most %s and %s", path,
		view.Count(facts.Cells, "cell"), view.Count(facts.MaxAgentCalls, call), view.Count(facts.MaxSteps, "step"))
	a.printTightBudget("maxAgentCalls", budgets.Allowance.Calls, shape.AgentCalls, call)
	a.printTightBudget("maxSteps", budgets.MaxSteps, shape.Steps, "step")
	if explain {
		a.printInterface(o)
		a.stdout.text("\n" + facts.Graph.Text(true))
	}
	return nil
}

func (a *app) printTightBudget(key string, budget, wanted int64, noun string) {
	switch {
	case wanted == organism.Unbounded:
		a.stdout.line("  only budgets.%s (%d) bounds its %ss", key, budget, noun)
	case wanted > budget:
		a.stdout.line("  budgets.%s (%d) may stop it: the graph allows %s", key, budget, view.Count(wanted, noun))
	}
}

func (a *app) printInterface(o *organism.Organism) {
	rows := [][]string{{"digest", o.Manifest.Digest.String()}}
	for _, end := range o.Arguments() {
		rows = append(rows, []string{"argument", o.ArgumentName(end) + ": " + view.Describe(o.Port(end))})
	}
	for _, output := range o.Outputs {
		rows = append(rows, []string{"output", output.Name + ": " + o.Port(output.End).TypeName() + ", from " + o.EndName(output.End)})
	}
	a.stdout.table(rows)
}
