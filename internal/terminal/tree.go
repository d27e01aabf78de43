package terminal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
)

// Tree draws the run within a window. Cells at work and those that wait for a
// person come first; their neighbours get what room is left.
func (p *Progress) Tree(palette Palette, width, height int) []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	chosen := selection{room: height - 1, rows: map[*task][]position{}, has: map[position]bool{}}
	for _, t := range slices.Concat(first(&p.calling, height), first(&p.waiting, height)) {
		chosen.addWithAncestors(t)
	}
	chosen.fill(p.root)

	drawing := drawing{Palette: palette, now: time.Now(), rows: chosen.rows}
	drawing.spinner = Spinner(drawing.now.Sub(p.started))
	drawing.branch(nil, "")
	heading := palette.Paint(Bold, view.Flat(cmp.Or(p.title, "run"))) + "  " + p.tally()
	totals := view.Joined(cost(&p.spent), view.Elapsed(drawing.now.Sub(p.started)))
	return append([]string{Spread(heading, totals, width)}, drawing.lines(width)...)
}

// tally counts all the cells, shown or not.
func (p *Progress) tally() string {
	parts := []string{view.Count(p.done, "cell") + " done"}
	if n := p.calling.Len(); n > 0 {
		parts = append(parts, fmt.Sprintf("%d at work", n))
	}
	if n := p.waiting.Len(); n > 0 {
		parts = append(parts, fmt.Sprintf("%d waiting", n))
	}
	return view.Joined(append(parts, p.spent.Tokens())...)
}

type position struct {
	frame *frame
	rank  int
}

// A selection is the cells that get a row.
type selection struct {
	room int
	rows map[*task][]position // by the task that holds them; nil for the root
	has  map[position]bool
}

func (s *selection) add(at position) {
	if !s.has[at] && s.room > 0 {
		s.has[at], s.rows[at.frame.parent] = true, append(s.rows[at.frame.parent], at)
		s.room--
	}
}

// addWithAncestors adds all of them or none, unless there would be nothing to see.
func (s *selection) addWithAncestors(t *task) {
	var missing []position
	for ; t != nil && !s.has[position{t.frame, t.rank}]; t = t.frame.parent {
		missing = append(missing, position{t.frame, t.rank})
	}
	if len(missing) <= s.room || len(s.has) == 0 {
		for _, at := range slices.Backward(missing) {
			s.add(at)
		}
	}
}

// fill adds the cells around those that are chosen, outer frames first. An item
// shows only its cells at work, since items come and go too fast to read.
func (s *selection) fill(root *frame) {
	for frames := []*frame{root}; len(frames) > 0 && s.room > 0; frames = frames[1:] {
		f := frames[0]
		focus := min(f.settled, len(f.cells)-1)
		if chosen := s.rows[f.parent]; len(chosen) > 0 {
			focus = slices.MinFunc(chosen, func(a, b position) int { return a.rank - b.rank }).rank
		}
		reach := s.room
		if len(f.cells) > s.room+len(s.rows[f.parent]) {
			reach = 3 // a part of a long list says little, so leave the room to inner frames
		}
		for distance := range reach + len(s.rows[f.parent]) {
			for _, rank := range []int{focus - distance, focus + distance} {
				if rank >= 0 && rank < len(f.cells) && !isSource(&f.organism.Cells[rank]) {
					s.add(position{f, rank})
				}
			}
		}
		for _, at := range s.rows[f.parent] {
			if t := at.frame.cells[at.rank].task; t != nil && t.latest != nil && t.cell().Kind != organism.KindEach {
				frames = append(frames, t.latest)
			}
		}
	}
}

func isSource(c *organism.Cell) bool {
	return c.Kind == organism.KindInput || c.Kind == organism.KindConst
}

type drawing struct {
	Palette
	now     time.Time
	spinner string
	rows    map[*task][]position
	drawn   []row
}

type row struct{ name, detail, said, cost, time string }

func (d *drawing) branch(of *task, margin string) {
	rows := d.rows[of]
	slices.SortFunc(rows, func(a, b position) int {
		return cmp.Or(len(a.frame.step)-len(b.frame.step), strings.Compare(a.frame.step, b.frame.step), a.rank-b.rank)
	})
	for i, at := range rows {
		fork, stem := "├ ", "│ "
		if i == len(rows)-1 {
			fork, stem = "└ ", "  "
		}
		d.drawn = append(d.drawn, d.row(at, d.Paint(Faint, margin+fork)))
		if t := at.frame.cells[at.rank].task; t != nil {
			d.branch(t, margin+stem)
		}
	}
}

