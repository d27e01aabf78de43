package mission

import "github.com/morphogen-go/morphogen/internal/view"

// A scroll is a window's place in a document.
type scroll struct {
	top, height, length int
	sawEnd              bool
}

// move reports whether a key is one that scrolls.
func (s *scroll) move(key string) bool {
	switch page := max(1, s.height-1); key {
	case "down", "j":
		s.top++
	case "up", "k":
		s.top--
	case "space", "pgdown":
		s.top += page
	case "b", "pgup":
		s.top -= page
	case "g", "home":
		s.top = 0
	case "G", "end":
		s.top = s.length
	default:
		return false
	}
	return true
}

// window returns the lines to show, and words for where they are.
func (s *scroll) window(lines []string, height int) (shown []string, position string) {
	s.height, s.length = height, len(lines)
	s.top = max(0, min(s.top, len(lines)-height))
	end := min(len(lines), s.top+height)
	if end < len(lines) {
		return lines[s.top:end], "↓ " + view.Count(len(lines)-end, "more line")
	}
	s.sawEnd = true
	return lines[s.top:end], "the end"
}
