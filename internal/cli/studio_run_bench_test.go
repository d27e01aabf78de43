package cli_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

const largeRun = 10_000

// cellsFedBy returns a manifest in which each cell takes the outputs of some earlier ones.
func cellsFedBy(kind string, producers func(i int) []int) string {
	var manifest strings.Builder
	manifest.WriteString("budgets: {maxSteps: 100000, maxAgentCalls: 100000, maxWork: 1000000000}\ncells:\n")
	for i := range largeRun {
		with := "n: {value: 1}"
		for port, producer := range producers(i) {
			if producer >= 0 && producer < i {
				with += fmt.Sprintf(", p%d: c%d.out", port, producer)
			}
		}
		fmt.Fprintf(&manifest, "  - {id: c%d, %s, with: {%s}}\n", i, kind, with)
	}
	return manifest.String()
}

// BenchmarkOpenALargeRun times Chromium from the address until the graph is
// drawn. Each run is new to the studio, which has to read, verify and lay it out.
func BenchmarkOpenALargeRun(b *testing.B) {
	const pure, model = "kind: expr, expr: n", "kind: agent, prompt: Count., output: text"
	random := rand.New(rand.NewPCG(1, 1))
	layered := func(i int) []int {
		above := (i/100 - 1) * 100
		return []int{above + random.IntN(100), above + random.IntN(100)}
	}
	for _, shape := range []struct{ name, manifest string }{
		{"chain", cellsFedBy(pure, func(i int) []int { return []int{i - 1} })},
		{"fan", cellsFedBy(pure, func(int) []int { return []int{0} })},
		{"layered", cellsFedBy(pure, layered)},
		{"each", eachOf(largeRun / 2)},
		{"layered agents", cellsFedBy(model, layered)},
	} {
		b.Run(shape.name, func(b *testing.B) {
			var answers strings.Builder
			for i := range strings.Count(shape.manifest, model) {
				fmt.Fprintf(&answers, "c%d: one\n", i)
			}
			s := startStudio(b, map[string]string{"large.yaml": shape.manifest, "answers.yaml": answers.String()})
			run := []string{"run", "large.yaml"}
			if answers.Len() > 0 {
				run = append(run, "--responses", "answers.yaml")
			}
			browser := s.browse("/runs")
			for b.Loop() {
				b.StopTimer()
				s.morphogen(run...)
				page := s.origin + "/runs/" + s.lastRun()
				b.StartTimer()
				browser.Go(page)
				browser.WaitFor(exists(".canvas .box.committed"))
			}
			browser.Shots("large-" + strings.ReplaceAll(shape.name, " ", "-"))
		})
	}
}
