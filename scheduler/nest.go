package scheduler

import (
	"slices"
	"strconv"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// A nest is an organism, repeat, each or spawn cell at work, with the frames
// that it runs.
type nest struct {
	at     place
	path   string
	child  *organism.Organism
	inputs []value.Value // for the child's interface

	unclosed int
	// results are what each item gave; for a repeat, its last whole round.
	results []result

	fault     *fault // the first that fails this cell
	escaped   *fault // the first that no fail edge of this cell catches
	cancelled bool

	permits permits
}

type result struct {
	outputs []value.Member
	failure *organism.Failure
}

// survives reports whether the cell can commit although the frame has failed.
func (n *nest) survives(f *fault, failed *frame) bool {
	cell := n.at.cell()
	return cell.Kind == organism.KindEach && cell.Child.ContinueOnError ||
		cell.Kind == organism.KindRepeat && f.owner == n && failed.index() > 0
}

// enter begins a nest, unless it would be too deep.
func (m *Machine) enter(at place, child *organism.Organism) *nest {
	if limit := m.budgets.MaxDepth; at.frame.depth() >= limit {
		m.fail(at, organism.Failf(organism.DepthExceeded, "organisms are nested more than %d deep; raise budgets.maxDepth", limit))
		return nil
	}
	m.slots.release(at.frame, at.rank) // the child's cells make their own claims
	return &nest{at: at, path: at.path(), child: child, inputs: make([]value.Value, len(child.Inputs)), unclosed: 1}
}

func (m *Machine) runChild(at place, in organism.Inputs) {
	cell := at.cell()
	n := m.enter(at, cell.Child.Organism)
	if n == nil {
		return
	}
	for i := range in {
		n.inputs[i] = in[i].Value
	}
	if cell.Kind != organism.KindEach {
		m.addFrame(n, 0)
		return
	}
	list := in[cell.Child.Over]
	n.unclosed, n.permits.limit = list.Value.Len(), cell.Child.Concurrency
	switch {
	case list.Value.Kind() != value.KindList:
		m.fail(at, organism.Failf(organism.TypeMismatch, "input %q: expected a list, got %s", list.Name, list.Value.Kind()))
	case n.unclosed > cell.Child.MaxItems:
		m.fail(at, organism.Failf(organism.BudgetExhausted, "the list has %d items, over the limit of %d; raise maxItems", n.unclosed, cell.Child.MaxItems))
	case n.unclosed == 0:
		m.finishEach(n)
	default:
		at.state().detail().Items, n.results = n.unclosed, make([]result, n.unclosed)
		m.addFrame(n, 0)
	}
}

func (m *Machine) runSpawn(at place, manifest, args value.Value) {
	if kind := args.Kind(); kind != value.KindAbsent && kind != value.KindNull && kind != value.KindObject {
		m.fail(at, organism.Failf(organism.TypeMismatch, `input "args": expected an object by interface name, got %s`, kind))
		return
	}
	// Admission is an effect, although most of it is pure, so that a refusal is
	// recorded: a later release may word it differently, or not refuse at all.
	r := &Request{Kind: receipt.KindSpawn, Body: refBody(manifest.Digest().String()), Data: manifest}
	m.askStore(at, r, func(found value.Value) {
		child, _, failure := m.organism.Spawn(manifest, at.cell().Allow, organism.Among(found))
		if failure != nil {
			m.fail(at, failure)
		} else if n := m.enter(at, child); n != nil {
			for i, input := range child.Inputs {
				n.inputs[i] = args.Get(input.Name)
			}
			m.addFrame(n, 0)
		}
	})
}

// addFrame queues a frame to be opened when its turn comes.
func (m *Machine) addFrame(n *nest, index int) {
	prefix := n.path + "/"
	switch n.at.cell().Kind {
	case organism.KindRepeat:
		prefix += "r" + strconv.Itoa(index) + "/"
		n.at.state().detail().Rounds = index + 1
	case organism.KindEach:
		prefix += "i" + strconv.Itoa(index) + "/"
	}
	order := append(slices.Clip(n.at.frame.order), n.at.rank, int32(index))
	budgets := n.at.frame.budgets
	if child := n.at.cell().Child; child != nil && !child.Allowance.Unlimited() {
		budgets = &cover{n.path, child.Allowance, budgets}
	}
	m.ready.push(place{&frame{organism: n.child, parent: n, order: order, prefix: prefix, budgets: budgets}, frameStart}, struct{}{})
}

func (m *Machine) openChild(f *frame) {
	n := f.parent
	m.openFrame(f)
	for i, input := range n.child.Inputs {
		*f.port(input.End) = n.inputs[i]
	}
	if cell := n.at.cell(); cell.Kind == organism.KindEach {
		over := cell.Child.Over
		*f.port(n.child.Inputs[over].End) = n.inputs[over].Index(f.index())
		if next := f.index() + 1; next < len(n.results) {
			m.addFrame(n, next)
		}
	}
	m.closeIfSettled(f)
}

func (m *Machine) childClosed(f *frame, outputs []value.Member) {
	n := f.parent
	n.cancelled = n.cancelled || f.cancelled && f.fault == nil
	switch n.at.cell().Kind {
	case organism.KindEach:
		if n.results[f.index()] = (result{outputs: outputs}); f.fault != nil {
			n.results[f.index()] = result{failure: f.fault.Failure}
		}
		if n.unclosed--; n.unclosed == 0 && !m.settleIfBroken(n) {
			m.finishEach(n)
		}
	case organism.KindRepeat:
		if !m.settleIfBroken(n) {
			m.finishRound(f, outputs)
		}
	case organism.KindSpawn:
		if !m.settleIfBroken(n) {
			m.commitNest(n, member("data", value.Object(outputs...)), member("digest", value.Text(n.child.Manifest.Digest.String())))
		}
	default:
		if !m.settleIfBroken(n) {
			m.commitNest(n, outputs...)
		}
	}
}

// settleIfBroken settles a cell whose frames have all closed, if they failed it
// or were cancelled. The faults were raised when they began.
func (m *Machine) settleIfBroken(n *nest) bool {
	switch {
	case n.escaped != nil:
		n.at.state().detail().Failure = n.escaped.Failure
		m.settle(n.at, failed, false)
	case n.fault != nil:
		n.at.state().detail().Failure = n.fault.Failure
		m.settle(n.at, failed, true)
	case n.cancelled:
		m.settle(n.at, cancelled, false)
	default:
		return false
	}
	n.inputs, n.results = nil, nil
	return true
}

// commitNest commits the outputs. Of two with one name, the later wins.
func (m *Machine) commitNest(n *nest, outputs ...value.Member) {
	for _, output := range outputs {
		n.at.emit(output.Name, output.Value)
	}
	n.inputs, n.results = nil, nil // effects keep the nest alive, for its place
	m.commit(n.at)
}

func (m *Machine) finishRound(f *frame, outputs []value.Member) {
	n := f.parent
	repeat := n.at.cell().Child
	stop := func(why string) {
		m.commitNest(n, slices.Insert(n.results[0].outputs, 0, member("stopped", value.Text(why)))...)
	}
	if f.fault != nil { // the cell's own budget, which it survives
		stop("budget")
		return
	}
	n.results = []result{{outputs: outputs}}
	if until := repeat.Until; until != nil && !outputs[until.Output].Value.IsZero() {
		done, err := until.Guard.Passes(outputs[until.Output].Value)
		if err != nil {
			m.fail(n.at, organism.Failf(organism.ExprFailed, "until: %v", err))
			return
		}
		if done {
			stop("until")
			return
		}
	}
	if f.index()+1 == repeat.MaxRounds {
		stop("rounds")
		return
	}
	for _, carry := range repeat.Carry {
		if v := outputs[carry.Output].Value; !v.IsZero() {
			n.inputs[carry.Input] = v
		}
	}
	m.addFrame(n, f.index()+1)
}

func (m *Machine) finishEach(n *nest) {
	ports := n.at.cell().Outputs
	outputs := make([]value.Member, len(ports))
	items := make([]value.Value, len(n.results))
	for p := range ports {
		name := ports[p].Name
		from := slices.IndexFunc(n.child.Outputs, func(b organism.Binding) bool { return b.Name == name })
		size := 0
		for i, item := range n.results {
			switch {
			case from < 0 && size <= value.MaxSize:
				items[i] = item.summary(i)
			case from < 0 || item.failure != nil:
				items[i] = value.Value{}
			default:
				items[i] = item.outputs[from].Value
			}
			size += items[i].Size()
		}
		list, failure := boundedList("output", name, items)
		if failure != nil {
			m.fail(n.at, failure)
			return
		}
		outputs[p] = member(name, list)
	}
	m.commitNest(n, outputs...)
}

// summary returns the item's entry in the port results.
func (r result) summary(index int) value.Value {
	status, outputs := receipt.StatusFailed, value.Value{}
	if r.failure == nil {
		status, outputs = receipt.StatusCommitted, value.Object(r.outputs...)
	}
	return value.Object(
		member("failure", r.failure.Value()), member("index", value.Int(index)),
		member("outputs", outputs), member("status", value.Text(status)))
}
