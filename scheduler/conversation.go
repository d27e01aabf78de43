package scheduler

import (
	"cmp"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

var modelContract = value.Text("morphogen.effect.v1")

// A conversation is an agent, classifier or gate at work: turns that each end
// in a tool call or the final answer, and attempts within a turn.
type conversation struct {
	machine *Machine
	at      place
	model   *organism.Model

	maxContext, maxOutput int64

	// The view is kept in parts, which many items of an each may share.
	inputs  []value.Member
	toolLog value.Value

	turn, attempt int
	feedback      value.Value
}

func (m *Machine) converse(at place, in organism.Inputs) {
	model, budgets := at.cell().Model, &m.organism.Budgets
	c := &conversation{
		machine: m, at: at, model: model,
		maxContext: cmp.Or(model.MaxContextBytes, budgets.MaxContextBytes),
		maxOutput:  cmp.Or(model.MaxOutputBytes, budgets.MaxOutputBytes),
		inputs:     make([]value.Member, len(model.View.Inputs)),
	}
	for i, port := range model.View.Inputs {
		c.inputs[i] = in[port]
	}
	c.ask()
}

func (c *conversation) ask() {
	context := c.context()
	if size := int64(context.Size()); size > c.maxContext {
		c.machine.fail(c.at, organism.Failf(organism.BudgetExhausted,
			"the view is %d bytes, over the limit of %d; narrow it, or raise %s", size, c.maxContext, limitKey(c.model.MaxContextBytes, "maxContextBytes")))
		return
	}
	if !c.machine.spend(c.at, 0, attemptCost+int64(context.Size())) {
		return
	}
	r := &Request{EffectID: receipt.EffectID{Turn: c.turn, Attempt: c.attempt}, Kind: receipt.KindModel, Body: c.body(context)}
	if c.at.cell().Kind == organism.KindGate {
		r.Kind = receipt.KindGate
	}
	if receipt.IsLarge(r.Body) {
		r.rebuild = func() value.Value { return c.body(c.context()) }
	}
	c.machine.ask(c.at, r, c.hear)
}

// limitKey names the key that set a limit: the cell's, if it has its own.
func limitKey(own int64, key string) string {
	if own > 0 {
		return "the cell's budget." + key
	}
	return "budgets." + key
}

func (c *conversation) context() value.Value {
	view := &c.model.View
	return value.Object(
		member("cells", c.viewedCells()), member("graph", view.Graph), member("inputs", value.Object(c.inputs...)),
		member("note", view.Note), member("toolLog", c.toolLog), member("turn", value.Int(c.turn)))
}

func (c *conversation) viewedCells() value.Value {
	if len(c.model.View.Cells) == 0 {
		return value.Value{}
	}
	var cells []value.Member
	for _, viewed := range c.model.View.Cells {
		at := place{c.at.frame, viewed.Cell}
		var shown []value.Member
		for _, port := range viewed.Ports {
			if output := at.outputs()[port]; !output.Value.IsZero() {
				shown = append(shown, output)
			}
		}
		record := value.Object(member("status", value.Text(at.state().status.recorded())))
		if len(shown) > 0 {
			record = record.With("outputs", value.Object(shown...))
		}
		cells = append(cells, member(at.cell().ID, record))
	}
	return value.Object(cells...)
}

func (c *conversation) body(context value.Value) value.Value {
	fixed := &c.model.Fixed
	return value.Object(
		member("budget", value.Object(member("maxContextBytes", value.Int(c.maxContext)), member("maxOutputBytes", value.Int(c.maxOutput)))),
		member("cellId", fixed.CellID), member("context", context), member("contract", modelContract),
		member("feedback", c.feedback), member("kind", fixed.Kind), member("output", fixed.Output),
		member("path", value.Text(c.at.path())), member("prefill", fixed.Prefill), member("prompt", fixed.Prompt),
		member("route", fixed.Route), member("tools", fixed.Tools))
}

func (c *conversation) hear(a Answer) {
	if a.Error != nil {
		// An executor's own words may hold what a model must not see.
		feedback := "the last attempt got no answer: " + string(a.Error.Code)
		if a.Error.Code == organism.EffectUnparseable {
			feedback = a.Error.Message
		}
		c.retry(a.Error, feedback)
		return
	}
	if size := int64(a.Output.Size()); size > c.maxOutput {
		failure := organism.Failf(organism.BudgetExhausted, "the answer is %d bytes, over the limit of %d", size, c.maxOutput)
		feedback := failure.Message
		failure.Message += "; raise " + limitKey(c.model.MaxOutputBytes, "maxOutputBytes")
		c.retry(failure, feedback)
		return
	}
	c.machine.charge(c.at, int64(a.Output.Size()))
	if callee, inputs := c.toolCall(a.Output); callee != nil {
		c.call(callee, inputs)
		return
	}
	bound, err := c.model.Bind(a.Output)
	if err != nil {
		failure := recordable(organism.Failf(organism.EffectUnparseable, "the answer breaks the output contract: %v", err))
		c.retry(failure, failure.Message)
		return
	}
	if shadow := c.model.Shadow; !shadow.IsZero() && !shadow.Equal(bound) {
		c.at.state().detail().ShadowOut, bound = bound, shadow
	}
	c.at.emit("out", bound)
	if len(c.at.cell().Outputs) > 1 {
		c.at.emit("note", value.Text(a.Note))
	}
	c.machine.commit(c.at)
}

func (c *conversation) retry(failure *organism.Failure, feedback string) {
	if c.attempt+1 == c.model.Attempts {
		c.machine.fail(c.at, failure)
		return
	}
	c.attempt, c.feedback = c.attempt+1, value.Text(feedback)
	c.ask()
}

// toolCall returns the callee that an answer calls, or nil for a final answer.
func (c *conversation) toolCall(answer value.Value) (*organism.Callee, value.Value) {
	if len(c.model.Callees) == 0 {
		return nil, value.Value{}
	}
	name, inputs := answer.Get("tool").TextOrEmpty(), answer.Get("inputs")
	for i := range c.model.Callees {
		if callee := &c.model.Callees[i]; callee.Name == name && inputs.Kind() == value.KindObject {
			return callee, inputs
		}
	}
	return nil, value.Value{}
}

func (c *conversation) call(callee *organism.Callee, given value.Value) {
	m := c.machine
	in, failure := bindInputs(callee, given)
	if failure == nil && c.turn+1 == c.model.MaxTurns {
		// No turn is left to read the result, so the call is not made.
		failure = organism.Failf(organism.BudgetExhausted, "no final answer came in %d turns; raise the cell's budget.maxTurns", c.model.MaxTurns)
	}
	if failure != nil {
		m.fail(c.at, failure)
		return
	}
	returned := func(result value.Value, failure *organism.Failure) {
		if failure != nil && (callee.Tool == nil || failure.Code != organism.ToolFailed) {
			m.fail(c.at, failure)
			return
		}
		c.toolLog = c.toolLog.Append(value.Object(
			member("error", failure.Value()), member("fn", value.Text(callee.Name)), member("inputs", given), member("output", result)))
		c.turn, c.attempt, c.feedback = c.turn+1, 0, value.Value{}
		c.ask()
	}
	if callee.Tool != nil {
		m.callTool(c.at, receipt.EffectID{Turn: c.turn, Call: 1}, callee.Tool, in, returned)
	} else if m.spend(c.at, 0, callee.Fn.Cost) {
		v, failure := callFn(callee.Fn, in)
		if failure == nil {
			failure = callee.Fn.Output.Check(callee.Name+" output", v)
		}
		returned(value.Object(member("value", v)), failure)
	}
}

// bindInputs fills a callee's ports from what a model gave. Surplus is dropped.
func bindInputs(callee *organism.Callee, given value.Value) (organism.Inputs, *organism.Failure) {
	ports := callee.Inputs()
	in := make(organism.Inputs, len(ports))
	for i := range ports {
		port := &ports[i]
		v := given.Get(port.Name)
		switch {
		case !v.IsZero():
		case port.Required():
			return nil, organism.Failf(organism.EffectFailed, "the call of %s lacks the input %q", callee.Name, port.Name)
		case port.Many && port.Default.IsZero():
			v = value.List()
		default:
			v = port.Default
		}
		in[i] = member(port.Name, v)
	}
	return in, checkInputs(ports, in)
}
