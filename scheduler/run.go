package scheduler

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// Run runs an organism against a live host. args are by input cell and port.
//
// A run that fails is no error, and has a receipt like any other. If ctx ends,
// Run awaits the writes in flight, and returns a receipt in which the other
// requests are waiting. It does the same, with an error, if the journal fails.
func Run(ctx context.Context, o *organism.Organism, args value.Value, host Host) (*receipt.Receipt, error) {
	d := idleDrivers.Get().(*driver) //nolint:forcetypeassert // the pool holds nothing else
	d.Host, d.root = host, o
	r, err := d.run(ctx, args)
	d.machine.forget()
	*d = driver{machine: d.machine, starting: emptied(d.starting)}
	idleDrivers.Put(d)
	return r, err
}

// idleDrivers keep their memory for the next run. So nothing that
// outlives a run, such as a Request, may use its driver or machine.
var idleDrivers = sync.Pool{New: func() any { return &driver{machine: new(Machine)} }}

func (d *driver) run(ctx context.Context, args value.Value) (*receipt.Receipt, error) {
	if err := d.load(args); err != nil {
		return nil, err
	}
	if d.Store == nil {
		d.Store = new(Memory)
	}
	if d.Journal != nil {
		ctx, d.halt = context.WithCancel(ctx)
		defer d.halt()
		if err := d.recover(ctx); err != nil {
			return nil, err
		}
		defer d.Journal.UnlockSlots()
	}
	for d.step(ctx) {
	}
	return d.receipt(), d.broken
}

func (d *driver) load(args value.Value) error {
	d.name, d.purse.prices, d.purse.quote = nameRun(d.RunID), d.Prices, d.Quote
	if d.Concurrency <= 0 {
		d.Concurrency = DefaultConcurrency
	}
	return d.machine.load(d.root, args, Options{Budgets: d.Budgets, Prices: d.Prices, Trace: d.Trace})
}

func (d *driver) receipt() *receipt.Receipt {
	if d.canResume() {
		for _, e := range d.recalled {
			d.machine.Keep(*e)
		}
		d.keepDoubts()
	}
	return d.machine.Receipt()
}

// A driver feeds one machine from one world. Only the world's call runs on
// other goroutines.
type driver struct {
	world
	machine *Machine
	name    runName
	diary

	purse           purse
	deferred        []*Request // until calls in flight have returned what they do not use
	starting        []*Request
	inFlight        map[*Request]context.CancelFunc
	landings        chan landing
	parked          []parking
	undecided       int // how many of those are decisions
	parkedSincePoll bool
	setbacks        int // the machine's, when inFlight was last looked over
}

type landing struct {
	request *Request
	answer  Answer
	// unanswered says that the call was given up, or that a gate must wait.
	unanswered bool
}

// step sends what may go out and takes in some answers. It reports whether
// there may be more to do.
func (d *driver) step(ctx context.Context) bool {
	d.pickRequests(ctx)
	if !d.save(ctx) {
		for _, r := range d.starting {
			d.land(landing{request: r, unanswered: true})
		}
		d.starting = d.starting[:0]
	}
	switch {
	case len(d.starting) == 1 && len(d.inFlight) == 0 && !d.awaitsDecisions():
		// Nothing else can happen before this answer, so it needs no goroutine.
		d.land(d.call(ctx, d.starting[0]))
	case len(d.starting)+len(d.inFlight) > 0:
		for _, r := range d.starting {
			d.launch(ctx, r)
		}
		d.cancelUnneeded()
		d.await(ctx)
	default:
		return d.giveUpDoomed(ctx) || d.linger(ctx)
	}
	return true
}

// await takes in the next answer or decision, and with a journal all others
// that are there too, so that they share a commit.
func (d *driver) await(ctx context.Context) {
	var nextPoll <-chan time.Time
	if d.awaitsDecisions() {
		nextPoll = time.After(pollInterval - time.Since(d.polled))
	}
	select {
	case l := <-d.landings:
		d.land(l)
	case <-nextPoll:
		d.poll(ctx)
	}
	for d.Journal != nil {
		select {
		case l := <-d.landings:
			d.land(l)
		default:
			return
		}
	}
}

