package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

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
