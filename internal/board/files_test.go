package board

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/morphogen-go/morphogen/manifests/pipeline"
)

func TestATasksIDStaysOneHarmlessStepOfAPath(t *testing.T) {
	if got := RecoveryFile("API-01"); got != "recovery/API-01-latest.md" {
		t.Errorf("API-01 has the file %s", got)
	}
	harmless := regexp.MustCompile(`^recovery/[A-Za-z0-9_][A-Za-z0-9_-]{0,100}\.md$`)
	id := rapid.OneOf(rapid.String(), rapid.StringMatching(`[a./\\_ -]{0,4}`), rapid.StringMatching(`a{60,300}`))
	rapid.Check(t, func(t *rapid.T) {
		a, b := id.Draw(t, "a"), id.Draw(t, "b")
		if !harmless.MatchString(RecoveryFile(a)) || a != b && RecoveryFile(a) == RecoveryFile(b) {
			t.Fatalf("%q has the file %s, and %q has %s", a, RecoveryFile(a), b, RecoveryFile(b))
		}
	})
}

func endedWithAFailure() *State {
	s := NoRun()
	s.Status, s.Outcome, s.Plan = Aborted, &pipeline.Outcome{Status: pipeline.Aborted}, &pipeline.Plan{}
	s.Tasks = []Task{{Progress: pipeline.Progress{Task: pipeline.Task{ID: "A-1"}, Failures: []pipeline.Failure{{Kind: "NO_EFFECT"}}}}}
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, s *State, folder string) (names []string) {
	t.Helper()
	written, err := s.Files().Write(folder)
	must(t, err)
	for _, path := range written {
		names = append(names, filepath.Base(path))
	}
	return names
}

func TestOnlyWhatIsLostOrDamagedIsWrittenAgain(t *testing.T) {
	s, folder, outside := endedWithAFailure(), filepath.Join(t.TempDir(), Folder), filepath.Join(t.TempDir(), "mine")
	write(t, s, folder)
	sameSize := []byte(strings.Repeat("x", len(s.Files()[stateFile])))
	must(t, os.WriteFile(filepath.Join(folder, stateFile), sameSize, 0o600))
	must(t, os.RemoveAll(filepath.Join(folder, recoveryFolder)))
	must(t, os.WriteFile(outside, []byte("mine"), 0o600))
	must(t, os.Remove(filepath.Join(folder, specFile)))
	must(t, os.Symlink(outside, filepath.Join(folder, specFile)))
	if got, want := write(t, s, folder), []string{"A-1-latest.md", stateFile, specFile}; !slices.Equal(got, want) {
		t.Errorf("wrote %v, want %v", got, want)
	}
	if got := write(t, s, folder); got != nil {
		t.Errorf("wrote %v once more", got)
	}
	if text, _ := os.ReadFile(outside); string(text) != "mine" {
		t.Errorf("a link was followed, and its file now holds %q", text)
	}
}

func TestNoReportOutlivesItsRun(t *testing.T) {
	folder := filepath.Join(t.TempDir(), Folder)
	write(t, endedWithAFailure(), folder)
	must(t, os.WriteFile(filepath.Join(folder, recoveryFolder, "notes.md"), nil, 0o600))
	write(t, NoRun(), folder)
	top, _ := filepath.Glob(filepath.Join(folder, "*.*"))
	below, _ := filepath.Glob(filepath.Join(folder, "*", "*"))
	if left := strings.ReplaceAll(strings.Join(append(top, below...), " "), folder, ""); left != "/.gitignore /state.json /recovery/notes.md" {
		t.Errorf("the folder holds %s", left)
	}
}

func TestALinkInPlaceOfTheFolderIsRefused(t *testing.T) {
	folder, elsewhere := filepath.Join(t.TempDir(), Folder), t.TempDir()
	must(t, os.Symlink(elsewhere, folder))
	_, err := NoRun().Files().Write(folder)
	if found, _ := os.ReadDir(elsewhere); err == nil || !strings.Contains(err.Error(), "move it away") || len(found) > 0 {
		t.Errorf("the error is %v, and %v was written", err, found)
	}
}
