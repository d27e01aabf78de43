package decision_test

import (
	"cmp"
	"testing"

	"github.com/morphogen-go/morphogen/cells/internal/decision"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

func TestRead(t *testing.T) {
	var (
		choice   = organism.Port{Type: organism.Choice}
		text     = organism.Port{Type: organism.Text}
		json     = organism.Port{Type: organism.JSON}
		ownsNote = organism.Port{Type: organism.JSON, Schema: value.MustParse(`{"properties":{"note":true}}`)}
	)
	for _, c := range []struct {
		gate         organism.Port
		reply        string
		output, note string // no output means the whole reply
	}{
		{gate: choice, reply: `"approve"`},
		{gate: choice, reply: `{"choice":"approve"}`, output: `"approve"`},
		{gate: choice, reply: `{"choice":"approve","note":"fine"}`, output: `"approve"`, note: "fine"},
		{gate: text, reply: `{"note":"shorter","value":"Hi"}`, output: `"Hi"`, note: "shorter"},
		{gate: choice, reply: `{"note":"fine"}`},
		{gate: choice, reply: `{"choice":"approve","note":1}`},
		{gate: choice, reply: `{"choice":"approve","value":"reject"}`},
		{gate: choice, reply: `{"by":"me","choice":"approve","note":"fine"}`},
		{gate: json, reply: `{"value":1}`},
		{gate: json, reply: `{"note":"","value":null}`, output: `null`},
		{gate: json, reply: `{"note":"fixed","value":{"total":3}}`, output: `{"total":3}`, note: "fixed"},
		{gate: ownsNote, reply: `{"note":"mine","value":1}`},
	} {
		got := decision.Read(c.gate, value.MustParse(c.reply))
		if want := cmp.Or(c.output, c.reply); got.Output.String() != want || got.Note != c.note {
			t.Errorf("%s at a %s gate gave %s and %q, want %s and %q", c.reply, c.gate.Type, got.Output, got.Note, want, c.note)
		}
	}
}
