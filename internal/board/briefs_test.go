package board

import (
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/internal/paper"
	"github.com/morphogen-go/morphogen/manifests/pipeline"
	"github.com/morphogen-go/morphogen/organism/value"
)

func TestEachGateThatGrantsFilesWarnsOfTheRiskyOnes(t *testing.T) {
	files := []string{"**", ".github/workflows/ci.yml", "web/.npmrc", "web/.gitignore", "../up.txt", "a.txt"}
	for _, doc := range []paper.Doc{
		specDoc(pipeline.Plan{SharedFiles: files}, nil), stuckDoc("", nil, files), exceptionDoc("", pipeline.Review{}, files),
	} {
		warnings := strings.Join(doc.Warnings, "\n")
		for i, file := range files {
			if isRisky := i < 3; strings.Contains(warnings, file) != isRisky {
				t.Errorf("%s, of %s:\n%s", doc.Title, file, warnings)
			}
		}
	}
}

func TestWideningIsOfferedOnlyForFilesThatAreWanted(t *testing.T) {
	for wanted, want := range map[string]string{`[]`: "rd", `["a.txt"]`: "rwd"} {
		gate := Gate{Kind: recoveryGate, Labels: []string{"retry", "widen", "abort"}, inputs: value.MustParse(`{"wanted":` + wanted + `}`)}
		var keys []rune
		for _, choice := range gate.Choices() {
			keys = append(keys, choice.Key)
		}
		if string(keys) != want {
			t.Errorf("for %s the keys are %s", wanted, string(keys))
		}
	}
}

func TestTheWorkSpecListsFilesThatALaterGateAdded(t *testing.T) {
	s := State{Plan: &pipeline.Plan{SharedFiles: []string{"a.txt"}}, Scope: []string{"a.txt", "b.txt"}}
	if spec := s.WorkSpec().Markdown(); !strings.Contains(spec, "**Added at later gates:** `b.txt`") {
		t.Error(spec)
	}
}

func TestAFailureThatWasOvercomeStaysSoWhenItsTaskIsReopened(t *testing.T) {
	for _, c := range []struct {
		status   pipeline.Status
		attempts int
		want     string
	}{
		{pipeline.Failed, 1, "NO_EFFECT."},
		{pipeline.Todo, 1, "NO_EFFECT."},
		{pipeline.Accepted, 2, "Recovered."},
		{pipeline.Done, 2, "Recovered."},
		{pipeline.Todo, 2, "Recovered."},
	} {
		s := State{Tasks: []Task{{Progress: pipeline.Progress{Status: c.status, Attempts: c.attempts, Failures: []pipeline.Failure{{Attempt: 1, Kind: "NO_EFFECT"}}}}}}
		if got := s.RecoveryReports()[0].Verdict.Title; got != c.want {
			t.Errorf("%s after %d attempts: %s", c.status, c.attempts, got)
		}
	}
}
