package cli_test

import (
	"bufio"
	"bytes"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen/internal/browsertest"
	"github.com/morphogen-go/morphogen/internal/waittest"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A studio is "morphogen serve" in a project of its own.
type studio struct {
	t      testing.TB
	dir    string
	url    string // with the token
	origin string
	stop   func()   // interrupts the server, and waits for it
	env    []string // in place of the usual
}

// newStudioProject has the shipped examples in examples/, and some more files.
func newStudioProject(t testing.TB, files map[string]string) *studio {
	t.Helper()
	s := &studio{t: t, dir: filepath.Join(t.TempDir(), "support-desk")}
	if err := os.CopyFS(filepath.Join(s.dir, "examples"), os.DirFS("../../manifests/examples")); err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		s.write(name, text)
	}
	return s
}

// startStudio stops the server when the test ends, so open a browser after it.
func startStudio(t testing.TB, files map[string]string, flags ...string) *studio {
	t.Helper()
	s := newStudioProject(t, files)
	s.serve(flags...)
	return s
}

func (s *studio) serve(flags ...string) {
	s.t.Helper()
	var said bytes.Buffer
	server := s.command(append([]string{"serve", "--no-open"}, flags...)...)
	server.Stderr = &said
	out, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		s.t.Fatal(err)
	}
	s.stop = sync.OnceFunc(func() {
		_ = server.Process.Signal(os.Interrupt)
		if err := server.Wait(); err != nil || s.t.Failed() {
			s.t.Errorf("serve: %v\n%s", err, &said)
		}
	})
	s.t.Cleanup(s.stop)
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		s.t.Fatal("serve printed no address")
	}
	s.url = strings.TrimSpace(line)
	s.origin = homeOf(s.t, s.url)
}

// homeOf returns the origin to which a printed address leads.
func homeOf(t testing.TB, address string) string {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	origin, _, _ := strings.Cut(response.Header.Get("Location"), "/?")
	return origin
}

func (s *studio) write(name, text string) {
	s.t.Helper()
	path := filepath.Join(s.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		s.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		s.t.Fatal(err)
	}
}

func (s *studio) command(args ...string) *exec.Cmd {
	cmd := exec.Command("morphogen", args...) //nolint:noctx // a test's context ends before its clean-up
	home := filepath.Join(s.dir, "..", "home")
	cmd.Dir, cmd.Env = s.dir, append(os.Environ(), "HOME="+home, "XDG_CONFIG_HOME="+home)
	if s.env != nil {
		cmd.Env = s.env
	}
	return cmd
}

// morphogen runs a command in the project, and returns its standard output. A run
// may fail or wait, but bad usage fails the test.
func (s *studio) morphogen(args ...string) string {
	s.t.Helper()
	var said bytes.Buffer
	cmd := s.command(args...)
	cmd.Stderr = &said
	out, err := cmd.Output()
	if err != nil && cmd.ProcessState.ExitCode() != 1 && cmd.ProcessState.ExitCode() != 3 {
		s.t.Fatalf("morphogen %s: %v\n%s", strings.Join(args, " "), err, &said)
	}
	return string(out)
}

// runExample runs one with its scripted answers, and returns the run's id.
func (s *studio) runExample(name string, flags ...string) string {
	s.t.Helper()
	manifests, _ := filepath.Glob(filepath.Join(s.dir, "examples", name+".morphogen.*"))
	s.morphogen(append([]string{"run", manifests[0], "--responses", "examples/" + name + ".responses.json"}, flags...)...)
	return s.lastRun()
}

func (s *studio) lastRun() string {
	s.t.Helper()
	return value.MustParse(s.morphogen("runs", "--json")).Index(0).Get("id").TextOrEmpty()
}

// browse returns a browser that has been admitted, at a page.
func (s *studio) browse(page string) *browsertest.Browser {
	s.t.Helper()
	b := browsertest.Open(s.t)
	_, token, _ := strings.Cut(s.url, "?")
	b.Go(s.origin + page + "?" + token)
	return b
}

// receipt returns a run's, as it now stands.
func (s *studio) receipt(run string) value.Value {
	s.t.Helper()
	return value.MustParse(s.morphogen("receipt", run))
}

// outputs waits for a run to end, and returns its outputs.
func (s *studio) outputs(run string) string {
	s.t.Helper()
	eventually(s.t, "the run ends", func() bool {
		outcome := s.outcome(run)
		return outcome == "complete" || outcome == "failed"
	})
	return s.receipt(run).Get("outputs").String()
}

func (s *studio) outcome(run string) string {
	s.t.Helper()
	for listed := range value.MustParse(s.morphogen("runs", "--json")).Items() {
		if listed.Get("id").TextOrEmpty() == run {
			return listed.Get("outcome").TextOrEmpty()
		}
	}
	return ""
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for range waittest.Looks(time.Minute) {
		if holds() {
			return
		}
	}
	t.Fatalf("waited in vain until %s", what)
}

// shownRun waits for a run's page, and returns its id.
func shownRun(b *browsertest.Browser) string {
	b.WaitFor(`location.pathname.startsWith("/runs/")`)
	return browsertest.Eval[string](b, `location.pathname.split("/")[2]`)
}

func named(field string) string { return `[name="` + field + `"]` }
