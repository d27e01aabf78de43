package outside

import (
	"context"
	"slices"

	"github.com/morphogen-go/morphogen/cells/model/internal/chat"
	"github.com/morphogen-go/morphogen/cells/model/internal/contract"
	"github.com/morphogen-go/morphogen/cells/workspace"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// answerTool takes a typed answer, since no agent can be given a schema for its last message.
const answerTool = "give_final_answer"

// A brief is one request as an outside agent is told it.
type brief struct {
	chat.Transcript
	request  *scheduler.Request
	contract contract.Contract
	veto     workspace.Veto
}

func newBrief(ctx context.Context, r *scheduler.Request) (b *brief, err error) {
	output := r.Cell.Model.Output
	b = &brief{request: r, contract: contract.Stated(&output), veto: workspace.VetoIn(ctx)}
	if output.Type != organism.Text {
		b.contract.Instruction = "When you are done, call " + answerTool + ", by itself. Only if you have no such tool: " + b.contract.Instruction
	}
	if b.Transcript, err = chat.Transcribe(ctx, r, b.contract); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(b.Tools, func(t chat.Tool) bool { return t.Name == answerTool }) {
		return nil, chat.Rejectf("an outside agent needs the name %s for its answer; rename that tool", answerTool)
	}
	if output.Type != organism.Text {
		output.Name = "answer"
		b.Tools = append(b.Tools, chat.Tool{
			Name: answerTool, Description: "Hands in your answer, which ends your work.",
			Schema: organism.OrderedSchema(organism.ObjectSchema([]organism.Port{output}, nil)),
		})
	}
	return b, nil
}

func (b *brief) dropped() value.Value { return b.request.Body.Get("context").Get("droppedTurns") }

// answerIn returns what a call of answerTool hands in.
func answerIn(arguments string) (value.Value, error) {
	inputs, err := value.Parse([]byte(arguments))
	if answer := inputs.Get("answer"); err == nil && !answer.IsZero() {
		return answer, nil
	}
	return value.Value{}, organism.Failf(organism.EffectUnparseable, `the call of %s has no JSON under "answer"`, answerTool)
}

// read fills an answer from a move. The scheduler holds it to the contract.
func (b *brief) read(m move, answer *scheduler.Answer) (err error) {
	switch {
	case len(m.calls) > 0:
		answer.Calls, err = b.Resolve(m.calls)
	case !m.answer.IsZero():
		answer.Output, answer.Raw = m.answer, value.Text(m.answer.String())
	default:
		answer.Raw = value.Text(m.text)
		if answer.Output, err = b.contract.Read(m.text); err != nil {
			err = organism.Failf(organism.EffectUnparseable, "%v", err)
		}
	}
	return err
}

// say passes text on to whoever watches the run.
func (b *brief) say(text string) {
	if b.request.Stream != nil && text != "" {
		b.request.Stream(text)
	}
}
