package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/internal/evidence"
	"github.com/morphogen-go/morphogen/internal/reuse"
	"github.com/morphogen-go/morphogen/internal/terminal"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
	"github.com/morphogen-go/morphogen/verify"
)

const (
	// grace is how long an interrupted study waits for the answers that it is paying for.
	grace = time.Minute
	// mostFaultsInARow is where an outage is assumed, which every further run would sit through its retries for.
	mostFaultsInARow = 20
)

// A studyRunner is the live [evidence.Runner]. The id of a trial's run follows
// from the study and from all that the trial depends on. So the store needs no
// list of what is done, and an edit to the config costs only what it changes.
type studyRunner struct {
	*studyHost
	study              string
	cache, countFaults bool
	posts              map[*evidence.Entrant]*post

	expected, done, recalled, cached, cost atomic.Int64
	putOff                                 atomic.Bool // some run, for an outage

	mu      sync.Mutex
	waiting []finished
	faults  []string
}

func (s *studyRunner) admit(e *evidence.Entrant) (err error) {
	if s.posts[e] == nil {
		s.posts[e], err = s.post(e)
	}
	return err
}

func (s *studyRunner) Expect(_ context.Context, trials []evidence.Trial) ([]string, error) {
	lanes, writesSlots := make([]string, len(trials)), false
	for i, t := range trials {
		if err := s.admit(t.Entrant); err != nil {
			return nil, err
		}
		lanes[i], writesSlots = s.posts[t.Entrant].lane, writesSlots || len(t.Entrant.Organism.WrittenSlots()) > 0
	}
	for i := 0; writesSlots && i < len(lanes); i++ {
		lanes[i] = "slots" // what each case reads depends on those before it
	}
	s.expected.Add(int64(len(trials)))
	return lanes, nil
}

func (s *studyRunner) Run(ctx context.Context, t evidence.Trial) (*receipt.Receipt, error) {
	p := s.posts[t.Entrant]
	args, err := p.organism.ArgsByName(t.Args)
	if err != nil {
		return nil, err
	}
	var r *receipt.Receipt
	if p.isFree {
		r, err = scheduler.Run(ctx, p.organism, args, p.host)
	} else {
		place := value.Texts([]string{s.study, strconv.Itoa(t.Round), t.Of, t.Case, strconv.FormatBool(t.Judging)})
		r, err = s.journalled(ctx, value.List(place, p.identity, t.Args), p, args)
	}
	if err == nil && s.isFault(r) {
		p.team.faultsInARow.Add(1)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.faults = append(s.faults, t.String()+": "+evidence.WhyIncomplete(r))
		return nil, evidence.ErrWaiting
	}
	if err == nil && r.Outcome != receipt.Waiting {
		s.done.Add(1)
		s.cost.Add(int64(r.Work.Cost))
	}
	return r, err
}

// isFault reports whether a run is to be tried again, since its end says nothing of its organism.
func (s *studyRunner) isFault(r *receipt.Receipt) bool { return !s.countFaults && endedByFault(r) }

// endedByFault reports whether a run failed since a provider, or a command that stands for one, gave no answer.
func endedByFault(r *receipt.Receipt) bool {
	if r.Failure == nil {
		return false
	}
	if r.Failure.Code == organism.EffectFailed {
		return slices.ContainsFunc(r.Effects, func(e receipt.Effect) bool {
			return e.Kind == receipt.KindModel && e.Executor != view.Scripted && e.Error != nil && e.Error.Code == organism.EffectFailed
		})
	}
	return r.Failure.Code == organism.ProviderError || r.Failure.Code == organism.ProviderRejected
}

// A history is what the store has of a trial. Each try after the first follows a fault.
type history struct {
	ended   []*receipt.Receipt // the last first
	next    string             // the id of the try after those
	isBegun bool               // that try
}

func (s *studyRunner) historyOf(ctx context.Context, trial value.Value) (h history, _ error) {
	for len(h.ended) == 0 || endedByFault(h.ended[0]) {
		h.next = store.RunIDOf(value.List(trial, value.Int(len(h.ended))).Digest())
		run, err := s.store.FindRun(ctx, h.next)
		switch h.isBegun = run.Outcome == receipt.Waiting || run.Outcome == store.Running; {
		case errors.Is(err, store.ErrNoRun) || h.isBegun:
			return h, nil
		case err != nil:
			return h, err
		case run.Outcome == store.Cancelled || run.Outcome == store.Redone:
			return h, fmt.Errorf("its run %s was %s; start over with --fresh", run.ID, run.Outcome)
		}
		r, err := s.store.Receipt(ctx, run.Digest)
		if err != nil {
			return h, err
		}
		h.ended = slices.Insert(h.ended, 0, r)
	}
	return h, nil
}

