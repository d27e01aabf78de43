package mission

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
	"github.com/go-json-experiment/json"

	"github.com/morphogen-go/morphogen/internal/board"
	"github.com/morphogen-go/morphogen/internal/terminal"
	"github.com/morphogen-go/morphogen/internal/view"
)

// A Widget draws the dashboard for a host: a program that has the terminal, and
// lends it a few rows. The host writes "COLUMNS ROWS" on a line whenever that room
// changes, and reads a frame of JSON on a line whenever the picture does.
type Widget struct {
	palette terminal.Palette

	mu            sync.Mutex
	out           io.Writer
	width, height int
	tallest       int // of the pictures at this size
	moment        moment
	sent          []byte
}

// A frame's texts are all inert, and only its lines have styles.
type frame struct {
	Status  board.Status `json:"status"`
	Lines   []string     `json:"lines"`
	Summary string       `json:"summary"`
	Next    board.Step   `json:"next,omitzero"`
}

// OpenWidget calls gone once the host has closed its end.
func OpenWidget(sizes io.Reader, frames io.Writer, gone func(error)) *Widget {
	w := &Widget{palette: terminal.UsersPalette(), out: frames}
	go func() { gone(w.followSizes(sizes)) }()
	return w
}

func (w *Widget) followSizes(sizes io.Reader) error {
	const most = 10_000
	lines := bufio.NewScanner(sizes)
	for lines.Scan() {
		var width, height int
		if _, err := fmt.Sscanln(lines.Text(), &width, &height); err != nil || min(width, height) < 1 || max(width, height) > most {
			return fmt.Errorf(`--widget reads its size from standard input, as a line like "80 12", and not %.40q`, lines.Text())
		}
		w.change(func() { w.width, w.height, w.tallest = width, height, 0 })
	}
	return lines.Err()
}

// Show draws a run that this process is not driving.
func (w *Widget) Show(s *board.State) { w.change(func() { w.moment = moment{State: s} }) }

// Follow draws a live run until stop is called.
func (w *Widget) Follow(watch *Watch) (stop func()) {
	return terminal.Every(2*terminal.Tick, func() {
		if now := watch.now(); watch.isLive.Load() { // before that, the picture would go back in time
			w.change(func() { w.moment = now })
		}
	})
}

func (w *Widget) change(apply func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if apply(); w.moment.State == nil || w.width == 0 {
		return
	}
	text, _ := json.Marshal(w.frame()) // inert text is valid
	if text = append(text, '\n'); !bytes.Equal(text, w.sent) {
		w.sent = text
		_, _ = w.out.Write(text) // a host that has gone closes its other end too
	}
}

func (w *Widget) frame() frame {
	p := painter{Palette: w.palette, moment: w.moment, isTight: true}
	body := p.inset(w.width, w.height-2)
	if p.Status == board.Running { // so that what is below does not jump as agents come and go
		w.tallest = max(w.tallest, len(body))
		body = append(body, make([]string, w.tallest-len(body))...)
	}
	lines := slices.Concat([]string{p.banner(w.width)}, body, []string{p.standing()})
	lines = lines[:min(len(lines), w.height)]
	for i, line := range lines {
		lines[i] = strings.TrimRight(terminal.Fit(line, w.width), " ")
	}
	next := p.Next()
	next.Command = view.Flat(next.Command)
	return frame{p.Status, lines, p.summary(), next}
}

// inset is the dashboard in little room: the phases give up their bars before the
// agents and the operator's panel give up their place.
func (p painter) inset(width, height int) []string {
	const besideBars, belowBars = 8, 14
	switch {
	case height < 2 || p.Status != board.Running && p.Status != board.Waiting:
		return []string{p.strip(width)}
	case height >= belowBars || height >= besideBars && width >= twoColumns:
		return p.dashboard(width, height)
	}
	return p.column(width, height, []string{p.strip(width)}, p.agents(width), p.operator(width), p.changes(width), p.activity(height))
}

// strip has all of the phases on one row. If it must, it names only the current one.
func (p painter) strip(width int) string {
	var named, marked []string
	for _, phase := range p.Phases {
		mark, style := p.mark(phase)
		text := mark + " " + board.Capital(phase.Name)
		if phase.Name == p.Phase {
			text += " " + p.Paint(style, "("+p.Detail(phase)+")")
			mark = text
		}
		named, marked = append(named, text), append(marked, mark)
	}
	if row := strings.Join(named, "  "); ansi.StringWidth(row) <= width {
		return row
	}
	return strings.Join(marked, " ")
}

// standing says what a run at work will do next, or else why it is not at work.
func (p painter) standing() string {
	if p.Status == board.Running {
		return p.Paint(terminal.Faint, p.hint())
	}
	verdict := p.Verdict()
	return p.Paint(verdict.Tone.Style(), view.Squeezed(verdict.Title+" "+verdict.Text))
}

// summary fits in a status line.
func (m moment) summary() string {
	where := string(m.Status)
	if i := slices.IndexFunc(m.Phases, func(p board.Phase) bool { return p.Name == m.Phase }); i >= 0 {
		where = string(m.Phase) + " " + m.Detail(m.Phases[i])
	}
	return view.Joined(where, m.Cost())
}
