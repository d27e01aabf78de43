package terminal

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/morphogen-go/morphogen/internal/view"
)

const (
	// logInterval is also how long a run goes on before it says anything.
	logInterval = 2 * time.Second
	// Heartbeat is the longest silence, which keeps a CI job from being taken for hung.
	Heartbeat = 30 * time.Second
	mostNews  = 8
)

// news are the tasks whose calls have ended since the log last looked.
type news struct {
	tasks   []*task
	omitted int
	told    time.Time
}

func (n *news) add(t *task) {
	if len(n.tasks) < mostNews {
		n.tasks = append(n.tasks, t)
	} else {
		n.omitted++
	}
}

// Log writes a run's progress in plain lines until stop is called. Their number
// grows with the run's time, and not with its size.
func Log(out io.Writer, p *Progress) (stop func()) {
	return Every(logInterval, func() {
		for _, line := range p.lines() {
			fmt.Fprintln(out, line)
		}
	})
}

// lines returns what there is to say since it was last called.
func (p *Progress) lines() (lines []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if len(p.news.tasks) == 0 && now.Sub(p.news.told) < Heartbeat {
		return nil
	}
	say := func(at time.Time, text string) {
		lines = append(lines, fmt.Sprintf("[%s] %s", view.Elapsed(at.Sub(p.started)), text))
	}
	for _, t := range p.news.tasks {
		say(t.ended, t.path+" "+t.ending())
	}
	status := view.Joined(p.tally(), cost(&p.spent))
	if p.news.omitted > 0 {
		status = fmt.Sprintf("and %d more; %s", p.news.omitted, status)
	}
	var asked []string
	for _, t := range first(&p.calling, 3) {
		asked = append(asked, t.path)
	}
	if p.calling.Len() > len(asked) {
		asked = append(asked, "...")
	}
	if len(asked) > 0 {
		status += "; asking " + strings.Join(asked, ", ")
	}
	say(now, inWords(status))
	p.news = news{told: now}
	return lines
}

// inWords spares a log the signs of the tree.
func inWords(text string) string {
	return strings.NewReplacer(" · ", ", ", "≥", "at least ", "~", "about ").Replace(text)
}

func (t *task) ending() string {
	if t.failure != nil {
		return "failed: " + view.Flat(t.failure.Error())
	}
	text := string(t.frame.cells[t.rank].status)
	if !t.began.IsZero() {
		text += " after " + view.Elapsed(t.ended.Sub(t.began))
	}
	if spent := cost(&t.spent); spent != "" {
		text += ", " + inWords(spent)
	}
	return text
}
