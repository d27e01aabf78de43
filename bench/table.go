package main

import (
	"fmt"
	"io"
	"math"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
)

// printTable prints results as a Markdown table whose columns line up.
func printTable(w io.Writer, results []result) error {
	table := tabwriter.NewWriter(w, 0, 0, 1, ' ', 0)
	line := func(cells ...string) { fmt.Fprintf(table, "| %s\t|\n", strings.Join(cells, "\t| ")) }
	line("Row", "Size", "Unit", "Ours", "Peer", "Ratio", "Floor", "Goal", "Others")
	line("---", "---", "---", "---", "---", "---", "---", "---", "---")
	for _, r := range results {
		others := make([]string, len(r.Others))
		for i, other := range r.Others {
			others[i] = other.String()
		}
		ours := number(r.Ours) + memory(r.OursMiB)
		peer := figure{Name: r.PeerName, Value: r.Peer, MiB: r.PeerMiB}
		line(r.Row, humanize.Comma(int64(r.Size)), r.Unit, ours, peer.String(), number(r.Ratio)+"×",
			r.Floor.describe(r.MaxMiB), r.Goal.describe(0), strings.Join(others, "; "))
	}
	return table.Flush()
}

func (f figure) String() string { return f.Name + " " + number(f.Value) + memory(f.MiB) }

func (t *target) describe(maxMiB float64) string {
	if t == nil {
		return ""
	}
	text := fmt.Sprintf("%.3g×", t.Ratio)
	if maxMiB > 0 {
		text += fmt.Sprintf(", under %.0f MiB", maxMiB)
	}
	if t.Met {
		return text + " met"
	}
	return text + " missed"
}

// number keeps three digits, or all of those before the point.
func number(x float64) string {
	if x >= 100 {
		return humanize.Comma(int64(math.Round(x)))
	}
	return strings.TrimSuffix(fmt.Sprintf("%#.3g", x), ".")
}

func memory(mib float64) string {
	if mib == 0 {
		return ""
	}
	return fmt.Sprintf(" (%.0f MiB)", mib)
}