func (d *drawing) row(at position, margin string) (r row) {
	c, name := at.frame.cells[at.rank], at.frame.organism.Cells[at.rank].ID
	if parent := at.frame.parent; parent != nil && parent.cell().Kind == organism.KindEach {
		name = at.frame.step + "/" + name
	}
	mark, state := d.mark(c)
	if c.status == "" || c.status == receipt.StatusSkipped {
		name = d.Paint(Faint, name)
	}
	r.name, r.detail = margin+mark+" "+name, state
	t := c.task
	if t == nil {
		return r
	}
	if r.cost = cost(&t.spent); !t.began.IsZero() {
		r.time = view.Elapsed(cmp.Or(t.ended, d.now).Sub(t.began))
	}
	switch {
	case t.failure != nil:
		r.detail = d.Paint(Bad, view.Squeezed(t.failure.Error()))
	case t.queue != nil && state == "":
		call := t.asCall(d.now)
		if r.detail = call.Tool; call.Tool == "" {
			r.said = call.Said
		}
		if call.Turn > 0 {
			r.detail = view.Joined(fmt.Sprintf("turn %d", call.Turn+1), r.detail)
		}
	case t.frames > 0 && state == "":
		r.detail = d.inside(t)
	}
	return r
}

// mark returns a cell's sign, and a word for any state that the sign may not tell.
func (d *drawing) mark(c cell) (mark, state string) {
	switch t := c.task; {
	case c.status == "":
		return d.Paint(Faint, "○"), ""
	case c.status == receipt.StatusCommitted:
		return d.Paint(Good, "✓"), ""
	case c.status == receipt.StatusFailed:
		return d.Paint(Bad, "✗"), d.Paint(Bad, "failed")
	case c.status != view.StatusRunning:
		return d.Paint(Faint, "–"), d.Paint(Faint, string(c.status))
	case t != nil && t.waits:
		return d.Paint(Wary, "◆"), d.Paint(Wary, "waits for a person")
	case t != nil && t.began.IsZero():
		return d.Paint(Faint, "○"), d.Paint(Faint, "queued")
	}
	return d.Paint(Busy, d.spinner), ""
}

// inside says how far a task has come with the cells that it holds.
func (d *drawing) inside(t *task) string {
	const barWidth = 12
	switch kind, going := t.cell().Kind, t.ended.IsZero(); {
	case kind == organism.KindEach:
		text := view.Count(t.items, "item")
		if going {
			text = fmt.Sprintf("%s %d/%s", d.Bar(Busy, t.over, t.items, barWidth), t.over, text)
		}
		if t.failed > 0 {
			text += ", " + d.Paint(Bad, fmt.Sprintf("%d failed", t.failed))
		}
		return text
	case !going && kind == organism.KindRepeat:
		return view.Count(t.frames, "round")
	case !going:
		return ""
	case kind == organism.KindRepeat:
		return fmt.Sprintf("round %d of at most %d", t.frames, t.cell().Child.MaxRounds)
	}
	return fmt.Sprintf("%d/%s", t.latest.settled, view.Count(len(t.latest.cells), "cell"))
}

// lines sets the rows in columns.
func (d *drawing) lines(width int) (lines []string) {
	var names, costs int
	for _, r := range d.drawn {
		names, costs = max(names, ansi.StringWidth(r.name)), max(costs, ansi.StringWidth(r.cost))
	}
	for _, r := range d.drawn {
		left, right := Fit(r.name, min(names, width/2))+"  "+r.detail, fmt.Sprintf("%*s %6s", costs, r.cost, r.time)
		if r.said != "" {
			if r.detail != "" {
				left += " · "
			}
			left += d.Paint(Faint, Tail(r.said, width-ansi.StringWidth(left+right)-2))
		}
		if r.cost+r.time == "" {
			right = ""
		}
		lines = append(lines, strings.TrimRight(Spread(left, d.Paint(Faint, right), width), " "))
	}
	return lines
}
