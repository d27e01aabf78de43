package organism

import (
	"cmp"
	"slices"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Tool is the signature of an effect that the host performs.
type Tool struct {
	Name            string
	Description     string // shown to a model that may call it
	Inputs, Outputs []Port
	InputOrder      []string // in which a model is shown the inputs, if not as they stand in Inputs
	Effect          Effect   // Write if empty
	Confirm         bool     // a person must approve each call
	Attempts        int      // at a call that fails, if the effect allows more than one
	Cost            int64    // in work units
	MaxOutputBytes  int64    // 256 KiB if zero
}

const defaultToolOutput = 256 << 10

// Effect says what a call of a tool may do to the world.
type Effect string

// The effects of a tool. Only a read is abandoned in flight, and a write is
// never tried twice.
const (
	Read       Effect = "read"
	Idempotent Effect = "idempotent" // a write that does no more when repeated with the same key
	Write      Effect = "write"
)

// Signature returns what a receipt records of the tool. [ReadTool] reads it.
func (t *Tool) Signature() value.Value {
	var order, retry value.Value
	names := t.InputOrder
	if names == nil {
		names = portNames(t.Inputs)
	}
	if !slices.IsSortedFunc(names, value.CompareNames) {
		order = value.Texts(names)
	}
	if t.Attempts > 1 {
		retry = value.Object(member("attempts", value.Int(t.Attempts)))
	}
	return value.Object(
		member("confirm", ifTrue(t.Confirm)), member("cost", value.Int(t.Cost)), member("description", ifText(t.Description)),
		member("effect", value.Text(cmp.Or(t.Effect, Write))), member("inputOrder", order), member("inputs", declarations(t.Inputs)),
		member("maxOutputBytes", value.Int(cmp.Or(t.MaxOutputBytes, defaultToolOutput))),
		member("outputs", declarations(t.Outputs)), member("retry", retry))
}

// ReadTool reads a tool's signature from a file, and adds its problems to check.
func ReadTool(name string, signature document.Node, check *document.Checker) Tool {
	r := reader{Checker: check, maxPorts: maxToolPorts}
	tool := Tool{Name: name}
	if !r.Object(signature, SignatureKeys()...) {
		return tool
	}
	tool.Description = r.Text(signature.Get("description"))
	tool.Inputs = r.ports(signature.Get("inputs"), inputKeys)
	tool.InputOrder = r.inputOrder(signature, tool.Inputs)
	tool.Outputs = r.ports(signature.Get("outputs"), outputKeys)
	tool.Effect = cmp.Or(Effect(r.OneOf(signature.Get("effect"), string(Read), string(Idempotent), string(Write))), Write)
	tool.Confirm = r.Bool(signature.Get("confirm"))
	tool.Attempts = r.toolRetry(signature.Get("retry"), &tool)
	tool.Cost = r.Int(signature.Get("cost"), 0, maxCost)
	tool.MaxOutputBytes = cmp.Or(r.Int(signature.Get("maxOutputBytes"), 1, value.MaxSize), defaultToolOutput)
	return tool
}

// CheckResult says why a result does not fit the signature.
func (t *Tool) CheckResult(result value.Value) *Failure {
	if int64(result.Size()) > t.MaxOutputBytes {
		return Failf(BudgetExhausted, "%s returned %d bytes, over its limit of %d; raise maxOutputBytes in its signature",
			t.Name, result.Size(), t.MaxOutputBytes)
	}
	if result.Kind() != value.KindObject {
		return Failf(TypeMismatch, "%s returned %s, not an object by output port", t.Name, result.Kind())
	}
	for name, v := range result.Members() {
		i := PortIndex(t.Outputs, name)
		if i < 0 {
			return Failf(TypeMismatch, "%s returned %s, which is not one of its outputs", t.Name, value.Text(name).Excerpt())
		}
		if failure := t.Outputs[i].Check(t.Name+" output", v); failure != nil {
			return failure
		}
	}
	return nil
}

// SignatureKeys lists the keys that [ReadTool] takes.
func SignatureKeys() []string {
	return []string{"description", "inputs", "outputs", "effect", "confirm", "retry", "cost", "maxOutputBytes", "inputOrder"}
}

// inputOrder is the written order of the inputs, unless a normal form states it.
func (r *reader) inputOrder(signature document.Node, inputs []Port) []string {
	stated := signature.Get("inputOrder")
	if stated.Missing() {
		return signature.Get("inputs").WrittenKeys()
	}
	order := r.names(stated, 0, maxToolPorts)
	if !slices.Equal(slices.SortedFunc(slices.Values(order), value.CompareNames), portNames(inputs)) {
		r.Add(stated.Problem("the list must name each input once"))
	}
	return order
}

// toolRetry reads the retry of a tool, or of a cell that calls it.
func (r *reader) toolRetry(n document.Node, tool *Tool) int {
	if !n.Missing() && tool != nil && tool.Effect == Write {
		r.refuse(ManifestInvalid, n.KeyProblem("%s is a write, and a second attempt could do it twice", tool.Name).
			WithHint("if it cannot, declare its effect as read or idempotent"))
	}
	return r.retry(n)
}
