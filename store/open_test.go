package store_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/store"
)

// racerVariable makes the test binary write to the store that it names.
const racerVariable = "STORE_TEST_RACER"

func TestMain(m *testing.M) {
	if dir := os.Getenv(racerVariable); dir == "" {
		goleak.VerifyTestMain(m)
	} else if err := race(dir); err != nil {
		log.Fatal(err)
	}
}

const writesPerRacer = 5

// race starts when standard input closes.
func race(dir string) error {
	_, _ = io.Copy(io.Discard, os.Stdin)
	for i := range writesPerRacer {
		s, err := store.Open(dir)
		if err != nil {
			return err
		}
		err = s.SetSlot(context.Background(), strconv.Itoa(os.Getpid()), strconv.Itoa(i), value.Int(i))
		if err := errors.Join(err, s.Close()); err != nil {
			return err
		}
	}
	return nil
}

func TestProcessesRaceToCreate(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	waitHere, startingGun, err := os.Pipe()
	must(t, err)
	defer waitHere.Close()
	racers := make([]*exec.Cmd, 20)
	for i := range racers {
		racers[i] = exec.CommandContext(t.Context(), os.Args[0])
		racers[i].Env = append(os.Environ(), racerVariable+"="+dir)
		racers[i].Stdin, racers[i].Stderr = waitHere, os.Stderr
		must(t, racers[i].Start())
	}
	must(t, startingGun.Close())
	for _, racer := range racers {
		if err := racer.Wait(); err != nil {
			t.Error(err)
		}
	}
	if got, want := rowsIn(t, dir, "slots"), len(racers)*writesPerRacer; got != want {
		t.Errorf("%d writes were kept, want %d", got, want)
	}
}

func TestNewStoreIsPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such modes or names")
	}
	dir := filepath.Join(t.TempDir(), "a b?mode=ro#c%41é", ".morphogen")
	if store.Exists(dir) {
		t.Error("the store exists before it is opened")
	}
	must(t, open(t, dir).PutValue(t.Context(), value.Null()))
	if !store.Exists(dir) {
		t.Error("the store does not exist once it is open")
	}
	for name, want := range map[string]fs.FileMode{
		".": 0o700, ".gitignore": 0o600, "store.db": 0o600, "store.db-wal": 0o600, "store.db-shm": 0o600,
	} {
		info, err := os.Stat(filepath.Join(dir, name))
		must(t, err)
		if got := info.Mode().Perm(); got != want {
			t.Errorf("%s has mode %v, want %v", name, got, want)
		}
	}
}

func TestOnlyAnEmptyFolderIsHiddenFromGit(t *testing.T) {
	empty, shared := t.TempDir(), t.TempDir()
	must(t, os.WriteFile(filepath.Join(shared, "notes.txt"), nil, 0o600))
	for dir, want := range map[string]string{empty: "*\n", shared: ""} {
		open(t, dir)
		if got, _ := os.ReadFile(filepath.Join(dir, ".gitignore")); string(got) != want {
			t.Errorf(".gitignore holds %q, want %q", got, want)
		}
	}
}

func TestOpenLeavesAnExistingFileUntouched(t *testing.T) {
	sql := func(statements string) func(*testing.T, string) {
		return func(t *testing.T, dir string) { execute(t, dir, statements) }
	}
	for name, c := range map[string]struct {
		prepare func(t *testing.T, dir string)
		refusal string
	}{
		"current":          {sql("SELECT 1"), ""},
		"newer":            {sql("PRAGMA journal_mode = DELETE; PRAGMA user_version = 99"), "the store has version 99"},
		"negative version": {sql("PRAGMA user_version = -1"), "the store is damaged"},
		"cut short":        {func(t *testing.T, dir string) { must(t, os.Truncate(fileIn(dir), 5000)) }, "the store is damaged"},
		"no database": {func(t *testing.T, dir string) {
			must(t, os.WriteFile(fileIn(dir), []byte("Dear diary, today I kept this in the wrong file."), 0o600))
		}, "the store is damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			must(t, open(t, dir).Close())
			c.prepare(t, dir)
			before, err := os.ReadFile(fileIn(dir))
			must(t, err)

			s, err := store.Open(dir)
			if c.refusal == "" {
				must(t, err)
				must(t, s.Close())
			} else if want := fileIn(dir) + ": " + c.refusal; !strings.HasPrefix(fmt.Sprint(err), want) {
				t.Errorf("got %v, want %s", err, want)
			}
			if after, _ := os.ReadFile(fileIn(dir)); !bytes.Equal(before, after) {
				t.Error("the file has changed")
			}
		})
	}
}

func TestAnotherWriterHoldsUpOnlyWrites(t *testing.T) {
	dir := t.TempDir()
	must(t, open(t, dir).SetSlot(t.Context(), "seen", "", value.Int(1)))
	other, err := database(t, dir).BeginTx(t.Context(), nil)
	must(t, err)
	_, err = other.ExecContext(t.Context(), "DELETE FROM slots")
	must(t, err)

	s := open(t, dir)
	holds(t, value.Int(1))(s.Slot(t.Context(), "seen", ""))
	impatient, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if err := s.SetSlot(impatient, "seen", "", value.Int(2)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a write past its deadline gave %v", err)
	}
	time.AfterFunc(20*time.Millisecond, func() { _ = other.Rollback() })
	must(t, s.SetSlot(t.Context(), "seen", "", value.Int(3)))
	holds(t, value.Int(3))(s.Slot(t.Context(), "seen", ""))
}
