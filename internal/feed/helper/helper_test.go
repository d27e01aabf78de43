//go:build unix

package helper_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/internal/feed/helper"
)

// TestMain is also an interpreter, whose scripts are one word: "crash", or what to serve.
func TestMain(m *testing.M) {
	if os.Getenv("EMPRYO_CELL") == "" {
		goleak.VerifyTestMain(m)
		return
	}
	script, _ := os.ReadFile(os.Args[1])
	if string(script) == "crash" {
		fmt.Fprintln(os.Stderr, "starting\nbad token", os.Getenv("JIRA_TOKEN"))
		os.Exit(3)
	}
	_ = http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, string(script), os.Args[2:], os.Getenv("EMPRYO_CELL"), os.Getenv("EMPRYO_PARENT_PID"), os.Getenv("OPENAI_API_KEY") == "")
	}))
}

type supervised struct {
	*helper.Helper
	spec     helper.Spec
	statuses chan helper.Status
}

func listen(t *testing.T) (net.Listener, int) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener, listener.Addr().(*net.TCPAddr).Port //nolint:forcetypeassert // it is TCP
}

func save(t *testing.T, folder, script string) {
	if err := os.WriteFile(filepath.Join(folder, "script"), []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, script string, change func(*helper.Spec)) *supervised {
	t.Parallel()
	listener, port := listen(t)
	listener.Close()
	program, _ := os.Executable()
	s := &supervised{statuses: make(chan helper.Status, 100), spec: helper.Spec{
		Morph: "radio", Argv: []string{program, "script", "a;b"}, Port: port, Project: t.TempDir(),
		Secrets: secret.NewKeeper([]string{"JIRA_TOKEN=0123456789abcdef", "OPENAI_API_KEY=sk-0123456789"}),
	}}
	own, _ := filepath.EvalSymlinks(s.spec.Project)
	s.spec.Own = []string{own}
	save(t, s.spec.Project, script)
	if change != nil {
		change(&s.spec)
	}
	s.Helper = helper.Start(t.Context(), s.spec, func(status helper.Status) { s.statuses <- status })
	t.Cleanup(s.Stop)
	return s
}

func (s *supervised) await(t *testing.T, state helper.State, reason string) helper.Status {
	t.Helper()
	for timeout := time.After(time.Minute); ; {
		select {
		case status := <-s.statuses:
			if status.State == state && strings.Contains(status.Reason, reason) {
				return status
			}
		case <-timeout:
			t.Fatalf("it is %+v, and never %s", s.Status(), state)
		}
	}
}

func (s *supervised) serves(t *testing.T) string {
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, fmt.Sprint("http://127.0.0.1:", s.spec.Port), nil)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "nothing"
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return strings.TrimSpace(string(body))
}

func TestRunsRestartsAtAnEditAndStops(t *testing.T) {
	s := start(t, "one", nil)
	s.await(t, helper.Running, "")
	if got, want := s.serves(t), fmt.Sprint("one [a;b] radio ", os.Getpid(), " true"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	save(t, s.spec.Project, "second")
	for s.await(t, helper.Running, ""); !strings.HasPrefix(s.serves(t), "second"); { // it may have seen half an edit
		s.await(t, helper.Running, "")
	}
	if s.Stop(); s.serves(t) != "nothing" {
		t.Error("it lives on")
	}
}

func TestASharedScriptRunsOnlyAsItWasApproved(t *testing.T) {
	s := start(t, "one", func(spec *helper.Spec) { spec.Own, spec.Approved = nil, []helper.Source{{Name: "script", Text: "one"}} })
	s.await(t, helper.Running, "")
	save(t, s.spec.Project, "second")
	if s.await(t, helper.Stopped, "changed since it was approved"); s.serves(t) != "nothing" {
		t.Error("it runs")
	}
}

func TestRestartsAfterLongerWaits(t *testing.T) {
	began := time.Now()
	s := start(t, "crash", func(*helper.Spec) { began = time.Now() })
	for range 3 {
		if status := s.await(t, helper.Stopped, "exit status 3"); status.LastLine() != "bad token [secret]" {
			t.Errorf("got %+v", status)
		}
	}
	if waited := time.Since(began); waited < 1500*time.Millisecond {
		t.Errorf("three starts took only %v", waited)
	}
	save(t, s.spec.Project, "mended")
	s.await(t, helper.Running, "")
}

func TestLeavesAnotherProgramItsPort(t *testing.T) {
	var other net.Listener
	s := start(t, "one", func(spec *helper.Spec) { other, spec.Port = listen(t) })
	s.await(t, helper.Stopped, "another program has the port")
	other.Close()
	s.await(t, helper.Running, "")
}

func TestScriptsStayInTheirFolders(t *testing.T) {
	s := start(t, "one", func(spec *helper.Spec) {
		outside := t.TempDir()
		save(t, outside, "outside")
		spec.Argv[1] = "link"
		if err := os.Symlink(filepath.Join(outside, "script"), filepath.Join(spec.Project, "link")); err != nil {
			t.Fatal(err)
		}
	})
	s.await(t, helper.Stopped, "there is no script link")
}

func TestNamesAMissingInterpreter(t *testing.T) {
	start(t, "one", func(spec *helper.Spec) { spec.Argv[0] = "no-such-bun" }).await(t, helper.Stopped, "no-such-bun is not on the PATH")
}
