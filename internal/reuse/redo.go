package reuse

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// An Action is what a redo does about a request.
type Action string

// The actions.
const (
	Reuse Action = "reuse"
	Set   Action = "set"
	Ask   Action = "ask"
	// Hold fails a write whose recorded call has no result, and may have been done.
	Hold Action = "hold"
	// Renew is, in a plan, for what every run does afresh.
	Renew Action = "renew"
)

// A Step is one request, and what is done about it.
type Step struct {
	Effect   string       `json:"effect"`
	Kind     receipt.Kind `json:"kind"`
	Action   Action       `json:"action"`
	Writes   bool         `json:"writes,omitzero"`
	Executor string       `json:"executor,omitzero"` // that gave the answer
}

const (
	setExecutor = "set"
	clockTool   = "time.now"
)

// A Redo answers the models and tools of one run from a recording, where it
// may. It is safe for concurrent use.
type Redo struct {
	from      *Recording
	overrides Overrides
	byPlace   map[place][]*entry

	mu        sync.Mutex
	holder    map[*entry]receipt.EffectID // no answer is given twice
	steps     []Step
	unreached map[string]string // the part of Set that no request has had
}

// NewRedo prepares a run of o. from may be nil. It refuses overrides that fit no cell.
func NewRedo(o *organism.Organism, from *Recording, overrides Overrides) (*Redo, error) {
	if from == nil {
		from = &Recording{Receipt: new(receipt.Receipt)}
	}
	d := &Redo{from: from, overrides: overrides, byPlace: map[place][]*entry{}, holder: map[*entry]receipt.EffectID{}, unreached: maps.Clone(overrides.Set)}
	for _, rec := range append([]*Recording{from}, from.Ancestors...) {
		for _, effect := range rec.Receipt.Effects {
			e := rec.entries[effect.EffectID]
			if at := placeOf(e.EffectID, e.Kind, e.question); e.writes && !d.accountsFor(at, e) || rec == from && !e.writes && e.succeeded() {
				d.byPlace[at] = append(d.byPlace[at], e)
			}
		}
	}
	return d, overrides.check(o, from.Receipt)
}

// accountsFor reports whether a write adds nothing to what is known: it never
// went out, or a later run of the lineage has reused it or made it again.
func (d *Redo) accountsFor(at place, e *entry) bool {
	if !e.succeeded() && !e.mayHaveWritten() {
		return true
	}
	if d.from.entries[e.EffectID] == e {
		return false
	}
	return slices.ContainsFunc(d.byPlace[at], func(later *entry) bool {
		return later.Path == e.Path || later.succeeded() && later.Output.Equal(e.Output) && later.recording != e.recording
	})
}

// Wrap puts the redo before a host's models and tools. spared is told of each
// request that the host's model does not get.
func (d *Redo) Wrap(host *scheduler.Host, spared func(*scheduler.Request)) {
	model, quote, recalled := host.Model, host.Quote, host.Recalled
	if model == nil {
		model = unanswerable
	}
	host.Model, host.Tools = d.before(model, spared), maps.Clone(host.Tools)
	for name, tool := range host.Tools {
		host.Tools[name] = d.before(tool, func(*scheduler.Request) {})
	}

	// A reused answer is booked to whoever gave it.
	prices := receipt.Prices{}
	maps.Copy(prices, d.from.Receipt.Prices())
	maps.Copy(prices, host.Prices)
	if len(d.overrides.Set) > 0 {
		prices[setExecutor] = receipt.Price{}
	}
	host.Prices = prices
	host.Quote = func(r *scheduler.Request) scheduler.Quote {
		answer, action := d.decide(r)
		if action == Ask && quote != nil {
			return quote(r)
		}
		return scheduler.Quote{Executor: answer.Executor}
	}

	// A resumed run must not hand out again what it reused before.
	host.Recalled = func(r *scheduler.Request, answer scheduler.Answer) {
		if _, action := d.decide(r); r.Kind == receipt.KindModel || r.Kind == receipt.KindTool {
			d.note(r, action, answer)
		}
		if recalled != nil {
			recalled(r, answer)
		}
	}
}

func unanswerable(context.Context, *scheduler.Request) (scheduler.Answer, error) {
	return scheduler.Answer{}, organism.Failf(organism.EffectUnbound,
		"there is no answer to reuse for this request; give the run a model, an executor or scripted responses")
}

func (d *Redo) before(live scheduler.Executor, spared func(*scheduler.Request)) scheduler.Executor {
	return func(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
		answer, action := d.decide(r)
		d.note(r, action, answer)
		if action == Ask {
			return live(ctx, r)
		}
		spared(r)
		return answer, nil
	}
}

// decide gives the same result each time that it sees a request.
func (d *Redo) decide(r *scheduler.Request) (scheduler.Answer, Action) {
	if r.Kind != receipt.KindModel && r.Kind != receipt.KindTool || r.Layer { // today's guards decide
		return scheduler.Answer{}, Ask
	}
	if text, isSet := d.overrides.Set[r.Path]; isSet {
		// The empty usage keeps a budget from estimating one.
		return scheduler.Answer{Output: answerIn(text, r.Cell), Executor: setExecutor, Usage: new(receipt.Usage)}, Set
	}
	if d.overrides.Forces(r.Path) || readsClock(r) {
		return scheduler.Answer{}, Ask
	}
	inDoubt := false
	for e := range d.from.attempts(r) {
		if e.succeeded() && d.claim(e, r) {
			return e.Answer, Reuse
		}
		inDoubt = inDoubt || e.mayHaveWritten()
	}
	if !inDoubt || !r.Writes() {
		// Its item may have moved, or only an earlier run of the lineage got this far.
		for _, e := range d.byPlace[placeOf(r.EffectID, r.Kind, question(r.Body).Digest())] {
			if e.succeeded() && !d.overrides.Forces(e.Path) && d.claim(e, r) {
				return e.Answer, Reuse
			}
			inDoubt = inDoubt || e.mayHaveWritten()
		}
	}
	if r.Writes() && inDoubt {
		return scheduler.Answer{Error: organism.Failf(organism.ToolFailed,
			"the earlier call of %s has no result, and may have written; repeat it with --redo %s, or give its result with --set", r.Tool.Name, r.Path)}, Hold
	}
	return scheduler.Answer{}, Ask
}

func readsClock(r *scheduler.Request) bool {
	return r.Kind == receipt.KindTool && r.Tool.Name == clockTool
}

// claim reports whether a recorded answer is the request's to have.
func (d *Redo) claim(e *entry, r *scheduler.Request) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if _, held := d.holder[e]; !held {
		d.holder[e] = r.EffectID
	}
	return d.holder[e] == r.EffectID
}

func (d *Redo) note(r *scheduler.Request, action Action, answer scheduler.Answer) {
	if r.Layer {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.unreached, r.Path)
	d.steps = append(d.steps, Step{r.String(), r.Kind, action, r.Writes(), answer.Executor})
}

// Unreached lists the paths that were set, and have not been asked so far.
func (d *Redo) Unreached() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Sorted(maps.Keys(d.unreached))
}

// Steps returns what has been done so far.
func (d *Redo) Steps() []Step {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.steps)
}
