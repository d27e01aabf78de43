package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism/document"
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
			run := view.Replay(r, cells.Builtins(), func(path string) bool { return len(args) == 2 && path == args[1] })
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

func (a *app) showCell(run *view.Run, path string) error {
	cell := run.Cell(path)
	if cell == nil {
		return noSuchCell(run, path)
	}
	if a.json {
		return report(a.stdout, cell)
	}
	p := a.stdout
	p.line("%s, %s", view.Flat(strings.Join(strings.Fields(fmt.Sprint(cell.Path+": ", cell.Kind, " ", cell.Status)), " ")), view.Count(cell.Work, "work unit"))
	if cell.WhySkipped != "" {
		p.line("  %s", view.Flat(cell.WhySkipped))
	}
	printSection(p, "inputs", cell.Inputs)
	for _, effect := range cell.Effects {
		printEffect(p, effect)
	}
	printSection(p, "outputs", cell.Outputs)
	printSection(p, "outputs, by digest", cell.OutputDigests)
	printSection(p, "in shadow", value.Object().With("would have committed", cell.ShadowOut))
	printSection(p, "failure", cell.Failure.Value())
	return nil
}

func noSuchCell(run *view.Run, path string) error {
	var all, sameID []string
	for _, cell := range run.Cells {
		if all = append(all, cell.Path); strings.HasSuffix(cell.Path, "/"+path) {
			sameID = append(sameID, cell.Path)
		}
	}
	hint := cmp.Or(document.Suggest(path, all), "leave the path out to list them")
	if len(sameID) > 0 {
		hint = "give the whole path: " + some(sameID)
	}
	return fmt.Errorf("the run has no record of a cell %q; %s", path, hint)
}

func printSection(p *printer, title string, members value.Value) {
	if members.Len() > 0 {
		p.line("\n%s", view.Flat(title))
	}
	for name, v := range members.Members() {
		p.labelled("  ", name, v)
	}
}

func describeUsage(u *receipt.Usage) (text string) {
	if u.Unknown {
		text = " (estimated)"
	}
	if u.Model != "" {
		text += ", by " + u.Model
	}
	return text
}

func printEffect(p *printer, e view.Effect) {
	title := string(e.Kind)
	if e.Kind.IsAgentCall() || e.Turn > 0 {
		title += fmt.Sprintf(", turn %d", e.Turn)
	}
	if e.Attempt > 0 {
		title += fmt.Sprintf(", attempt %d", e.Attempt)
	}
	p.line("\n%s", view.Flat("request ("+title+")"))
	for name, v := range e.Request.Members() {
		// The rest names the request, or repeats the cell; --json has it all.
		if name != "contract" && name != "cellId" && name != "path" && name != "kind" && name != "budget" {
			p.labelled("  ", name, v)
		}
	}
	if !e.Digest.IsZero() {
		p.line("  digest: %s", e.Digest)
	}
	switch label := strings.TrimSuffix("answer from "+e.Executor, " from "); {
	case e.Status != "":
		p.line("%s", view.Flat(string(e.Status)))
	case e.Error != nil:
		p.labelled("", "error", value.Text(e.Error.Error()))
	case !e.Output.IsZero():
		p.labelled("", label, e.Output)
	}
	if !e.Calls.IsZero() {
		p.labelled("", "calls from "+e.Executor, e.Calls)
	}
	if e.Error != nil && !e.Raw.IsZero() {
		p.labelled("", "raw reply", e.Raw)
	}
	if u := e.Usage; u != nil {
		p.line("usage: %d tokens in, %d out%s", u.TokensIn, u.TokensOut, view.Flat(describeUsage(u)))
	}
	if e.By != "" {
		p.labelled("", "decided by", value.Text(e.By))
	}
	if e.Note != "" {
		p.labelled("", "note", value.Text(e.Note))
	}
}
