// Package terminal draws runs on a terminal while they go on, and logs them in
// plain lines where there is none.
package terminal

import (
	"os"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
)

// A Style is a text attribute or one of the terminal's own colours, which suit
// whatever background its user chose.
type Style string

// The styles. No state is told by colour alone.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Faint  Style = "2"
	Invert Style = "7"
	Bad    Style = "31"
	Good   Style = "32"
	Wary   Style = "33"
	Busy   Style = "36"
)

// A Palette applies styles. The zero Palette applies none.
type Palette struct{ attributes, colours bool }

// UsersPalette has no colours if NO_COLOR is set.
func UsersPalette() Palette { return Palette{attributes: true, colours: os.Getenv("NO_COLOR") == ""} }

// Paint styles a text, which must be inert already.
func (p Palette) Paint(style Style, text string) string {
	isColour := len(style) > 1
	if style == Plain || text == "" || !p.attributes || isColour && !p.colours {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + ansi.ResetStyle
}

// Bar draws a fraction. It is full only when all is done, and empty only when nothing is.
func (p Palette) Bar(style Style, done, all, width int) string {
	filled := 0
	if done >= all && all > 0 {
		filled = width
	} else if done > 0 {
		filled = max(1, done*width/all)
	}
	return p.Paint(style, strings.Repeat("━", filled)) + p.Paint(Faint, strings.Repeat("─", width-filled))
}

// Spinner returns the frame for a moment.
func Spinner(elapsed time.Duration) string {
	frames := [...]string{"⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"}
	return frames[int(max(0, elapsed)/Tick)%len(frames)]
}

// Tick is how often a picture is drawn again.
const Tick = 100 * time.Millisecond

// Fit cuts or pads a line to a width in columns.
func Fit(line string, width int) string {
	line = ansi.Truncate(line, max(0, width), "…")
	return line + strings.Repeat(" ", max(0, width-ansi.StringWidth(line)))
}

// Spread puts one text at each end of a line. The left one gives way.
func Spread(left, right string, width int) string {
	if right == "" {
		return Fit(left, width)
	}
	return Fit(Fit(left, width-ansi.StringWidth(right)-2)+"  "+right, width)
}

// Tail keeps as much of the end of a line as fits.
func Tail(line string, width int) string {
	if width < 2 {
		return ""
	}
	for over := ansi.StringWidth(line) - width; over > 0; over++ {
		// A wide character that straddles the cut is kept, so one try may not do.
		if tail := ansi.TruncateLeft(line, over+1, "…"); ansi.StringWidth(tail) <= width {
			return tail
		}
	}
	return line
}
