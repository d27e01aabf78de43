package cli

import (
	"strings"

	"github.com/morphogen-go/morphogen/internal/evidence"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism/value"
)

func printFigures(p *printer, r *evidence.Report) {
	for i, round := range r.Generations {
		p.line("generation %d: promoted %s of %s", i+1, view.Flat(round.Promoted), view.Count(len(round.Scores), "candidate"))
	}
	columns, header := r.Columns(), []string{"SYSTEM", "FRONT"}
	if r.Holdout != nil {
		header[0] = "CANDIDATE"
	}
	for _, column := range columns {
		header = append(header, strings.ToUpper(column.Title))
	}
	rows := [][]string{header}
	for _, s := range r.Scores {
		row := []string{s.ID, ""}
		if r.OnFront(s) {
			row[1] = "*"
		}
		for _, column := range columns {
			row = append(row, column.Of(s))
		}
		rows = append(rows, row)
	}
	p.table(rows)
	p.line("")
	printFindings(p, r)
}

func printFindings(p *printer, r *evidence.Report) {
	p.line("%s", view.Flat(r.Summary()))
	for _, expense := range r.Expenses() {
		p.line("%s: %s", expense.Title, expense.Words())
	}
	for _, caveat := range r.Caveats() {
		p.line("note: %s", value.Clip(view.Flat(caveat), 400))
	}
}

func printMisses(p *printer, r *evidence.Report) {
	const mostOfEach = 10
	rows, cases, leftOut := [][]string{{"OF", "CASE", "VERDICT", "RECEIPT", "WHY"}}, r.Cases(), 0
	for _, s := range r.LastScores() {
		misses := s.Misses()
		leftOut += max(0, len(misses)-mostOfEach)
		for _, miss := range misses[:min(mostOfEach, len(misses))] {
			why := whyMissed(r, cases[miss.Case], miss)
			rows = append(rows, []string{s.ID, miss.Case, string(miss.Verdict), short(miss.Receipt), value.Clip(view.Squeezed(why), 200)})
		}
	}
	if len(rows) > 1 {
		p.line("")
		p.table(rows)
	}
	if leftOut > 0 {
		p.line("and %d more, which --json and --html show", leftOut)
	}
}

func whyMissed(r *evidence.Report, c *evidence.Case, miss evidence.Result) string {
	why := r.Why(c, miss)
	if miss.Verdict != evidence.Missed {
		return why
	}
	gave := "gave " + value.Clip(r.Outputs(miss.Receipt).String(), 80)
	if why == "" {
		return gave + ", expected " + value.Clip(c.Expect.String(), 80)
	}
	return gave + "; " + why
}
