package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/user"
	"slices"
	"strings"
	"time"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/manifests/chat"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
	"github.com/morphogen-go/morphogen/verify"
)

// This file begins, resumes and stops turns, and answers their questions.

// ErrBusy is wrapped by the error for a tab whose turn is under way.
var ErrBusy = errors.New("is still at work")

func errBusy(tab Tab) error {
	return fmt.Errorf("the tab %s %w; wait for it, or stop it", quoted(tab.Title()), ErrBusy)
}

var errStopped = errors.New("the user stopped it")

// A request asks for a turn.
type request struct {
	tab string
	Message
	kind    chat.Kind
	rounds  int
	team    []Assignment
	morph   string
	remarks []string
}

// begin does at once all that can be refused, and the rest on a goroutine of its own.
func (c *Chat) begin(ctx context.Context, req request) error {
	tab, err := c.current(ctx, req.tab)
	switch {
	case err != nil:
		return err
	case tab.Status.IsBusy():
		return errBusy(tab)
	case tab.Closed:
		return fmt.Errorf("the tab is closed; open it with /session load %s", tab.ID)
	}
	crew, err := c.Engine.Hire()
	if err != nil {
		return err
	}
	r := c.newRunner(tab, crew)
	work, err := r.plan(tab, req)
	if err == nil && tab.Status == Paused { // a new message takes its place
		err = c.Stop(ctx, tab.ID)
	}
	if err == nil {
		r.journal, err = crew.Start(ctx)
	}
	if err == nil {
		err = r.launch(ctx, func(tab *Tab) error { return r.claim(tab, work) }, func() (*receipt.Receipt, error) { return r.runNew(work) })
	}
	if err != nil {
		r.release()
	}
	return err
}

func (c *Chat) current(ctx context.Context, id string) (Tab, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	err := c.sync(ctx)
	tab, known := c.tabs[id]
	if err == nil && !known {
		err = noTab(id)
	}
	return tab, err
}

// claim makes the runner's turn the tab's latest.
func (r *runner) claim(tab *Tab, w *work) error {
	if tab.Status.IsBusy() && (r.chat.live[tab.ID] != r || r.chat.Store.IsOwned(tab.Run)) {
		return errBusy(*tab)
	}
	tab.Turns++
	r.turn.Number, r.turn.Run = tab.Turns, r.journal.ID()
	tab.Label = cmp.Or(tab.Label, brief(r.turn.Message, maxLabel))
	tab.Run, tab.Error, tab.Said, tab.Questions = r.turn.Run, "", "", nil
	tab.Round, tab.Rounds, tab.Workers = 0, w.shape.Rounds, r.workers()
	if openTasks(tab.Tasks) == 0 {
		tab.Tasks = nil
	}
	return nil
}

// Resume goes on with a tab's paused turn.
func (c *Chat) Resume(ctx context.Context, id string) error {
	tab, turn, err := c.latest(ctx, id)
	if err != nil || tab.Status != Paused {
		return err
	}
	crew, err := c.Engine.Hire()
	if err != nil {
		return err
	}
	r := c.newRunner(tab, crew)
	r.turn, r.model = turn, c.Engine.Model(turn.Model)
	if err = r.model.Unready; err == nil {
		r.journal, err = c.adopt(ctx, crew, tab.Run)
	}
	if err == nil {
		err = r.launch(ctx, func(*Tab) error { return nil }, r.runAgain)
	}
	if err != nil {
		r.release()
	}
	switch {
	case errors.Is(err, store.ErrOwned): // so it has been resumed
		return nil
	case errors.Is(err, store.ErrFinished):
		return errors.Join(errors.New("the turn cannot go on, since its run has ended or never began; send the message again"), c.Stop(ctx, id))
	}
	return err
}

// adopt first settles any call whose outcome a crash has left unknown. The agent
// is told so, and can find out, which spares the user "morphogen resolve".
func (c *Chat) adopt(ctx context.Context, crew Crew, run string) (*store.Journal, error) {
	journal, err := crew.Adopt(ctx, run)
	if err != nil {
		return nil, err
	}
	defer journal.Close()
	past, err := c.Store.Peek(ctx, run)
	if err != nil {
		return nil, err
	}
	var settled []receipt.Effect
	_, _, err = replay(ctx, past, func(r *scheduler.Request) {
		if r.InDoubt && r.Tool.Effect == organism.Write {
			unknown := organism.Failf(organism.ToolFailed, "the app ended during this call, so its outcome is unknown; find that out before you repeat it")
			settled = append(settled, r.Record(scheduler.Answer{Error: unknown}))
		}
	})
	if err == nil && len(settled) > 0 {
		err = journal.Append(ctx, settled)
	}
	if journal.Close(); err != nil {
		return nil, err
	}
	return crew.Adopt(ctx, run)
}

