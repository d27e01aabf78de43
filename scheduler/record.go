package scheduler

import (
	"cmp"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// Receipt returns the receipt of the run as it stands. While any request lacks
// an answer, its outcome is waiting.
func (m *Machine) Receipt() *receipt.Receipt {
	manifest := m.organism.Manifest
	r := &receipt.Receipt{
		ManifestDigest: manifest.Digest,
		Manifests:      manifest.Closure(),
		Host:           m.host,
		Args:           m.args,
		Outputs:        m.Outputs(),
		Work:           receipt.Work{Steps: m.ledger.steps, Units: m.ledger.units},
		Cells:          m.recordCells(),
		Effects:        m.recordEffects(),
	}
	r.Outcome, r.Failure = m.outcome()
	for i := range r.Effects {
		if e := &r.Effects[i]; e.Counts() {
			r.Work.AgentCalls++
			r.Work.Tokens += e.Usage.Tokens()
			r.Work.Cost = min(r.Work.Cost+m.options.Prices[e.Executor].Of(e.Usage), organism.MaxMoney)
		}
	}
	r.Seal()
	return r
}

// Outputs returns the run's outputs so far, by interface name.
func (m *Machine) Outputs() value.Value {
	return value.Object(m.root.appendOutputs(make([]value.Member, 0, 4))...)
}

// Header returns a receipt of what a run is given, and no more.
func Header(o *organism.Organism, args value.Value, options Options) *receipt.Receipt {
	if args.IsZero() {
		args = value.Object()
	}
	given := receipt.Receipt{ManifestDigest: o.Manifest.Digest, Manifests: o.Manifest.Closure(), Host: hostFacts(o, options)}
	return given.Header(args)
}

func hostFacts(o *organism.Organism, options Options) value.Value {
	facts := o.Signatures()
	if len(options.Prices) > 0 {
		facts = facts.With("prices", options.Prices.Value())
	}
	if options.Budgets.Len() > 0 {
		facts = facts.With("budgets", options.Budgets)
	}
	return facts
}

func (m *Machine) outcome() (receipt.Outcome, *receipt.Failure) {
	switch fault := m.root.fault; {
	case m.unanswered > 0:
		return receipt.Waiting, nil
	case fault != nil:
		return receipt.Failed, &receipt.Failure{Failure: *fault.Failure, Path: fault.path}
	case m.ledger.overrun != nil:
		return receipt.Failed, m.ledger.overrun
	case m.root.unsettled > 0 || m.root.cancelled:
		return receipt.Stuck, nil
	}
	return receipt.Complete, nil
}

func (m *Machine) recordCells() []receipt.Cell {
	var cut *organism.Failure
	if m.ledger.overrun != nil {
		cut = &m.ledger.overrun.Failure
	}
	cells := append(make([]receipt.Cell, 0, len(m.records)+len(m.root.cells)), m.records...)
	for _, f := range m.open {
		cells = f.appendRecords(cells, cut)
	}
	if len(m.records) > 0 || len(m.open) > 1 { // each frame's own are in order
		slices.SortFunc(cells, func(a, b receipt.Cell) int { return strings.Compare(a.Path, b.Path) })
	}
	return cells
}

// appendRecords appends a record for each cell that has one. If a budget has
// cut the run, that is the failure of the cells that were running.
func (f *frame) appendRecords(records []receipt.Cell, cut *organism.Failure) []receipt.Cell {
	for _, rank := range f.organism.ByID {
		at := place{f, rank}
		state := at.state()
		if state.status <= abandoned {
			continue
		}
		record := extend(&records)
		record.Path, record.Status, record.Work, record.Details = at.path(), state.status.recorded(), state.work, state.details
		switch state.status {
		case committed:
			record.Outputs = at.outputs()
			if slices.ContainsFunc(record.Outputs, func(m value.Member) bool { return receipt.IsLarge(m.Value) }) {
				abridge(record)
			}
		case running:
			if ownDetails(record).Failure = cut; cut != nil {
				record.Status = receipt.StatusFailed
			}
		}
	}
	return records
}

// abridge puts digests in the place of a record's large outputs.
func abridge(record *receipt.Cell) {
	var small, digests []value.Member
	for _, output := range record.Outputs {
		if receipt.IsLarge(output.Value) {
			digests = append(digests, member(output.Name, value.Text(output.Value.Digest().String())))
		} else {
			small = append(small, output)
		}
	}
	record.Outputs, ownDetails(record).OutputDigests = small, value.Object(digests...)
}

// ownDetails gives a record details that it does not share with the machine.
func ownDetails(record *receipt.Cell) *receipt.Details {
	details := new(receipt.Details)
	if record.Details != nil {
		*details = *record.Details
	}
	record.Details = details
	return details
}

func (m *Machine) recordEffects() []receipt.Effect {
	// One cell's effects are made in order, and the sort keeps that.
	slices.SortStableFunc(m.effects, func(a, b *effect) int { return a.at.compare(b.at) })
	effects := make([]receipt.Effect, len(m.effects), len(m.effects)+len(m.earlier))
	known := m.largeArgs()
	for i, e := range m.effects {
		effects[i] = e.Effect
		switch {
		case e.state != answered:
			effects[i].Status = receipt.StatusWaiting
		case receipt.IsLarge(e.Output) && known[e.Output.Digest()]:
			effects[i].Output, effects[i].OutputDigest = value.Value{}, e.Output.Digest()
		case receipt.IsLarge(e.Output):
			known[e.Output.Digest()] = true
		case !e.wrote.IsZero() && known != nil:
			known[e.wrote] = true
		}
	}
	for _, e := range m.earlier {
		if e.state == answered {
			effects = append(effects, e.Effect)
			effects[len(effects)-1].Unused = true
		}
	}
	slices.SortFunc(effects[len(m.effects):], func(a, b receipt.Effect) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(a.Turn, b.Turn), cmp.Compare(a.Call, b.Call), cmp.Compare(a.Attempt, b.Attempt), strings.Compare(string(a.Kind), string(b.Kind)))
	})
	return effects
}

// largeArgs returns the digests of the large arguments, which an answer need
// not repeat. It is nil if no answer is large.
func (m *Machine) largeArgs() map[value.Digest]bool {
	if len(m.ledger.large) == 0 {
		return nil
	}
	known := map[value.Digest]bool{}
	for _, ports := range m.args.Members() {
		for _, v := range ports.Members() {
			if receipt.IsLarge(v) {
				known[v.Digest()] = true
			}
		}
	}
	return known
}
