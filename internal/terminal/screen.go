package terminal

import (
	"cmp"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

// IsScreen reports whether a file is a terminal that can be drawn on.
func IsScreen(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// A Screen keeps the tree of a run up to date below whatever is on a terminal.
//
// It leaves the keyboard alone, so Ctrl-C stays a signal and typeahead stays the
// shell's. The cursor rests on an empty line above the tree: a message, an echo
// or a resize then leaves nothing behind that the next picture does not erase.
type Screen struct {
	out      *os.File
	progress *Progress
	stop     func()

	mu     sync.Mutex
	paused int // by those who are using the terminal
	drawn  bool
}

// Show starts to draw. A run that ends within a [Tick] shows nothing.
func Show(out *os.File, progress *Progress) *Screen {
	s := &Screen{out: out, progress: progress}
	s.stop = Every(Tick, s.draw)
	return s
}

// Close erases the tree for good. It may be called again.
func (s *Screen) Close() {
	s.stop()
	s.Pause()
}

// Pause erases the tree until the function that it returns is called.
func (s *Screen) Pause() (resume func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.paused++; s.drawn && !inBackground(s.out) {
		s.drawn = false
		_, _ = s.out.WriteString("\r" + ansi.EraseScreenBelow)
	}
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.paused--
	}
}

func (s *Screen) draw() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.paused > 0 || inBackground(s.out) {
		return
	}
	const widest, tallest = 140, 30 // so that a row can be followed across, and the shell stays in sight
	width, height, _ := term.GetSize(int(s.out.Fd()))
	lines := s.progress.Tree(UsersPalette(), min(widest, cmp.Or(width, 80)-1), min(tallest, cmp.Or(height, 24)-2))
	// Erasing each line only after it is written keeps the picture from flickering.
	const next = ansi.EraseLineRight + "\r\n"
	s.drawn = true
	_, _ = s.out.WriteString(ansi.ResetModeAutoWrap + "\r" + next + strings.Join(lines, next) +
		ansi.EraseScreenBelow + ansi.CursorUp(len(lines)) + "\r" + ansi.SetModeAutoWrap)
}

// Every calls do at intervals. stop returns after the last call, and may be called again.
func Every(interval time.Duration, do func()) (stop func()) {
	quit, ticker := make(chan struct{}), time.NewTicker(interval)
	var ticking sync.WaitGroup
	ticking.Go(func() {
		for {
			select {
			case <-ticker.C:
				do()
			case <-quit:
				return
			}
		}
	})
	return sync.OnceFunc(func() {
		close(quit)
		ticking.Wait()
	})
}
