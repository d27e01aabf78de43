package viewtree

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// Text draws the tree for a terminal of a width, with no colour. Its
// {{lane.*}} holes are filled as for no chat.
func (t *Tree) Text(width int) string {
	t = t.In(Lane{})
	p := page{out: new(strings.Builder), width: max(width, 20)}
	if s := t.Surface; s != nil {
		p.line(cmp.Or(s.Title, t.Name), s.Subtitle)
		p.text(s.Body)
		p.blocks(s.Blocks)
		if s.Board != nil {
			p.board(s.Board)
		}
		p.controls("", s.Actions)
		p.part("Rail", s.Rail, nil)
		p.part("Inspector", s.Inspector, nil)
	} else {
		p.line(t.Name)
	}
	for _, x := range t.Extensions {
		p.part(fmt.Sprintf("%s (at %s)", cmp.Or(x.Title, x.ID), x.Target), x.Blocks, nil)
	}
	for _, popup := range t.Popups {
		p.part(fmt.Sprintf("%s (%s)", cmp.Or(popup.Title, popup.ID), popup.Shape), slices.Concat([]Block{{Kind: "text", Text: popup.Body}}, popup.Blocks), popup.Actions)
	}
	p.gap()
	p.app(t)
	return strings.TrimRight(p.out.String(), "\n") + "\n"
}

// oneLine puts text on one line, without the characters that could steer a terminal.
func oneLine(text string) string { return strings.Join(strings.Fields(inert(text)), " ") }

func inert(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n':
			return r
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r), r == '\u2028', r == '\u2029':
			return ' '
		}
		return r
	}, text)
}

type page struct {
	out    *strings.Builder
	width  int
	margin string
}

func (p page) indented() page { p.margin += "  "; return p }

func (p page) room() int { return max(p.width-len(p.margin), 10) }

func (p page) text(text string) {
	if text = strings.TrimRight(inert(text), " \n"); text != "" {
		for line := range strings.SplitSeq(ansi.Wrap(text, p.room(), ""), "\n") {
			p.out.WriteString(strings.TrimRight(p.margin+line, " ") + "\n")
		}
	}
}

// line writes those of the pieces that are not empty, side by side.
func (p page) line(pieces ...string) { p.text(join("  ", pieces...)) }

func join(separator string, pieces ...string) string {
	var kept []string
	for _, piece := range pieces {
		if piece = oneLine(piece); piece != "" {
			kept = append(kept, piece)
		}
	}
	return strings.Join(kept, separator)
}

func around(before, text, after string) string {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return before + text + after
}

func (p page) gap() {
	if !strings.HasSuffix(p.out.String(), "\n\n") {
		p.out.WriteString("\n")
	}
}

func (p page) part(title string, blocks []Block, actions []Control) {
	if len(blocks)+len(actions) > 0 {
		p.gap()
		p.line(title)
		p.indented().blocks(blocks)
		p.indented().controls("", actions)
	}
}

func buttons(controls []Control) (labels []string) {
	for _, c := range controls {
		labels = append(labels, "["+cmp.Or(c.Label, c.Icon)+"]")
	}
	return labels
}

func (p page) controls(title string, controls []Control) {
	if len(controls) > 0 {
		p.line(title, join(" ", buttons(controls)...))
	}
}

// app writes what the morph adds to the app around its panel.
func (p page) app(t *Tree) {
	if t.Status != nil {
		p.line("Status:", t.Status.Label)
	}
	p.controls("Toolbar:", t.Toolbar)
	p.controls("Palette:", t.Palette)
	p.controls("Welcome:", t.Welcome)
	for _, c := range t.Commands {
		p.line("/"+c.Name, c.Desc)
	}
	for _, x := range t.Reflexes {
		p.line("Shortcut:", x.Keys, x.Label)
	}
	if g := t.Pigment; g != nil {
		pieces := []string{"Pigment:", g.Accent, around("theme ", g.Theme, "")}
		for _, part := range slices.Sorted(maps.Keys(g.Decorate)) {
			pieces = append(pieces, part+":"+g.Decorate[part])
		}
		p.line(pieces...)
	}
	for _, pulse := range t.Pulses {
		p.line("Pulse " + pulse.ID + ": " + pulse.Health())
	}
}

// Health says how the pulse is: "ok 4 rows", "error: HTTP 403" or "blocked".
func (p Pulse) Health() string {
	switch {
	case p.Status != "ok":
		return p.Status + around(": ", p.Error, "")
	case p.Count == 1:
		return "ok 1 row" + around(": ", p.Error, "")
	}
	return fmt.Sprintf("ok %d rows", p.Count) + around(": ", p.Error, "")
}

func (p page) blocks(blocks []Block) {
	for i := range blocks {
		p.block(&blocks[i])
	}
}

