package cli_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/internal/browsertest"
)

func TestStudioLeadsFromAFigureToItsReceipt(t *testing.T) {
	t.Parallel()
	const markup = "<img src=x onerror=alert(1)>"
	var cases strings.Builder
	for i := range 130 {
		fmt.Fprintf(&cases, "c%d,%s,routine\n", i, markup)
	}
	s := startStudio(t, map[string]string{
		"many.csv":  "id,message,urgency\n" + cases.String(),
		"many.yaml": `{cases: many.csv, systems: [{id: "` + markup + `", manifest: demo/keywords.morphogen.yaml}]}`,
	})
	b := s.browse("/reports")
	b.WaitText("main", "No reports yet")
	s.morphogen("bench", "init", "demo")
	page := filepath.Join(t.TempDir(), "report.html")
	s.morphogen("bench", "demo/bench.yaml", "--html", page)
	s.morphogen("bench", "many.yaml")
	b.WaitText("main", "many.yaml")
	b.Shots("reports")

	b.ClickText("main a", "many.yaml")
	b.WaitText(".plot .label", markup)
	b.ClickText(".cases a", "Next")
	b.WaitText(".cases footer", "Cases 101 to 130 of 130")

	b.Click(".crumbs a")
	b.ClickText("main a", "demo/bench.yaml")
	const front = `[...document.querySelectorAll(".point.front text")].map(label => label.textContent).join() == "keywords,keywords-first"`
	b.WaitFor(front)
	b.WaitFor(`new Set([...document.querySelectorAll(".point circle")].map(point => point.cx.baseVal.value)).size == 4`) // though two cost the same
	b.Shots("report")
	b.ClickText("td.figure a", "9/12")
	b.WaitText(".cases:target tbody tr", "ceiling")
	b.Click(".cases:target .receipt a")
	b.WaitText("h1", "Keywords")
	b.WaitText("main", "bulging")
	b.Shots("report-receipt")

	b.Go("file://" + filepath.ToSlash(page))
	b.WaitFor(front)
	if saved := browsertest.Eval[string](b, `atob(document.querySelector(".receipt a[download]").href.split(",")[1])`); !strings.Contains(saved, `"manifests"`) {
		t.Errorf("the page's first receipt does not stand alone: %s", saved)
	}
}
