package cli

import (
	"fmt"
	"sync"
	"time"

	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// A progress keeps one line of a terminal up to date while a run goes on.
type progress struct {
	terminal *printer
	quit     chan struct{}
	drawing  sync.WaitGroup

	mu      sync.Mutex
	done    int
	running map[string]bool
}

func startProgress(terminal *printer) *progress {
	p := &progress{terminal: terminal, quit: make(chan struct{}), running: map[string]bool{}}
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

func (p *progress) observe(e scheduler.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case e.Status == "" && (e.Cell.Model != nil || e.Cell.Tool != nil):
		p.running[e.Path] = true
	case e.Status != "" && e.Status != receipt.StatusSkipped:
		delete(p.running, e.Path)
		p.done++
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
	return line
}

// draw writes past the printer's escaping, which is safe for numbers and paths.
func (p *progress) draw(line string) {
	_, _ = p.terminal.out.WriteString("\r" + line + "\x1b[K")
	_ = p.terminal.flush()
}