func (p page) block(b *Block) {
	switch b.Kind {
	case "heading":
		p.gap()
		p.line(b.Text, around("(", b.Hint, ")"))
	case "divider":
		p.text(ansi.Truncate("──"+around(" ", oneLine(b.Label), " ")+strings.Repeat("─", 40), min(p.room(), 40), ""))
	case "callout":
		p.line("!", join(": ", b.Title, b.Text))
	case "progress":
		p.line(b.Label, bar(b.Value, 100), figure(math.Round(b.Value))+"%", b.Hint)
	case "countdown":
		p.line(b.Label, "until "+b.Until)
	case "levels":
		p.line(b.Label, levels(b.Values), map[bool]string{true: "playing", false: "still"}[b.Live.On()])
	case "image", "frame", "view":
		p.line("("+b.Kind+")", b.Title, b.Alt, b.Src)
	case "field":
		p.line(b.Label, "["+cmp.Or(b.Input, around("", b.Placeholder, "…"), "…")+"]", around("[", b.Button, "]"))
	case "select":
		p.line(b.Label, around("(", b.Input, ")"), join(" ", buttons(b.Controls)...))
	case "checkbox", "toggle":
		p.line(box(b.On)+" "+b.Label, b.Hint)
	case "slider":
		p.line(b.Label, bar(b.Value-b.Min, b.Max-b.Min), figure(b.Value)+b.Unit, b.Hint)
	case "timer":
		p.line(b.Label, b.Timer.text(b.Done))
	case "table":
		p.table(slices.Concat([][]string{b.Head}, b.Table))
	default:
		p.line(b.Label)
		p.text(b.Text)
		p.controls("", b.Controls)
		p.items(b)
		p.contents(b)
	}
}

func (p page) items(b *Block) {
	var table [][]string
	var inline []string
	top := b.Max
	for _, item := range b.Items {
		top = max(top, item.Number)
	}
	for _, item := range b.Items {
		switch b.Kind {
		case "badges", "avatars":
			inline = append(inline, "("+item.Label+")")
		case "steps":
			inline = append(inline, cmp.Or(map[string]string{"done": "✓", "active": "●", "error": "✗"}[item.State], "○")+" "+item.Label)
		case "chart":
			table = append(table, []string{item.Label, bar(item.Number, top), figure(item.Number)})
		default:
			table = append(table, []string{item.Label, cmp.Or(item.Value, item.Image), join(" ", item.Hint, item.Tag)})
		}
	}
	p.line(inline...)
	p.table(table)
}

// contents writes the rows, notes and blocks inside a block.
func (p page) contents(b *Block) {
	p.blocks(b.Blocks)
	p.rows(b.Rows, nil)
	for _, note := range b.Notes {
		p.line(box(note.Done) + " " + note.Text)
	}
	if len(b.Rows)+len(b.Notes)+len(b.Items) == 0 {
		p.line(b.Empty)
	}
	if b.Board != nil {
		p.board(b.Board)
	}
	for _, section := range b.Sections {
		if p.line(around("▸ ", section.Label, ""), section.Hint); section.Label != "" {
			p.indented().blocks(section.Blocks)
		} else {
			p.blocks(section.Blocks)
		}
	}
}

func (p page) board(b *Board) {
	for _, column := range b.Columns {
		p.gap()
		if column.Label != "" {
			p.line(fmt.Sprintf("%s (%d)", column.Label, len(column.Rows)))
		}
		p.indented().rows(column.Rows, b.Lanes)
	}
	p.gap()
	for _, group := range slices.Sorted(maps.Keys(b.Unplaced)) {
		p.line(fmt.Sprintf("No column for %q (%d)", group, b.Unplaced[group]))
	}
}

func (p page) rows(rows []Row, lanes []BoardLane) {
	for _, row := range rows {
		mark, lane, progress := "•", "", ""
		if row.Selected {
			mark = "▸"
		} else if row.Pinned {
			mark = "★"
		}
		if i := slices.IndexFunc(lanes, func(l BoardLane) bool { return l.ID == row.Lane }); i >= 0 {
			lane = around("in ", lanes[i].Label, "")
		}
		if row.Progress != nil {
			progress = figure(math.Round(*row.Progress)) + "%"
		}
		p.line(mark+" "+row.Text, around("(", row.Badge, ")"), row.Tag, lane, progress, join(" ", buttons(row.Actions)...))
		p.indented().text(ansi.Truncate(oneLine(row.Detail), p.indented().room(), "…"))
	}
}

func (p page) table(rows [][]string) {
	widths := map[int]int{}
	for _, row := range rows {
		for i, entry := range row {
			widths[i] = max(widths[i], min(ansi.StringWidth(oneLine(entry)), p.room()/2))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, entry := range row {
			if entry = oneLine(entry); widths[i] > 0 {
				line.WriteString(entry + strings.Repeat(" ", max(widths[i]-ansi.StringWidth(entry), 0)+2))
			}
		}
		p.text(line.String())
	}
}

func (t *Timer) text(done string) string {
	switch {
	case t == nil:
		return ""
	case t.EndsAt != 0:
		return "runs until " + time.UnixMilli(t.EndsAt).Format(time.TimeOnly)
	case t.LeftMs == 0:
		return cmp.Or(done, "done")
	}
	seconds := (t.LeftMs + 999) / 1000
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}

func box(on bool) string {
	if on {
		return "[x]"
	}
	return "[ ]"
}

func figure(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }

// steps returns how many of some steps a part of a whole fills.
func steps(part, whole float64, of int) int {
	if share := part / whole; share > 0 {
		return int(math.Round(min(share, 1) * float64(of)))
	}
	return 0
}

func bar(part, whole float64) string {
	const length = 16
	filled := steps(part, whole, length)
	return strings.Repeat("█", filled) + strings.Repeat("░", length-filled)
}

func levels(values []float64) string {
	heights := []rune("▁▂▃▄▅▆▇█")
	strip := make([]rune, len(values))
	for i, v := range values {
		strip[i] = heights[steps(v, 100, len(heights)-1)]
	}
	return string(strip)
}
