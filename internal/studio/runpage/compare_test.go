package runpage

import (
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/receipt"
)

func TestAnAnswerIsToldBeforeWhoGaveIt(t *testing.T) {
	var differences []receipt.Difference
	for field := range strings.FieldsSeq("effect.by effect.executor effect.note effect.output effect.requestDigest effect.usage.tokensIn status") {
		differences = append(differences, receipt.Difference{Path: "gate", Field: field})
	}
	var told []string
	for _, d := range telling(differences) {
		told = append(told, d.Field)
	}
	if got, want := strings.Join(told, " "), "effect.requestDigest effect.output effect.by effect.executor effect.note status"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