// replay takes a run as far as its journal goes, and sends nothing.
func replay(ctx context.Context, journal *store.Journal, waiting func(*scheduler.Request)) (*organism.Organism, *receipt.Receipt, error) {
	header := journal.Header
	o, err := verify.Organism(header, cells.Builtins())
	if err != nil {
		return nil, nil, err
	}
	interrupted, interrupt := context.WithCancel(ctx)
	interrupt()
	r, err := scheduler.Run(interrupted, o, header.Args, scheduler.Host{
		Journal: journal, Budgets: header.Host.Get("budgets"), Prices: header.Prices(), Waiting: waiting,
	})
	return o, r, err
}

// latest returns a tab, with a copy of its latest turn if it has one.
func (c *Chat) latest(ctx context.Context, id string) (Tab, *Turn, error) {
	tab, err := c.current(ctx, id)
	if err != nil {
		return tab, nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	turns, err := c.turnsOf(ctx, id)
	if len(turns) == 0 {
		return tab, new(Turn), err
	}
	turn := *turns[len(turns)-1]
	turn.Entries = slices.Clone(turn.Entries)
	return c.tabs[id], &turn, nil
}

// Stop ends a tab's turn for good, with any command that it is running, and
// returns once its receipt is kept. It does nothing to a tab at rest.
func (c *Chat) Stop(ctx context.Context, id string) error {
	if r := c.runnerOf(id); r != nil {
		r.interrupt(errStopped)
		if err := r.await(ctx); err != nil {
			return err
		}
	}
	tab, turn, err := c.latest(ctx, id)
	switch {
	case err != nil:
		return err
	case tab.Status.IsBusy() && c.runnerOf(id) != nil: // a plan was approved just then
		return c.Stop(ctx, id)
	case tab.Status.IsBusy():
		return fmt.Errorf("another process is driving the run %s; interrupt that", tab.Run)
	case tab.Status != Paused:
		return nil
	}
	err = c.abandon(ctx, tab.Run)
	if errors.Is(err, store.ErrOwned) {
		return err
	}
	r := &runner{chat: c, tab: id, turn: turn, began: time.Now()}
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.transcripts, id)
	r.conclude(Stopped, errStopped.Error(), value.Value{})
	return err
}

// abandon ends a run that nobody is driving, with its receipt so far.
func (c *Chat) abandon(ctx context.Context, run string) error {
	journal, err := c.Store.Adopt(ctx, run)
	if errors.Is(err, store.ErrFinished) {
		return nil
	} else if err != nil {
		return err
	}
	defer journal.Close()
	o, r, err := replay(ctx, journal, nil)
	if err != nil {
		return err
	}
	return journal.Cancel(ctx, o.Manifest, r)
}

func (c *Chat) runnerOf(id string) *runner {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.live[id]
}

// Wait returns a tab once this process drives no turn of it.
func (c *Chat) Wait(ctx context.Context, id string) (Tab, error) {
	for r := c.runnerOf(id); r != nil; r = c.runnerOf(id) {
		if err := r.await(ctx); err != nil {
			return Tab{}, err
		}
	}
	return c.current(ctx, id)
}

// Answer decides one of a tab's questions, as morphogen approve would, and lets a
// paused turn go on. The note of a rejection goes to the agent.
func (c *Chat) Answer(ctx context.Context, id, question string, approve bool, note string) error {
	tab, turn, err := c.latest(ctx, id)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(turn.Entries, func(e Entry) bool { return e.ID == question && e.Call.Status == Asking })
	if i < 0 {
		return errors.New("this question no longer waits for an answer")
	}
	call := turn.Entries[i].Call
	if note = valid(strings.TrimSpace(note)); call.Tool == chat.AskUser && approve && note == "" {
		return errors.New("the answer is empty")
	}
	gates, err := receipt.ParseEffects(call.Gate.ReadOnlyBytes())
	if err != nil || len(gates) != 1 {
		return fmt.Errorf("the question is damaged; answer it with morphogen approve %s", tab.Run)
	}
	gates[0].Answer = scheduler.Answer{Output: value.Text(organism.Reject), Note: environment().BlankAnswer(note), Executor: "person"}
	if approve {
		gates[0].Output = value.Text(organism.Approve)
	}
	if current, err := user.Current(); err == nil {
		gates[0].By = current.Username
	}
	if err := c.Store.Decide(ctx, turn.Run, gates[0]); err != nil {
		return errors.Join(err, c.Resume(ctx, id))
	}
	return c.Resume(ctx, id)
}

// TabOf returns the tab whose latest turn is a run.
func (c *Chat) TabOf(run string) (Tab, bool) {
	tabs := c.all()
	if i := slices.IndexFunc(tabs, func(tab Tab) bool { return tab.Run == run }); i >= 0 {
		return tabs[i], true
	}
	return Tab{}, false
}

// carryOut begins the work on a plan that the user has approved.
func (c *Chat) carryOut(tab Tab, plan, morph string) {
	err := c.Configure(c.life, tab.ID, func(s *Settings) { s.Mode = chat.Default })
	if err == nil {
		err = c.begin(c.life, request{tab: tab.ID, kind: chat.Turn, morph: morph, Message: Message{Text: "Carry out the plan that I approved:\n\n" + plan}})
	}
	if err != nil {
		c.publish(tab, bus.Error, bus.Facts{Error: "the plan could not be begun: " + err.Error()})
	}
}
