package cli

import (
	"cmp"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/verify"
)

func (a *app) showCommand() *cobra.Command {
	var page string
	cmd := &cobra.Command{
		Use:     "show RUN [PATH]",
		Aliases: []string{"inspect"},
		Short:   "Show what a run did, or what one cell was asked and returned",
		Long: `Show what became of each cell of a run. With a cell's PATH, show its inputs, each
request and answer, and its outputs, in full.

` + runHelp,
		Example:           "  morphogen show last\n  morphogen show last loop/r2/draft\n  morphogen show last --html run.html",
		Args:              operands(1, 2),
		ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("html") {
				if page == "" || len(args) == 2 || a.json {
					return errors.New("--html writes the whole run to a file; give it the file's name, and no PATH or --json")
				}
				return a.writePage(cmd.Context(), args[0], page)
			}
			r, err := a.findReceipt(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			run := view.Replay(r, func(path string) bool { return len(args) == 2 && path == args[1] })
			if len(args) == 2 {
				err = a.showCell(run, args[1])
			} else {
				err = a.showRun(run)
			}
			return cmp.Or(err, a.doubt(run.Unverified))
		},
	}
	cmd.Flags().StringVar(&page, "html", "", "write the run's page to this `file`, which works offline")
	return cmd
}

// doubt says so if what was shown is only what the receipt claims.
func (a *app) doubt(unverified error) error {
	if unverified == nil {
		return nil
	}
	a.stderr.line("shown as recorded, not verified: %v", unverified)
	if errors.Is(unverified, verify.ErrDiverges) {
		return exitFailed
	}
	return nil
}

func (a *app) showRun(run *view.Run) error {
	r := run.Receipt
	if a.json {
		return report(a.stdout, struct {
			Digest         value.Digest     `json:"digest"`
			ManifestDigest value.Digest     `json:"manifestDigest"`
			Verified       bool             `json:"verified"`
			Outcome        receipt.Outcome  `json:"outcome"`
			Failure        *receipt.Failure `json:"failure,omitzero"`
			Outputs        value.Value      `json:"outputs"`
			Work           receipt.Work     `json:"work"`
			Spending       []view.Spend     `json:"spending"`
			Cells          []*view.Cell     `json:"cells"`
		}{r.Digest, r.ManifestDigest, run.Unverified == nil, r.Outcome, r.Failure, r.Outputs, r.Work, view.Spending(r), run.Cells})
	}
	a.stdout.line("%s, receipt %s", view.Flat(cmp.Or(r.Title(), short(r.ManifestDigest))), short(r.Digest))
	printOutcome(a.stdout, r)
	rows := [][]string{{}, {"CELL", "KIND", "STATUS", "RESULT"}}
	for _, cell := range run.Cells {
		rows = append(rows, []string{cell.Path, string(cell.Kind), string(cell.Status), gist(cell)})
	}
	a.stdout.table(rows)
	if r.Outputs.Len() > 0 {
		a.stdout.line("")
		printOutputs(a.stdout, r)
	}
	return nil
}

// gist says in a line what came of a cell.
func gist(cell *view.Cell) string {
	if cell.Failure != nil {
		return cell.Failure.Error()
	}
	var parts []string
	for name, v := range cell.Outputs.Members() {
		parts = append(parts, name+"="+v.Excerpt())
	}
	for name := range cell.OutputDigests.Members() {
		parts = append(parts, name+"=(large)")
	}
	return cmp.Or(cell.WhySkipped, strings.Join(parts, " "))
}
