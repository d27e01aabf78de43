package main

import (
	"strings"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen/bench/harness"
)

func took(name string, ms time.Duration) harness.Score {
	return harness.Score{Name: name, Cost: harness.Cost{Elapsed: ms * time.Millisecond}}
}

func TestTheBestPeerSetsTheBarInAnyUnit(t *testing.T) {
	peers, beside := []harness.Score{took("slow", 1000), took("fast", 500)}, []harness.Score{took("aside", 1)}
	for _, u := range []unit{milliseconds, microsecondsEach("cell", 10), perSecond("runs", 1)} {
		got := row{unit: u}.judge(took("ours", 125), peers, beside)
		if got.PeerName != "fast" || got.Ratio != 4 || len(got.Others) != 2 {
			t.Errorf("in %s: %+v", u.name, got)
		}
	}
}

func TestFloors(t *testing.T) {
	ours := took("ours", 100)
	ours.PeakRSS = 60 << 20
	for name, c := range map[string]struct {
		row    row
		peer   time.Duration
		missed bool
	}{
		"on the floor":      {row{floor: 2}, 200, false},
		"below it":          {row{floor: 2}, 199, true},
		"short of the goal": {row{floor: 2, goal: 4}, 300, false},
		"no floor":          {row{}, 1, false},
		"within 3%":         {row{floor: within(1.03)}, 98, false},
		"not within 3%":     {row{floor: within(1.03)}, 97, true},
		"fast and small":    {row{floor: 2, maxMiB: 70}, 900, false},
		"fast but large":    {row{floor: 2, maxMiB: 50}, 900, true},
	} {
		c.row.unit = milliseconds
		if got := c.row.judge(ours, []harness.Score{took("peer", c.peer)}, nil); got.missesFloor() != c.missed {
			t.Errorf("%s: ratio %v, floor %+v", name, got.Ratio, got.Floor)
		}
	}
}

func TestTable(t *testing.T) {
	r := row{name: "X1", size: 1000, unit: milliseconds, floor: 2, goal: 200}
	var got strings.Builder
	if err := printTable(&got, []result{r.judge(took("ours", 8), []harness.Score{took("B", 1500), took("A", 20)}, nil)}); err != nil {
		t.Fatal(err)
	}
	want := `| Row | Size  | Unit | Ours | Peer   | Ratio | Floor  | Goal        | Others  |
| --- | ---   | ---  | ---  | ---    | ---   | ---    | ---         | ---     |
| X1  | 1,000 | ms   | 8.00 | A 20.0 | 2.50× | 2× met | 200× missed | B 1,500 |
`
	if got.String() != want {
		t.Errorf("got\n%s\nwant\n%s", &got, want)
	}
}
