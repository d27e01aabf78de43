// Package scheduler runs organisms.
//
// A [Machine] is a state machine with no goroutine, clock, randomness or IO.
// It runs every pure cell that is ready, and hands out a [Request] for each
// effect that it needs. A driver gets the answers:
//
//	m, err := scheduler.New(o, args, scheduler.Options{})
//	for r := m.Next(); r != nil; r = m.Next() {
//		m.Answer(r, answerTo(r))
//	}
//	receipt := m.Receipt()
//
// [Run] is the driver for live runs, and works on many requests at once.
//
// # Why order does not matter
//
// What a cell does depends only on the cells upstream of it and on the answers
// to its own requests. The machine never declines to start a cell because of
// something that happened elsewhere: after a failure it goes on asking, and it
// is the driver that answers "cancelled". So any order of answers leads to the
// same records.
//
// The one exception is a run that passes maxSteps or maxWork. Whether it does
// is still independent of order, since the totals only grow; but where it does
// is not. So the machine then starts over, takes one cell at a time in declared
// order with the answers that it has, and cuts the run where that pass stops.
package scheduler

import (
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// Machine is the state of one run. It is not safe for concurrent use.
type Machine struct {
	course
	pass
	scratch
}

// A course is what lasts through both passes of a run.
type course struct {
	organism *organism.Organism
	args     value.Value
	options  Options
	budgets  organism.Budgets
	host     value.Value // what the receipt records of it

	// oneByOne says that the machine has started over, to fix the cut.
	oneByOne bool
	// earlier then holds those effects of the first pass that were handed out
	// and have not been asked for again.
	earlier  map[receipt.EffectID]*effect
	setbacks int // changes whenever a request may have ceased to be needed
}

// Scratch space lets a pure cell allocate nothing but its result.
type scratch struct {
	inputs organism.Inputs
	items  []value.Value
	limits requestLimits

	contextRoom value.Scratch

	rootCover *cover // which the next run shares, if it has the same allowance

	effectPool       freeList[effect]
	conversationPool freeList[conversation]

	firstRoot frame // that of the first pass, which a pooled machine need not allocate
}

// A pass is all that the machine forgets when it starts over.
type pass struct {
	root    *frame
	ready   queue[struct{}] // cells whose producers have settled, and frames to open
	open    []*frame
	records []receipt.Cell // of the frames that have closed

	effects    []*effect
	unanswered int
	unsent     queue[*effect]
	slots      slotOrder

	ledger ledger
}

// Options adjust a machine. The zero Options are the usual ones.
type Options struct {
	// Budgets, like a manifest's, replace those of the root that they name.
	Budgets value.Value
	// Prices are those of the executors that may answer.
	Prices receipt.Prices
	// Trace is told when each cell starts and settles.
	Trace func(Event)
	// MaxRecords, if positive, cuts a run that settles more cells. It keeps the
	// replay of a forged receipt in proportion to that receipt.
	MaxRecords int
}

// New starts a run. args are by input cell and port.
func New(o *organism.Organism, args value.Value, options Options) (*Machine, error) {
	m := new(Machine)
	if err := m.load(o, args, options); err != nil {
		return nil, err
	}
	return m, nil
}

// load starts a run on a machine that is new, or has forgotten its last.
func (m *Machine) load(o *organism.Organism, args value.Value, options Options) error {
	if args.IsZero() {
		args = value.Object()
	}
	m.organism, m.args, m.options, m.budgets, m.host = o, args, options, o.Budgets, hostFacts(o, options)
	if options.Budgets.Len() > 0 || len(options.Prices) > 0 {
		var err error
		if m.budgets, err = o.Budgets.With(document.FromValue("budgets", options.Budgets).Root()); err != nil {
			return err
		}
	}
	if err := m.begin(); err != nil {
		return err
	}
	m.advance()
	return nil
}

// forget keeps nothing of the run but the room that it has grown.
func (m *Machine) forget() {
	for _, e := range m.effects {
		m.effectPool.put(e)
	}
	m.course = course{}
	m.pass = pass{
		ready: queue[struct{}]{emptied(m.ready.entries)}, unsent: queue[*effect]{emptied(m.unsent.entries)},
		open: emptied(m.open), effects: emptied(m.effects),
	}
	m.inputs, m.items, m.firstRoot = emptied(m.inputs), emptied(m.items), frame{cells: emptied(m.firstRoot.cells)}
}

func (m *Machine) begin() error {
	o := m.organism
	if m.root = &m.firstRoot; m.oneByOne { // and the first pass's effects still have their places in that one
		m.root = new(frame)
	}
	if m.rootCover == nil || m.rootCover.allowance != m.budgets.Allowance {
		m.rootCover = &cover{allowance: m.budgets.Allowance}
	}
	m.root.organism, m.root.budgets = o, m.rootCover
	m.ledger.bytes = m.args.Size() + o.Manifest.Closure().Size() + m.host.Size()
	m.openFrame(m.root)
	if err := o.PlaceArgs(m.args, m.root.ports); err != nil {
		return err
	}
	m.closeIfSettled(m.root)
	return nil
}

// advance runs cells until none is ready, or a budget cuts the run.
func (m *Machine) advance() {
	for {
		switch {
		case m.ledger.overrun != nil && !m.oneByOne:
			m.startOver()
		case m.ledger.overrun != nil, m.ready.empty(), m.oneByOne && m.unanswered > 0:
			return
		default:
			if at, _ := m.ready.pop(); at.rank == frameStart {
				m.openChild(at.frame)
			} else {
				m.start(at)
			}
		}
	}
}

func (m *Machine) startOver() {
	m.oneByOne, m.earlier = true, map[receipt.EffectID]*effect{}
	for _, e := range m.effects {
		if e.state != unsent {
			e.stale, e.holdsPermits = true, false
			m.earlier[e.EffectID] = e
		}
	}
	m.setbacks++
	m.pass = pass{}
	_ = m.begin() // the first pass has accepted the arguments
}

// Event reports that a cell has started, or has settled. A machine that starts
// over reports cells again, and the later report holds.
type Event struct {
	Path     string
	Organism *organism.Organism // that holds the cell
	Cell     *organism.Cell
	Status   receipt.Status // "" when the cell starts

	// When the cell starts or is skipped:
	Inputs    []value.Member // by port; those that got nothing are absent
	Delivered []bool         // for each of Cell.Edges

	// When it settles:
	Outputs []value.Member // likewise
	Failure *organism.Failure
}

func member(name string, v value.Value) value.Member { return value.Member{Name: name, Value: v} }
