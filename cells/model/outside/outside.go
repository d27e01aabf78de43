// Package outside answers agent cells with a coding agent that is a program of
// its own: pi, or any that speaks the Agent Client Protocol.
//
// The program is given the cell's tools, but never runs them. When it calls one,
// it is held there, and the call is returned to the scheduler as the answer of
// that turn. The next turn's request brings the result, and the program goes on.
// So its calls are confined, journalled, budgeted and recorded like those of any
// model, and a run that is resumed starts a new program with the calls so far.
package outside

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/morphogen-go/morphogen/cells/model/internal/chat"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

const (
	turnTimeout  = 30 * time.Minute // unless the cell has its own
	holdTimeout  = time.Hour
	probeTimeout = 2 * time.Minute // a launcher such as npx may first have to fetch the agent
	maxLineBytes = 4 * value.MaxSize
)

// A Program is a kind of outside agent: [Pi] or [ACP].
type Program interface {
	// probe says why the program could not be started.
	probe(context.Context) error
	// open starts one. It must not wait for the program to say anything.
	open(*brief) (session, error)
}

// A session is one running program, at work on one cell.
type session interface {
	// begin gives the program its prompt, and resume the results of the calls
	// that it is held at. Both return its next move, with the usage also beside an error.
	begin(context.Context, *brief) (move, error)
	resume(context.Context, *brief, []chat.Result) (move, error)
	// managesContext reports whether the program keeps a long conversation within
	// its model's window. If not, it is started anew whenever the tool log slides.
	managesContext() bool
	// close ends the program, and any call above. It may be called twice, and at once.
	close()
}

// A move is some calls, or else the end of the program's work.
type move struct {
	calls  []chat.Call
	answer value.Value // if it was given through the tool for that
	text   string      // of its last message
	usage  *scheduler.Usage
}

// Agent runs one program for each cell that is at work. Its Execute is a
// [scheduler.Executor].
type Agent struct {
	name    string
	program Program

	mu   sync.Mutex
	held map[place]*hold
}

type place struct{ run, path string }

// A hold is a session that waits for the results of its calls.
type hold struct {
	session
	turn, attempt int
	dropped       value.Value
	calls         int
	expiry        *time.Timer
}

// New returns an agent that receipts record by this name. It starts nothing.
func New(name string, program Program) *Agent {
	return &Agent{name: name, program: program, held: map[place]*hold{}}
}

// Probe says why the program could not be started, without asking any model.
func (a *Agent) Probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, probeTimeout, cannotStart("%s did not start in %v", a.name, probeTimeout))
	defer cancel()
	return a.program.probe(ctx)
}

// Execute returns the next move of the cell's program.
func (a *Agent) Execute(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
	if r.Cell.Timeout == 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, turnTimeout, organism.Failf(organism.ProviderError,
			"%s neither called a tool nor answered in %v; set the cell's budget.maxEffectMs to wait longer", a.name, turnTimeout))
		defer cancel()
	}
	answer, err := a.play(ctx, r)
	if answer.Executor = a.name; err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return answer, err
}

func (a *Agent) play(ctx context.Context, r *scheduler.Request) (answer scheduler.Answer, err error) {
	b, err := newBrief(ctx, r)
	if err != nil {
		return answer, err
	}
	s, results := a.release(b)
	if s == nil {
		if s, err = a.program.open(b); err != nil {
			return answer, err
		}
	}
	stop := context.AfterFunc(ctx, s.close)
	var next move
	if results == nil {
		next, err = s.begin(ctx, b)
	} else {
		next, err = s.resume(ctx, b, results)
	}
	if answer.Usage = next.usage; err == nil {
		err = b.read(next, &answer)
	}
	isLastTurn := r.Turn+1 == r.Cell.Model.MaxTurns // whose calls are never made
	if !stop() || err != nil || len(next.calls) == 0 || isLastTurn {
		s.close()
		return answer, err
	}
	a.keep(place{r.RunID(), r.Path}, &hold{session: s, turn: r.Turn, attempt: r.Attempt, dropped: b.dropped(), calls: len(next.calls)})
	return answer, nil
}

// keep holds a session for only so long: nobody tells us of a cell that ends
// between two turns. If a turn does come later, a new program takes it.
func (a *Agent) keep(at place, h *hold) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.held[at], h.expiry = h, time.AfterFunc(holdTimeout, func() {
		if h := a.take(at); h != nil {
			h.close()
		}
	})
}

func (a *Agent) take(at place) *hold {
	a.mu.Lock()
	defer a.mu.Unlock()
	h := a.held[at]
	if delete(a.held, at); h != nil {
		h.expiry.Stop()
	}
	return h
}

// release returns the session that a request continues and what to tell it, or nil.
func (a *Agent) release(b *brief) (session, []chat.Result) {
	r := b.request
	h := a.take(place{r.RunID(), r.Path})
	switch results := b.LastResults(); {
	case h == nil:
		return nil, nil
	case r.Turn == h.turn && r.Attempt == h.attempt+1: // its calls were not made
		return h.session, slices.Repeat([]chat.Result{{Text: r.Body.Get("feedback").TextOrEmpty(), Failed: true}}, h.calls)
	case r.Turn == h.turn+1 && len(results) == h.calls && (h.managesContext() || b.dropped().Equal(h.dropped)):
		return h.session, results
	}
	h.close()
	return nil, nil
}

// Close ends the programs that are still held, because their cells failed or the
// run stopped between two turns.
func (a *Agent) Close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, h := range a.held {
		h.expiry.Stop()
		h.close()
	}
	clear(a.held)
}
