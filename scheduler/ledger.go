package scheduler

import (
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// Prices in work units. Fns and tools state their own, and data costs one a byte.
const (
	stepCost    = 100
	attemptCost = 500
)

// A ledger counts what the machine itself can know. Model calls are the
// driver's to count, since only it knows which ones went out.
type ledger struct {
	steps, units int64
	records      int
	bytes        int                   // that this pass puts in the receipt, rounded up
	large        map[value.Digest]bool // the answers among them that are above MaxInline
	overrun      *receipt.Failure
}

// spend books a cost that is known beforehand. If the budget cannot bear it,
// spend books nothing and the caller must do no more.
func (m *Machine) spend(at place, steps, units int64) bool {
	budgets := &m.budgets
	switch {
	case m.ledger.overrun != nil:
	case m.ledger.steps+steps > budgets.MaxSteps:
		m.overrun(at, "the run needs more than its %d steps; raise budgets.maxSteps", budgets.MaxSteps)
	case m.ledger.units+units > budgets.MaxWork:
		m.overrunWork(at)
	default:
		m.ledger.steps += steps
		m.charge(at, units)
		return true
	}
	return false
}

// charge books a cost that is already incurred, to the cell and those around it.
func (m *Machine) charge(at place, units int64) {
	for p := at; ; p = p.frame.parent.at {
		if p.state().work += units; p.frame.parent == nil {
			break
		}
	}
	if m.ledger.units += units; m.ledger.units > m.budgets.MaxWork {
		m.overrunWork(at)
	}
}

func (m *Machine) overrunWork(at place) {
	m.overrun(at, "the run needs more than its %d work units; raise budgets.maxWork", m.budgets.MaxWork)
}

func (m *Machine) overrun(at place, format string, limit int64) {
	if m.ledger.overrun != nil {
		return
	}
	m.ledger.overrun = &receipt.Failure{Failure: *organism.Failf(organism.BudgetExhausted, format, limit)}
	if at.rank != frameEnd {
		m.ledger.overrun.Path = at.path()
	}
	m.setbacks++
}

// recordOverhead is more than the keys and counts of any record or effect take,
// portOverhead more than a port's name and digest, and usageOverhead more than
// the keys and counts of a call's usage.
const (
	recordOverhead = 384
	portOverhead   = 144
	usageOverhead  = 160
)

// countBytes cuts a run before its receipt is too large to be read again.
func (m *Machine) countBytes(at place, n int) {
	if m.ledger.bytes += n; m.ledger.bytes > receipt.MaxSize {
		m.overrun(at, "the run would pass the ceiling of %d MiB a receipt; split it into several runs", receipt.MaxSize>>20)
	}
}

func (m *Machine) countRecord(at place) {
	if at.state().status != abandoned {
		m.ledger.records++
	}
	if most := m.options.MaxRecords; most > 0 && m.ledger.records > most {
		m.overrun(at, "the run has more than the %d records that were expected", int64(most))
	}
	n := recordOverhead + len(at.frame.prefix) + len(at.cell().ID)
	outputs := at.outputs()
	for i := range outputs {
		n += portOverhead + inlineSize(outputs[i].Value)
	}
	if details := at.state().details; details != nil && details.Failure != nil {
		n += details.Failure.Value().Size()
	}
	m.countBytes(at, n)
}

func (m *Machine) countAnswer(e *effect) {
	n := inlineSize(e.Output) + e.Error.Value().Size() + e.Calls.Size() + e.Raw.Size() + len(e.Note) + len(e.Executor)
	if e.Usage != nil {
		n += usageOverhead + value.Text(e.Usage.Model).Size()
	}
	if receipt.IsLarge(e.Output) && !m.ledger.large[e.Output.Digest()] {
		if m.ledger.large == nil {
			m.ledger.large = map[value.Digest]bool{}
		}
		m.ledger.large[e.Output.Digest()] = true
		n += e.Output.Size()
	}
	m.countBytes(e.at, n)
}

func inlineSize(v value.Value) int {
	if receipt.IsLarge(v) {
		return 0
	}
	return v.Size()
}
