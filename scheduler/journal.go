package scheduler

import (
	"context"
	"errors"
	"time"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// A Journal keeps the effects of one run, so that another process can go on
// with it. Nothing else of a run needs keeping: a machine that is given the
// same answers is in the same state.
//
// An entry is an answer, or an intent: an effect that is waiting and sent,
// which is about to go out. An intent that is waiting and not sent withdraws
// the one before it.
type Journal interface {
	// Begin returns the entries so far, in order. header is a receipt of what the
	// run was given, which the journal keeps if the run is new.
	Begin(ctx context.Context, header *receipt.Receipt) ([]receipt.Effect, error)
	// Append returns once all of the entries are on disk, or none.
	Append(ctx context.Context, entries []receipt.Effect) error
	// Decisions returns those that have been made, anywhere, since it was last called.
	Decisions(ctx context.Context) ([]receipt.Effect, error)

	// LockSlots keeps other runs from the named slots until UnlockSlots. It does
	// nothing if they are locked already. It and WriteSlot may be called at once.
	LockSlots(ctx context.Context, names []string) error
	UnlockSlots()
	// WriteSlot sets a slot and appends its entry, both or neither.
	WriteSlot(ctx context.Context, write SlotWrite, entry receipt.Effect) error
}

// A Deferrer is a [Journal] that can leave a sync to its next Append, or to the end of the run.
type Deferrer interface {
	// AppendUnsynced is Append for answers on which nothing goes out yet, and for
	// those of reads on which only reads do. They must outlive the process, but need
	// not be on disk.
	AppendUnsynced(ctx context.Context, entries []receipt.Effect) error
}

// A Timekeeper is a [Journal] that also keeps when things happen.
type Timekeeper interface {
	// Clock says that some answers have just come, and some requests are about to
	// go out. Any Append for them follows it.
	Clock(answered []receipt.Effect, asked []*Request)
}

// SlotWrite is a write that must fail with SLOT_CONFLICT if the slot has
// changed since the run read it.
type SlotWrite struct {
	Name, Key string
	Value     value.Value
	// Seen is nil if the run has not touched the slot, and otherwise the digest
	// of what it found or left there, which is zero for nothing.
	Seen *value.Digest
}

// Check returns the conflict, if there is one, with a slot whose value has this digest.
func (w SlotWrite) Check(current value.Digest) error {
	if w.Seen == nil || *w.Seen == current {
		return nil
	}
	return organism.Failf(organism.SlotConflict, "%s has changed since this run read it; run again to use the new value", organism.DescribeSlot(w.Name, w.Key))
}

// A diary is the driver's side of a journal.
type diary struct {
	recalled map[receipt.EffectID]*receipt.Effect // answers that the machine has not yet asked for
	inDoubt  map[receipt.EffectID]*receipt.Effect // the intents of writes that went out, and have no answer
	decided  map[receipt.EffectID]*receipt.Effect
	seen     map[[2]string]value.Digest // by slot and key

	unsaved []receipt.Effect
	// owesSync says that losing an answer since the last sync would cost more than reading again.
	owesSync bool

	broken error // why the journal can take no more
	halt   context.CancelFunc
	polled time.Time
}

// recover gives the machine the answers of earlier processes, and the purse
// what those spent, before anything new goes out.
func (d *driver) recover(ctx context.Context) error {
	past, err := d.Journal.Begin(context.WithoutCancel(ctx), Header(d.root, d.machine.args, d.machine.options))
	if err != nil {
		return err
	}
	d.replay(past)
	d.poll(ctx)
	return d.broken
}

// canResume reports whether the run's entries are kept, so that another driver may go on with it.
func (d *diary) canResume() bool { return d.recalled != nil }

func (d *driver) replay(past []receipt.Effect) {
	d.recalled, d.inDoubt = map[receipt.EffectID]*receipt.Effect{}, map[receipt.EffectID]*receipt.Effect{}
	d.decided, d.seen = map[receipt.EffectID]*receipt.Effect{}, map[[2]string]value.Digest{}
	d.readPast(past)
	var open []*Request
	for len(d.recalled) > 0 {
		r := d.machine.Next()
		if r == nil {
			break
		}
		if !d.recall(r) {
			d.machine.Park(r)
			open = append(open, r)
		}
	}
	for _, r := range open {
		d.machine.putBack(r)
	}
}

func (d *driver) readPast(past []receipt.Effect) {
	out := map[receipt.EffectID]*receipt.Effect{}
	lose := func(intent *receipt.Effect) {
		if intent != nil && intent.Kind == receipt.KindModel {
			d.purse.book(intent, true)
		}
	}
	for i := range past {
		e := &past[i]
		answered := e.Status != receipt.StatusWaiting
		if !answered || e.Status != "" && !e.Sent {
			lose(out[e.EffectID]) // it was sent again, or given up, and so had no answer
		}
		if delete(out, e.EffectID); !answered && e.Sent {
			out[e.EffectID] = e
		}
		if answered && d.recalled[e.EffectID] == nil {
			if d.recalled[e.EffectID] = e; e.Counts() {
				d.purse.book(e, false)
			}
		}
	}
	for id, intent := range out {
		if lose(intent); intent.Kind == receipt.KindTool {
			d.inDoubt[id] = intent
		}
	}
	for _, e := range d.recalled {
		if e.Refusal != nil && e.Refusal.Limit == organism.LimitCalls {
			e.Refusal = d.purse.withLosses(*e.Refusal)
		}
	}
}

// keepDoubts records the writes in doubt that lie past a cut. The run does not
// wait for those, but its receipt must not say that they never happened.
func (d *driver) keepDoubts() {
	if d.machine.unanswered > 0 {
		return
	}
	for _, intent := range d.inDoubt {
		e := *intent
		e.Answer = Answer{Error: organism.Failf(organism.ToolFailed, "the write went out before a crash, and its outcome is unknown")}
		d.machine.Keep(e)
	}
}

// recall answers a request from the journal, if it can.
func (d *driver) recall(r *Request) bool {
	e := d.recalled[r.EffectID]
	if e == nil {
		return false
	}
	if delete(d.recalled, r.EffectID); !r.Matches(e) {
		// Asking anew could repeat a write, so nothing more goes out.
		d.fault(errors.New("the run no longer makes the request that its journal has at " + r.String() + "; resume it with the program that began it"))
		return false
	}
	if d.Recalled != nil {
		d.Recalled(r, e.Answer)
	}
	d.noteSlot(r, e.Answer)
	d.machine.Answer(r, e.Answer)
	return true
}

// answer gives the machine an answer that is new.
func (d *driver) answer(r *Request, answer Answer) {
	if d.canResume() {
		d.noteSlot(r, answer)
		delete(d.inDoubt, r.EffectID)
		if !wroteSlot(r, answer) { // which has its entry
			d.unsaved = append(d.unsaved, r.Record(answer))
			d.owesSync = d.owesSync || r.Question != nil || r.Writes()
		}
	}
	if d.Answered != nil {
		d.Answered(r, r.Record(answer).Answer)
	}
	d.machine.Answer(r, answer)
}

func wroteSlot(r *Request, answer Answer) bool {
	return r.Kind == receipt.KindSlotWrite && answer.Status == "" && answer.Error == nil
}

// save puts the new answers on disk, in one commit with the intents of the
// requests that are starting. It reports whether those may go out.
func (d *driver) save(ctx context.Context) bool {
	if d.Journal == nil {
		return true
	}
	if keeper, ok := d.Journal.(Timekeeper); ok {
		keeper.Clock(d.unsaved, d.starting)
	}
	entries := d.unsaved
	for _, r := range d.starting {
		if r.Kind == receipt.KindModel || r.Kind == receipt.KindTool && r.Writes() {
			entries = append(entries, d.intent(r))
		}
	}
	if len(entries) == 0 {
		return true
	}
	var err error
	onlyReads := len(entries) == len(d.unsaved) && !d.owesSync
	if deferrer, ok := d.Journal.(Deferrer); ok && (len(d.starting) == 0 || onlyReads) {
		err = deferrer.AppendUnsynced(context.WithoutCancel(ctx), entries)
	} else {
		err, d.owesSync = d.Journal.Append(context.WithoutCancel(ctx), entries), false
	}
	if err != nil {
		d.fault(err)
		return false
	}
	d.unsaved = d.unsaved[:0]
	return true
}

// intent also holds the most that a model call can cost, in case it is lost.
func (d *driver) intent(r *Request) receipt.Effect {
	intent := receipt.Effect{EffectID: r.EffectID, Kind: r.Kind, Answer: Answer{Status: receipt.StatusWaiting, Sent: true}}
	if r.Kind == receipt.KindTool {
		intent.RequestDigest = r.bodyDigest
	}
	if h, held := d.purse.holds[r]; held {
		intent.Executor, intent.Usage = h.executor, &h.most
	}
	return intent
}

// fault stops the run as an interrupt would, since it could not be resumed past this point.
func (d *driver) fault(err error) {
	if d.broken == nil {
		d.broken = err
	}
	d.halt()
}

// noteSlot remembers what the run first found in a slot, or last left there.
func (d *driver) noteSlot(r *Request, answer Answer) {
	if r.Cell.Slot == nil || answer.Status != "" || answer.Error != nil {
		return
	}
	slot := [2]string{r.Cell.Slot.Name, r.slotKey()}
	switch _, known := d.seen[slot]; {
	case r.Kind == receipt.KindSlotWrite:
		d.seen[slot] = r.Data.Digest()
	case !known && answer.Output.IsZero():
		d.seen[slot] = value.Digest{}
	case !known:
		d.seen[slot] = answer.Output.Digest()
	}
}

func (w *world) readSlot(ctx context.Context, r *Request) (value.Value, error) {
	if err := w.lockSlots(ctx); err != nil {
		return value.Value{}, err
	}
	return w.Store.Slot(ctx, r.Cell.Slot.Name, r.slotKey())
}

func (w *world) writeSlot(ctx context.Context, r *Request) error {
	if w.Journal == nil {
		return w.Store.SetSlot(ctx, r.Cell.Slot.Name, r.slotKey(), r.Data)
	}
	return w.Journal.WriteSlot(ctx, r.SlotWrite(), r.Record(Answer{}))
}

// lockSlots takes every slot that the run may write, all at once, so that no
// two runs can each hold what the other needs.
func (w *world) lockSlots(ctx context.Context) error {
	names := w.root.WrittenSlots()
	if w.Journal == nil || len(names) == 0 {
		return nil
	}
	return w.Journal.LockSlots(ctx, names)
}

// isStoreFault reports whether an answer says only that the store could not be
// used. Recording that would make a full disk a run's final failure.
func isStoreFault(r *Request, answer Answer) bool {
	return answer.Error != nil && answer.Error.Code == organism.IOFailed && r.Question == nil && r.Tool == nil && r.Kind != receipt.KindSpawn
}
