package cli_test

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen/internal/browsertest"
	"github.com/morphogen-go/morphogen/store"
)

// crowdedStudio has one real run, and older copies of its row to make up a number.
func crowdedStudio(b testing.TB, runs int) (*studio, *sql.DB) {
	s := newStudioProject(b, map[string]string{"greet.morphogen.yaml": greeting})
	s.runExample("triage")
	db, err := sql.Open("sqlite", filepath.Join(s.dir, ".morphogen", store.FileName)+"?_busy_timeout=60000")
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { db.Close() })
	_, err = db.ExecContext(b.Context(), `
		WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < ?1 - 1)
		INSERT INTO runs (id, digest, manifest, title, outcome, started_ns, elapsed_ns, steps, agent_calls, units, tokens, cost)
		SELECT printf('r%011d', n), digest, manifest, title, outcome, started_ns - (?1 - n) * 1000000000, elapsed_ns, steps, agent_calls, units, tokens, cost
		FROM runs, copies`, runs)
	if err != nil {
		b.Fatal(err)
	}
	s.serve()
	return s, db
}

// From the browser's request to the loaded page.
func BenchmarkStudioOpens100000Runs(b *testing.B) {
	s, _ := crowdedStudio(b, 100_000)
	browser := s.browse("/runs")
	for _, c := range []struct{ name, query, shows string }{
		{"newest", "", "r00000099999"},
		{"oldest", "before=r00000000051", "r00000000001"},
		{"search", "q=r00000000001", "r00000000001"}, // these two read every row
		{"filter", "outcome=failed", "No runs match"},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				browser.Go(s.origin + "/runs?" + c.query)
			}
			browser.WaitText("main", c.shows)
		})
	}
}

// From the start of another process's write until the open page has it.
func BenchmarkStudioShowsAChange(b *testing.B) {
	s, db := crowdedStudio(b, 100_000)
	browser := s.browse("/runs")
	changes := 0
	measure := func(page string, change func(text string)) func(*testing.B) {
		return func(b *testing.B) {
			browser.Go(s.origin + page)
			var slowest time.Duration
			for b.Loop() {
				b.StopTimer()
				changes++
				time.Sleep(100*time.Millisecond + time.Duration(changes*7%50)*time.Millisecond) // to meet each phase of the polling
				b.StartTimer()
				text, start := fmt.Sprintf("Change %d.", changes), time.Now()
				change(text)
				browsertest.Eval[bool](browser, fmt.Sprintf(`new Promise(done => {
					const look = () => document.body.textContent.includes(%q) && done(true);
					look() || document.addEventListener("studio:updated", look);
				})`, text))
				slowest = max(slowest, time.Since(start))
			}
			b.ReportMetric(float64(slowest.Milliseconds()), "ms-slowest")
		}
	}
	b.Run("store", measure("/runs", func(text string) {
		if _, err := db.ExecContext(b.Context(), `UPDATE runs SET title = ? WHERE id = 'r00000099999'`, text); err != nil {
			b.Fatal(err)
		}
	}))
	b.Run("file", measure("/organisms/greet.morphogen.yaml", func(text string) {
		s.write("greet.morphogen.yaml", strings.Replace(greeting, "Greet", text, 1))
	}))
}
