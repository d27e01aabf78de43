package cli

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// A progress keeps one line of a terminal up to date while a run goes on.
type progress struct {
	terminal *printer
	quit     chan struct{}
	drawing  sync.WaitGroup

	mu      sync.Mutex
	paused  int // by those who are using the terminal
	done    int
	running map[string]string // what each has said last
}

func startProgress(terminal *printer) *progress {
	p := &progress{terminal: terminal, quit: make(chan struct{}), running: map[string]string{}}
	p.drawing.Go(func() {
		started, ticker := time.Now(), time.NewTicker(100*time.Millisecond)
		defer ticker.Stop()
		for drawn := false; ; drawn = true {
			select {
			case <-ticker.C:
				p.draw(p.describe(time.Since(started)))
			case <-p.quit:
				if drawn {
					p.draw("")
				}
				return
			}
		}
	})
	return p
}

func (p *progress) stop() {
	close(p.quit)
	p.drawing.Wait()
}

// pause gives up the line until the function that it returns is called.
func (p *progress) pause() (resume func()) {
	p.draw("")
	change := func(by int) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.paused += by
	}
	change(+1)
	return func() { change(-1) }
}

func (p *progress) observe(e scheduler.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case e.Status == "" && (e.Cell.Model != nil || e.Cell.Tool != nil):
		p.running[e.Path] = ""
	case e.Status != "" && e.Status != receipt.StatusSkipped:
		delete(p.running, e.Path)
		p.done++
	}
}

// hear keeps the end of what a model is saying.
func (p *progress) hear(path, text string) {
	const kept = 1 << 10
	p.mu.Lock()
	defer p.mu.Unlock()
	if said, running := p.running[path]; running {
		said += text
		p.running[path] = said[max(0, len(said)-kept):]
	}
}

func (p *progress) describe(elapsed time.Duration) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	line, first := fmt.Sprintf("%.1fs  %s done", elapsed.Seconds(), count(p.done, "cell")), ""
	for path := range p.running {
		if first == "" || path < first {
			first = path
		}
	}
	if first != "" {
		line += fmt.Sprintf(", asking %.32s", first)
	}
	if others := len(p.running) - 1; others > 0 {
		line += fmt.Sprintf(" and %d more", others)
	}
	said := strings.Join(strings.Fields(view.Inert(strings.ToValidUTF8(p.running[first], ""))), " ")
	width, _, _ := term.GetSize(p.terminal.fd)
	if room := cmp.Or(width, 80) - len(line) - len(": ") - 1; said != "" && room > 0 {
		// No character is wider on a terminal than it is long in bytes.
		line += ": " + strings.ToValidUTF8(said[max(0, len(said)-room):], "")
	}
	return line
}

// draw writes past the printer's escaping, so the line must be inert already.
func (p *progress) draw(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.paused > 0 {
		return
	}
	_, _ = p.terminal.out.WriteString("\r" + line + "\x1b[K")
	_ = p.terminal.flush()
}