// reuseIn has a new try take the answers of the last, and repeat no write of any.
func (h history) reuseIn(o *organism.Organism, host *scheduler.Host) (err error) {
	tries := make([]*reuse.Recording, len(h.ended))
	for i, r := range h.ended {
		if tries[i], err = reuse.Open(r, cells.Builtins()); err != nil {
			return err
		}
	}
	if len(tries) == 0 {
		return nil
	}
	tries[0].Ancestors = tries[1:]
	redo, err := reuse.NewRedo(o, tries[0], reuse.Overrides{})
	if recalled := host.Recalled; err == nil {
		redo.Wrap(host, func(r *scheduler.Request) {
			if recalled != nil {
				recalled(r, scheduler.Answer{Executor: view.Scripted}) // which moves a queue on, if one is for this request
			}
		})
	}
	return err
}

// journalled starts a trial's run, goes on with it, or finds that it has ended.
func (s *studyRunner) journalled(ctx context.Context, trial value.Value, p *post, args value.Value) (*receipt.Receipt, error) {
	steady, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, abandon) })()

	past, err := s.historyOf(steady, trial)
	if err != nil {
		return nil, err
	}
	if len(past.ended) > 0 && !past.isBegun && !s.isFault(past.ended[0]) {
		return past.ended[0], s.recall(past.ended[0], p)
	}
	if p.team.faultsInARow.Load() >= mostFaultsInARow {
		s.putOff.Store(true)
		return nil, evidence.ErrWaiting
	}
	host := p.host
	host.Hold = func(*scheduler.Request) bool { return ctx.Err() != nil }
	cache := reuse.Cache{Shelf: s.store, Model: p.team.cacheIdentity, Bypass: func(string) bool { return false }}
	if s.cache {
		cache.Wrap(&host)
	}
	if err := past.reuseIn(p.organism, &host); err != nil {
		return nil, err
	}
	var journal *store.Journal
	if !past.isBegun {
		journal, err = s.store.Start(steady, past.next, "", nil)
	} else if journal, err = s.store.Adopt(steady, past.next); err == nil {
		host.Prices = journal.Header.Prices()
	}
	if err != nil {
		return nil, err
	}
	journal.Source = s.study
	run, err := drive(steady, p.organism, host, args, journal)
	if run.receipt != nil && !s.isFault(run.receipt) && run.receipt.Work.AgentCalls > 0 {
		p.team.faultsInARow.Store(0)
	}
	hits, _ := cache.Result() // a cache that fails only costs calls
	if s.cached.Add(int64(hits)); len(run.waits) > 0 && ctx.Err() == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.waiting = append(s.waiting, run)
	}
	return run.receipt, cmp.Or(err, run.unsaved)
}

// recall takes from the queues what a run that has ended took.
func (s *studyRunner) recall(r *receipt.Receipt, p *post) (err error) {
	if s.recalled.Add(1); p.lane != "" {
		_, err = verify.Observe(r, cells.Builtins(), verify.Observer{Effect: p.host.Recalled})
	}
	return err
}

// cacheIdentity is like [crew.modelIdentities], where two teams may mean different things by one name.
func (t *studyTeam) cacheIdentity(r *scheduler.Request) value.Value {
	if e := t.roster.Pick(r); e != nil && e.Agent == nil && t.scripts[e.Name] == nil {
		return value.List(t.identity, value.Text(e.Name), value.Text(t.folder))
	}
	return value.Value{}
}

// showProgress draws a bar on a terminal, and elsewhere writes a line now and then.
func (s *studyRunner) showProgress() (stop func()) {
	began := time.Now()
	words := func() string {
		return view.Joined(fmt.Sprintf("%d/%d runs", s.done.Load(), s.expected.Load()), view.Dollars(organism.Money(s.cost.Load())), view.Elapsed(time.Since(began)))
	}
	if !terminal.IsScreen(os.Stderr) {
		return terminal.Every(terminal.Heartbeat/3, func() { notice("%s", words()) })
	}
	const clearLine = "\r\x1b[K"
	palette := terminal.UsersPalette()
	stopDrawing := terminal.Every(terminal.Tick, func() {
		width, _, _ := term.GetSize(s.stderr.fd)
		width = cmp.Or(width, 80)
		bar := palette.Bar(terminal.Busy, int(s.done.Load()), max(1, int(s.expected.Load())), min(30, width/3))
		fmt.Fprint(os.Stderr, clearLine, terminal.Fit(bar+" "+words(), width-1), "\r")
	})
	return func() {
		stopDrawing()
		fmt.Fprint(os.Stderr, clearLine)
	}
}
