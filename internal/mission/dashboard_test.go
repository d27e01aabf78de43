package mission

import (
	"flag"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/morphogen-go/morphogen/internal/board"
	"github.com/morphogen-go/morphogen/internal/paper"
	"github.com/morphogen-go/morphogen/internal/terminal"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/pipeline"
	"github.com/morphogen-go/morphogen/organism"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// busy is a moment of a made-up run. Each ¤ in its texts becomes extra.
func busy(t *testing.T, extra string) *control {
	text, err := os.ReadFile("testdata/state.json")
	if err != nil {
		t.Fatal(err)
	}
	quoted, _ := json.Marshal(extra)
	s := new(board.State)
	if err := json.Unmarshal([]byte(strings.ReplaceAll(string(text), "¤", string(quoted[1:len(quoted)-1]))), s); err != nil {
		t.Fatal(err)
	}
	s.Spent = view.Spend{Calls: 31, TokensIn: 412_000, TokensOut: 9_000, Cost: organism.Dollars(1.37)}
	s.Phases[1].Spent = view.Spend{Calls: 4, Cost: organism.Dollars(0.21)}
	return &control{page: dashboardPage, moment: moment{
		State: s, elapsed: 187 * time.Second,
		calls: []terminal.Call{
			{Path: "a", Tool: "workspace.edit api/export.go", Busy: 41 * time.Second},
			{Path: "b", Said: "The header row is still missing when the list is empty", Busy: 70 * time.Second, Silent: 25 * time.Second},
		},
		news: []bulletin{{board.News{Text: "WORK", IsPhase: true}, time.Minute}, {board.News{Text: "DB-01 is done and merged: 1 file, +40 -2", Tone: paper.Good}, 2 * time.Minute}},
	}}
}

func TestDashboard(t *testing.T) {
	var got []string
	c := busy(t, "")
	for _, size := range [][2]int{{80, 24}, {160, 24}, {44, 14}} {
		c.width, c.height = size[0], size[1]
		got = append(append(got, c.lines()...), "")
	}
	for _, phase := range []pipeline.Phase{pipeline.SparkPhase, pipeline.PlanPhase, pipeline.ReviewPhase, pipeline.ShipPhase} {
		c.Phase = phase
		p := painter{moment: c.moment}
		got = append(append(got, p.column(78, 20, nil, p.operator(78))...), "")
	}
	for _, room := range []struct {
		status        board.Status
		width, height int
	}{{board.Running, 78, 12}, {board.Running, 158, 12}, {board.Running, 78, 18}, {board.Running, 38, 2}, {board.Paused, 78, 12}} {
		w := Widget{moment: busy(t, "").moment, width: room.width, height: room.height}
		w.moment.Status, w.moment.Phases[2].Status = room.status, room.status
		f := w.frame()
		got = append(append(got, f.Lines...), "> "+view.Joined(f.Summary, f.Next.Command), "")
	}
	for i := range got {
		got[i] = strings.TrimRight(got[i], " ")
	}
	const file = "testdata/dashboard.txt"
	if *update {
		if err := os.WriteFile(file, []byte(strings.Join(got, "\n")), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(file)
	if diff := cmp.Diff(strings.Split(string(want), "\n"), got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestEveryPageFitsItsWindowAndIsInert(t *testing.T) {
	c := busy(t, "\x1b[2J\x1b]0;x\a\r\n\t\u202e"+strings.Repeat("宽", 40))
	for _, c.Phase = range pipeline.Phases {
		for _, c.page = range []page{dashboardPage, specPage, recoveryPage} {
			for _, size := range [][2]int{{0, 0}, {40, 12}, {81, 25}, {112, 13}, {250, 200}} {
				c.width, c.height = size[0], size[1]
				lines := c.lines()
				for _, line := range lines {
					if ansi.StringWidth(line) > c.width || len(lines) > max(1, c.height) || view.Flat(line) != line {
						t.Fatalf("%s in %s at %v: one of %d lines is %q", c.page, c.Phase, size, len(lines), line)
					}
				}
			}
		}
		for _, size := range [][2]int{{1, 1}, {3, 4}, {30, 7}, {78, 12}, {110, 10}, {250, 200}} {
			f := (&Widget{moment: c.moment, width: size[0], height: size[1]}).frame()
			for _, line := range f.Lines {
				if ansi.StringWidth(line) > size[0] || len(f.Lines) > size[1] || view.Flat(line+f.Summary) != line+f.Summary {
					t.Fatalf("the widget in %s at %v: one of %d lines is %q", c.Phase, size, len(f.Lines), line)
				}
			}
		}
		for _, line := range Status(c.State, terminal.Palette{}, 80) {
			if view.Flat(line) != line {
				t.Fatalf("the status in %s has the line %q", c.Phase, line)
			}
		}
	}
}
