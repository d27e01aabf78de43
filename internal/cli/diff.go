package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/internal/reuse"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/verify"
)

func (a *app) diffCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "diff RUN RUN",
		Short:             "List where two runs differ, causes first",
		Long:              "List where two runs differ, causes before their consequences. The exit\nstatus is 1 if they differ at all.\n\n" + runHelp,
		Args:              operands(2, 2),
		ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			first, err := a.findReceipt(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			second, err := a.findReceipt(cmd.Context(), args[1])
			if err != nil {
				return err
			}
			return a.diff(first, second)
		},
	}
}

func (a *app) diff(first, second *receipt.Receipt) error {
	differences := verify.Diff(first, second, cells.Builtins())
	var verdict error
	if len(differences) > 0 {
		verdict = exitFailed
	}
	if a.json {
		return cmp.Or(report(a.stdout, struct {
			Same        bool                 `json:"same"`
			A           value.Digest         `json:"a"`
			B           value.Digest         `json:"b"`
			Differences []receipt.Difference `json:"differences"`
		}{verdict == nil, first.Digest, second.Digest, differences}), verdict)
	}
	if verdict == nil {
		a.stdout.line("the same run: %s", first.Digest)
	}
	const most = 50
	for _, d := range differences[:min(most, len(differences))] {
		x, y := reuse.Contrast(d.A, d.B)
		a.stdout.line("%s\n  - %s\n  + %s", view.Flat(cmp.Or(d.Path, "(run)")+": "+d.Field), x, y)
	}
	if len(differences) > most {
		a.stdout.line("and %d more; --json lists them all", len(differences)-most)
	}
	return verdict
}