// pickRequests fills starting, and answers the requests that are not to go out.
func (d *driver) pickRequests(ctx context.Context) {
	d.starting = d.starting[:0]
	again := d.deferred
	d.deferred = nil
	defer func() { d.deferred = append(d.deferred, again...) }()
	for len(d.starting)+len(d.inFlight)+len(d.deferred) < d.Concurrency {
		var r *Request
		if len(again) > 0 {
			r, again = again[0], again[1:]
		} else if r = d.machine.Next(); r == nil {
			return
		}
		r.InDoubt = d.inDoubt[r.EffectID] != nil
		switch {
		case d.recall(r):
		case r.InDoubt && r.Tool.Effect == organism.Write:
			d.park(r, notSent)
		case !r.InDoubt && !d.machine.Needed(r):
			d.answer(r, notSent)
		case ctx.Err() != nil && !d.isDecided(r), d.Hold != nil && d.Hold(r):
			d.park(r, notSent)
		default:
			d.afford(r)
		}
	}
}

func (d *driver) isDecided(r *Request) bool {
	_, decided := d.decision(r)
	return decided
}

// afford starts a request if its budgets can bear it.
func (d *driver) afford(r *Request) {
	switch answer, verdict := d.purse.reserve(r); verdict {
	case denied:
		d.answer(r, answer)
	case later:
		d.deferred = append(d.deferred, r)
	case granted:
		if decision, decided := d.decision(r); decided {
			d.answer(r, decision)
			return
		}
		if r.Kind == receipt.KindSlotWrite {
			if seen, known := d.seen[[2]string{r.Cell.Slot.Name, r.slotKey()}]; known {
				r.seen = &seen
			}
		}
		r.Blobs, r.run = d.Store, d.name
		if r.Kind == receipt.KindTool {
			r.IdempotencyKey = d.name.idempotencyKey(r.EffectID)
		} else if stream := d.Stream; stream != nil {
			r.Stream = func(text string) { stream(r.Path, text) }
		}
		d.starting = append(d.starting, r)
	}
}

func (d *driver) launch(ctx context.Context, r *Request) {
	if d.inFlight == nil {
		d.inFlight, d.landings = map[*Request]context.CancelFunc{}, make(chan landing)
	}
	ctx, d.inFlight[r] = context.WithCancel(ctx)
	go func() { d.landings <- d.call(ctx, r) }()
}

// retryPause comes before a tool's second attempt, and doubles for each after it.
const retryPause = 250 * time.Millisecond

func (w *world) call(ctx context.Context, r *Request) landing {
	if r.Kind == receipt.KindTool && r.Attempt > 0 && !r.InDoubt {
		select { // whatever failed needs a moment to mend
		case <-time.After(retryPause << (r.Attempt - 1)):
		case <-ctx.Done():
			return landing{request: r, unanswered: true}
		}
	}
	if r.Kind == receipt.KindSlotWrite { // waiting for the lock is not yet part of the write
		if err := w.lockSlots(ctx); err != nil {
			return landing{r, Answer{Error: asFailure(err, organism.IOFailed)}, ctx.Err() != nil}
		}
	}
	if r.Writes() {
		ctx = context.WithoutCancel(ctx) // an abandoned write would have an unknown outcome
	}
	answer, waiting := w.perform(ctx, r)
	return landing{r, answer, waiting != nil || answer.Error != nil && ctx.Err() != nil}
}

func (d *driver) land(l landing) {
	if cancel := d.inFlight[l.request]; cancel != nil {
		cancel()
		delete(d.inFlight, l.request)
	}
	if d.Journal != nil && !l.unanswered && isStoreFault(l.request, l.answer) {
		d.fault(errors.New(l.answer.Error.Message))
		l.unanswered = true
	}
	if l.unanswered {
		l.answer = givenUp(l.answer)
	}
	answer := d.purse.settle(l.request, l.answer)
	if l.unanswered && (l.request.InDoubt || d.machine.Needed(l.request)) {
		d.park(l.request, answer)
	} else {
		d.answer(l.request, answer)
	}
}

// givenUp returns the answer for a call that was abandoned in flight. If its
// executor counts tokens, the call has cost some, and any count is only partial.
func givenUp(partial Answer) Answer {
	answer := Answer{Status: receipt.StatusCancelled, Sent: true}
	if partial.Usage != nil {
		answer.Executor, answer.Usage = partial.Executor, &Usage{Model: partial.Usage.Model, Cost: partial.Usage.Cost, Unknown: true}
	}
	return answer
}

func (d *driver) cancelUnneeded() {
	if d.setbacks == d.machine.setbacks {
		return
	}
	d.setbacks = d.machine.setbacks
	for r, cancel := range d.inFlight {
		if !d.machine.Needed(r) {
			cancel()
		}
	}
}
