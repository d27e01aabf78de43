package evidence

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// A Judge decides whether outputs are right. It is an expression or an organism.
type Judge struct {
	Expr    string   `json:"expr,omitzero"`
	Entrant *Entrant `json:"entrant,omitzero"`
	// Inputs are those of judgeInputs that the organism takes.
	Inputs []string `json:"inputs,omitempty"`

	test *organism.Fn
}

// judgeInputs are all that a judge sees, in order. It never learns whose outputs they are.
var judgeInputs = []string{"args", "expect", "outputs"}

// compile makes an expr cell of the expression, so that it is the CEL of manifests.
func (j *Judge) compile() error {
	var inputs, with value.Value
	for _, name := range judgeInputs {
		inputs, with = inputs.With(name, value.Text("json")), with.With(name, value.MustParse(`{"value":{}}`))
	}
	cell := value.MustParse(`{"id":"judge","kind":"expr"}`).With("inputs", inputs).With("with", with).With("expr", value.Text(j.Expr))
	o, err := organism.Loader{}.LoadAlone(document.FromValue("", value.Object().With("cells", value.List(cell))))
	if problems, ok := errors.AsType[document.Problems](err); ok {
		return document.Problem{Message: problems[0].Message, Hint: problems[0].Hint}
	} else if err != nil {
		return err
	}
	j.test = o.Cells[0].Fn
	return nil
}

// checkInterface is for a judge that is an organism.
func (j *Judge) checkInterface() error {
	o := j.Entrant.Organism
	for _, input := range o.Inputs {
		switch port := o.Port(input.End); {
		case slices.Contains(judgeInputs, input.Name) && port.Type != organism.JSON:
			return fmt.Errorf("the judge's input %q must be json, since it gets an object by interface name", input.Name)
		case slices.Contains(judgeInputs, input.Name):
			j.Inputs = append(j.Inputs, input.Name)
		case port.Required():
			return fmt.Errorf("the judge needs the input %q, and is given only args, expect and outputs", input.Name)
		}
	}
	if !slices.Contains(j.Inputs, "outputs") || outputPort(o, "pass") == nil {
		return errors.New(`a judge's interface needs the input "outputs" and the output "pass"`)
	}
	return nil
}

func seenByJudge(c *Case, outputs value.Value) organism.Inputs {
	return organism.Inputs{{Name: "args", Value: c.Args}, {Name: "expect", Value: orEmpty(c.Expect)}, {Name: "outputs", Value: outputs}}
}

func (j *Judge) args(c *Case, outputs value.Value) value.Value {
	return value.Object(slices.DeleteFunc(seenByJudge(c, outputs), func(m value.Member) bool { return !slices.Contains(j.Inputs, m.Name) })...)
}

func (j *Judge) evaluate(c *Case, outputs value.Value) (Verdict, string) {
	result, err := j.test.Run(seenByJudge(c, outputs))
	if err != nil {
		return Unjudged, err.Error()
	}
	if _, isBool := result.Bool(); !isBool {
		return Unjudged, "the judge gave " + result.Excerpt() + ", not true or false"
	}
	return ruling(result), ""
}

// rulingIn reads the verdict in the receipt of a judge's run.
func rulingIn(r *receipt.Receipt) (Verdict, string) {
	if r.Outcome != receipt.Complete {
		return Unjudged, "the judge failed: " + WhyIncomplete(r)
	}
	pass := r.Outputs.Get("pass")
	if verdict := ruling(pass); verdict != Unjudged {
		return verdict, r.Outputs.Get("reason").TextOrEmpty()
	}
	return Unjudged, "the judge gave " + cmp.Or(pass.Excerpt(), "nothing") + `, not true, false, "pass" or "fail"`
}

func ruling(v value.Value) Verdict {
	switch v.String() {
	case `true`, `"pass"`:
		return Passed
	case `false`, `"fail"`:
		return Missed
	}
	return Unjudged
}
