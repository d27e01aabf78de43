package chat

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/internal/chat/library"
	"github.com/morphogen-go/morphogen/manifests/chat"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
	"github.com/morphogen-go/morphogen/verify"
)

// A runner drives one turn in this process.
type runner struct {
	chat    *Chat
	tab     string
	desk    *Desk
	crew    Crew
	shelves *library.Library
	model   Model
	journal *store.Journal

	ctx       context.Context
	interrupt context.CancelCauseFunc
	done      chan struct{}
	began     time.Time

	// The chat's lock guards the rest.
	turn    *Turn
	streams map[int]*strings.Builder // by entry
	unsaved bool                     // the store has failed, and the user has been told
}

func (c *Chat) newRunner(tab Tab, crew Crew) *runner {
	r := &runner{
		chat: c, tab: tab.ID, desk: tab.Desk, crew: crew, shelves: c.Library(),
		done: make(chan struct{}), began: time.Now(), streams: map[int]*strings.Builder{},
	}
	r.ctx, r.interrupt = context.WithCancelCause(c.life)
	return r
}

func (r *runner) release() {
	if r.journal != nil {
		r.journal.Close()
	}
	r.interrupt(nil)
	r.crew.Close()
}

func (r *runner) await(ctx context.Context) error {
	select {
	case <-r.done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// launch marks the tab as working, if claim lets it, and then drives the run.
func (r *runner) launch(ctx context.Context, claim func(*Tab) error, run func() (*receipt.Receipt, error)) error {
	c := r.chat
	c.mu.Lock()
	defer c.mu.Unlock()
	before := c.live[r.tab]
	if c.life.Err() != nil {
		return errors.New("the app is closing")
	} else if before != nil && before.turn.Status.IsBusy() {
		return errBusy(c.tabs[r.tab])
	}
	c.live[r.tab] = r
	tab, err := c.change(ctx, r.tab, func(tab *Tab) error {
		err := claim(tab)
		tab.Status, tab.Used, tab.Context.Window, r.turn.Status = Working, time.Now(), r.model.Window, Working
		return err
	}, func() (value.Member, error) { return partOf(r.turn.key(), r.turn)() }) // claim gives it its key
	if err != nil {
		delete(c.live, r.tab)
		return err
	}
	if turns, read := c.transcripts[r.tab]; read {
		c.transcripts[r.tab] = append(turns[:min(len(turns), r.turn.Number-1)], r.turn)
	}
	c.publish(tab, bus.TurnStart, bus.Facts{Model: r.model.Name})
	c.running.Go(func() {
		defer close(r.done)
		r.finish(run())
	})
	return nil
}

func (r *runner) runNew(w *work) (*receipt.Receipt, error) {
	for _, remark := range w.remarks {
		r.locked(func() { r.remark(remark) })
	}
	if err := r.recollect(w); err != nil {
		return nil, err
	}
	executors, err := r.equip(&w.shape)
	if err != nil {
		return nil, err
	}
	o, err := w.shape.Load()
	if err != nil {
		return nil, err
	}
	args, err := w.args.For(o)
	if err != nil {
		return nil, err
	}
	o, host, err := r.hostFor(o, executors, false)
	if err != nil {
		return nil, err
	}
	if r.turn.Kind == chat.Review {
		r.locked(func() { r.publish(bus.ReviewStart, bus.Facts{State: string(Working)}) })
	}
	return r.crew.Drive(r.ctx, o, host, args, r.journal)
}

// runAgain keeps to the manifests, budgets and prices that the run began with.
func (r *runner) runAgain() (*receipt.Receipt, error) {
	header := r.journal.Header
	o, err := verify.Organism(header, cells.Builtins())
	if err != nil {
		return nil, err
	}
	executors, err := r.equip(&chat.Shape{Kind: r.turn.Kind, Mode: r.turn.Mode})
	if err != nil {
		return nil, err
	}
	o, host, err := r.hostFor(o, executors, true)
	if err != nil {
		return nil, err
	}
	host.Budgets, host.Prices = header.Host.Get("budgets"), header.Prices()
	return r.crew.Drive(r.ctx, o, host, header.Args, r.journal)
}

func (r *runner) hostFor(o *organism.Organism, executors map[string]scheduler.Executor, resumed bool) (*organism.Organism, scheduler.Host, error) {
	host, err := r.staff(o)
	if err != nil {
		return nil, host, err
	}
	host.Tools = map[string]scheduler.Executor{}
	for name, execute := range executors {
		host.Tools[name] = r.restrained(r.crew.Secrets().Guard(execute))
	}
	gate := host.Gate
	host.Gate = func(ctx context.Context, request *scheduler.Request) (scheduler.Answer, error) {
		if why := r.refusal(request); why != "" { // so that nobody is asked in vain
			return scheduler.Answer{Output: value.Text(organism.Reject), Note: why, Executor: "role"}, nil
		} else if gate == nil {
			return scheduler.Answer{}, scheduler.ErrWaiting
		}
		return gate(ctx, request)
	}
	host.Linger = func() bool { return !r.chat.Unattended }
	if r.turn.Kind != chat.Compaction {
		o, err = r.crew.Govern(r.ctx, o, &host, Session{r.turn.Mode, r.turn.Message, r.desk, resumed, r.chat.Start})
	}
	r.record(&host)
	return o, host, err
}

// staff returns a host in which each worker that has a model of its own is answered by that.
func (r *runner) staff(o *organism.Organism) (scheduler.Host, error) {
	hosts, prices := map[string]scheduler.Host{}, receipt.Prices{}
	for _, role := range append([]Role{{}}, r.turn.Team...) {
		if _, staffed := hosts[role.Model]; staffed {
			continue
		}
		name := role.Model
		if name == "" {
			name = r.model.Name
		}
		host, err := r.crew.Staff(r.ctx, o, name)
		if err != nil {
			return host, err
		}
		hosts[role.Model] = host
		maps.Copy(prices, host.Prices)
	}
	host := hosts[""]
	host.Store, host.Prices, host.Budgets = r.chat.Store, prices, host.Budgets.With("maxContextBytes", value.Int(r.model.viewBytes()))
	host.Model = func(ctx context.Context, request *scheduler.Request) (scheduler.Answer, error) {
		return hosts[r.roleAt(request.Path).Model].Model(ctx, request)
	}
	if host.Quote != nil {
		host.Quote = func(request *scheduler.Request) scheduler.Quote {
			return hosts[r.roleAt(request.Path).Model].Quote(request)
		}
	}
	return host, nil
}

// refusal says why a named agent may not make a call, or is empty.
func (r *runner) refusal(request *scheduler.Request) string {
	if role := r.roleAt(request.Path); request.Tool != nil && !role.mayCall(request.Tool.Name) {
		return fmt.Sprintf("the agent %s may not use %s", role.Agent, request.Tool.Name)
	}
	return ""
}

func (r *runner) restrained(execute scheduler.Executor) scheduler.Executor {
	return func(ctx context.Context, request *scheduler.Request) (scheduler.Answer, error) {
		if why := r.refusal(request); why != "" {
			return scheduler.Answer{}, errors.New(why)
		}
		return execute(ctx, request)
	}
}

// finish says how the turn has ended, or that it has only paused.
func (r *runner) finish(result *receipt.Receipt, err error) {
	c, cause := r.chat, context.Cause(r.ctx)
	began := r.journal.Header != nil
	r.release()
	status, outputs := Failed, value.Value{}
	switch {
	case result != nil && result.Outcome == receipt.Complete:
		status, outputs = Done, result.Outputs
	case result != nil && result.Outcome != receipt.Waiting:
		if err = errors.New(string(result.Outcome)); result.Failure != nil {
			err = errors.New(result.Failure.Message)
		}
	case errors.Is(cause, errStopped):
		status, err = Stopped, errors.Join(errStopped, c.abandon(context.WithoutCancel(r.ctx), r.journal.ID()))
	case began:
		status = Paused
	case cause != nil:
		err = errors.New("the app was closed before the turn began")
	}
	var tab Tab
	r.locked(func() {
		if !began {
			r.turn.Run = ""
		}
		r.conclude(status, r.crew.Secrets().Blank(textOf(err)), outputs)
		tab = c.tabs[r.tab]
	})
	if plan := r.approvedPlan(); plan != "" && status == Done {
		c.carryOut(tab, plan, r.turn.Morph)
	}
	r.locked(func() {
		if c.live[r.tab] == r {
			delete(c.live, r.tab)
		}
	})
}

func (r *runner) approvedPlan() string {
	for _, entry := range slices.Backward(r.turn.Entries) {
		if entry.Call.Tool == chat.ProposePlan && entry.Call.Status == Done {
			return entry.Call.Inputs.Get("plan").TextOrEmpty()
		}
	}
	return ""
}

// conclude keeps the end of the turn, and tells of it.
func (r *runner) conclude(status Status, problem string, outputs value.Value) {
	turn := r.turn
	turn.Status, turn.Error, turn.Elapsed = status, problem, turn.Elapsed+int64(time.Since(r.began))
	var unsettled []int
	for i := range turn.Entries {
		call := &turn.Entries[i].Call
		if call.Status.IsBusy() && status != Paused {
			call.Status, call.Gate, unsettled = Stopped, value.Value{}, append(unsettled, i)
		} else if r.streams[i] != nil {
			unsettled = append(unsettled, i)
		}
	}
	if turn.Kind == chat.Compaction && status == Done {
		r.summarised(outputs.Get("reply").TextOrEmpty(), turn.Number, turn.Run)
	}
	r.save(func(tab *Tab) {
		tab.Status, tab.Error, tab.Run, tab.Used = status, brief(problem, 500), turn.Run, time.Now()
		if status == Paused {
			return
		}
		tab.Questions = nil
		for i := range tab.Workers {
			if worker := &tab.Workers[i]; worker.State != Done && worker.State != Failed {
				worker.State = Stopped
			}
		}
	}, unsettled...)
	if status != Paused {
		r.announceEnd(outputs)
	}
}

func (r *runner) announceEnd(outputs value.Value) {
	turn, tab := r.turn, r.chat.tabs[r.tab]
	if verdict, err := value.To[chat.Verdict](outputs.Get("review")); err == nil && turn.Kind == chat.Goal {
		r.publish(bus.GoalDone, bus.Facts{Verdict: verdict.Verdict, Reason: verdict.Reason, Iteration: tab.Round, State: string(Done)})
	}
	facts := bus.Facts{
		Error: turn.Error, Cost: turn.Cost(), Duration: time.Duration(turn.Elapsed), Files: len(turn.Files), Steps: turn.Spend.Calls,
		Tools: count(turn.Entries, func(e Entry) bool { return e.Kind == Called }),
	}
	r.publish(map[Status]bus.Kind{Done: bus.TurnDone, Stopped: bus.TurnStopped, Failed: bus.TurnFailed}[turn.Status], facts)
	if turn.Status == Failed {
		r.publish(bus.Error, bus.Facts{Error: turn.Error})
	}
	if turn.Morph == "" || turn.Status == Done && r.approvedPlan() != "" { // whose work is yet to come
		return
	}
	e := eventOf(tab, bus.RunFailed, facts)
	if e.Morph, e.Cell, e.Row = turn.Morph, turn.Morph, tab.Title(); turn.Status == Done {
		e.Kind = bus.RunDone
	}
	if tab.Desk != nil {
		e.Desk, e.Row = tab.Desk.ID, tab.Desk.Title
	}
	r.chat.Bus.Publish(e)
}
