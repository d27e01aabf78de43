package cli

import (
	"bufio"
	"context"
	"errors"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/morphogen-go/morphogen/internal/terminal"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

// A prompter asks the person at the terminal about one gate after another,
// while the run goes on. Its answers go through the store like anyone else's.
type prompter struct {
	app     *app
	run     string
	out     *printer
	input   *bufio.Reader
	pause   func() (resume func()) // of whatever else draws on the terminal
	show    func(*printer, *scheduler.Request)
	reading chan typed  // the read that is under way, if any
	ended   atomic.Bool // the run has, and the store has let its decisions go

	mu    sync.Mutex
	queue []*scheduler.Request // the first is being asked about
	left  bool                 // the person has ended their input
}

func (p *prompter) add(ctx context.Context, r *scheduler.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !r.Kind.IsDecision() || p.left || ctx.Err() != nil {
		return
	}
	if p.queue = append(p.queue, r); len(p.queue) == 1 {
		go p.work(ctx, r) // a read of the terminal cannot be cancelled, so it ends with the process
	}
}

func (p *prompter) isAsking() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.queue) > 0
}

// finish withdraws a question that has outlasted its run, and keeps half an
// answer from the shell.
func (p *prompter) finish(ctx context.Context) {
	if p.ended.Store(true); p.isAsking() && waitUntil(ctx.Done(), time.Millisecond, func() bool { return !p.isAsking() }) {
		_ = terminal.DiscardInput(os.Stdin) // a terminal that is gone has none
	}
}

func (p *prompter) work(ctx context.Context, r *scheduler.Request) {
	defer p.pause()()
	for r != nil {
		stays := p.ask(ctx, r)
		p.mu.Lock()
		if p.queue, r = p.queue[1:], nil; !stays {
			p.queue, p.left = nil, true
		} else if len(p.queue) > 0 {
			r = p.queue[0]
		}
		p.mu.Unlock()
	}
}

type typed struct {
	line string
	err  error
}

// listen waits a moment for a line. It reads no further than that line, since
// an editor may need the terminal next.
func (p *prompter) listen() (_ typed, heard bool) {
	if p.reading == nil {
		p.reading = make(chan typed, 1)
		go func(reading chan<- typed) {
			line, err := p.input.ReadString('\n')
			reading <- typed{line, err}
		}(p.reading)
	}
	select {
	case t := <-p.reading:
		p.reading = nil
		return t, true
	case <-time.After(100 * time.Millisecond):
		return typed{}, false
	}
}

// discardTypeahead keeps what was typed before a question is shown from answering it.
func (p *prompter) discardTypeahead() error {
	for {
		if t, heard := p.listen(); !heard {
			return terminal.DiscardInput(os.Stdin) // half a line, meant for a gate that was decided elsewhere
		} else if t.err != nil {
			return t.err
		}
	}
}

// answerTo returns the next line, or [store.ErrDecided] if another process is first.
func (p *prompter) answerTo(ctx context.Context, r *scheduler.Request) (string, error) {
	for !p.isDecided(ctx, r) {
		if t, heard := p.listen(); heard || ctx.Err() != nil {
			return t.line, errors.Join(t.err, ctx.Err())
		}
	}
	return "", store.ErrDecided
}

func (p *prompter) isDecided(ctx context.Context, r *scheduler.Request) bool {
	decided, _ := p.app.store.IsDecided(ctx, p.run, r.EffectID) // a store that fails will fail the answer too
	return decided || p.ended.Load()
}

// ask reports whether the person is still there.
func (p *prompter) ask(ctx context.Context, r *scheduler.Request) bool {
	if p.isDecided(ctx, r) {
		return true
	}
	if p.discardTypeahead() != nil {
		return false
	}
	p.out.line("\n%s waits for you:", r.EffectID)
	p.show(p.out, r)
	for {
		p.out.text("  " + instructions(r) + " Ctrl-D leaves all gates waiting.\n> ")
		_ = p.out.flush() // a terminal that is gone will fail the read
		line, err := p.answerTo(ctx, r)
		if errors.Is(err, store.ErrDecided) {
			p.out.line("\n  it was decided elsewhere, or is no longer needed")
			return p.out.flush() == nil
		} else if err != nil {
			p.out.line("")
			_ = p.out.flush()
			return false
		}
		answer, note, err := interpret(ctx, r, strings.TrimSpace(line))
		if err == nil {
			err = p.app.decide(ctx, p.run, r, answer, note, "")
		}
		if err != nil {
			p.out.line("  %s", view.Flat(err.Error()))
		}
		if err == nil || errors.Is(err, store.ErrDecided) {
			return p.out.flush() == nil
		}
	}
}

func instructions(r *scheduler.Request) string {
	output := &r.Question.Output
	if output.Type == organism.Choice {
		return "Type " + view.Flat(strings.Join(output.Labels, " or ")) + ", and any remark after it."
	}
	how := "Type the " + string(output.Type) + ", or /edit to use your editor"
	if !view.Prefill(r).IsZero() {
		how += ", or /keep to accept " + r.Question.Prefill + " as it is"
	}
	return how + "."
}

// interpret takes nothing for granted: a stray Enter decides nothing.
func interpret(ctx context.Context, r *scheduler.Request, line string) (answer value.Value, note string, err error) {
	switch output := &r.Question.Output; {
	case line == "":
		return answer, "", errors.New("that was no answer")
	case output.Type == organism.Choice:
		chosen := ""
		for _, label := range output.Labels { // the longest, since a label may hold spaces
			if (line == label || strings.HasPrefix(line, label+" ")) && len(label) > len(chosen) {
				chosen = label
			}
		}
		if chosen == "" {
			chosen = line
		}
		return value.Text(chosen), strings.TrimSpace(line[len(chosen):]), nil
	case line == "/edit":
		answer, err = edit(ctx, r)
	case line == "/keep" && !view.Prefill(r).IsZero():
		answer = view.Prefill(r)
	case output.Type == organism.JSON:
		answer, err = value.Parse([]byte(line))
	default:
		answer = value.Text(line)
	}
	return answer, "", err
}
