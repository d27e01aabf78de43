package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/morphogen-go/morphogen/internal/cli"
	"github.com/morphogen-go/morphogen/internal/temporaltest"
	"github.com/morphogen-go/morphogen/internal/waittest"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

func TestMain(m *testing.M) {
	waittest.Overlap(2)
	testscript.Main(m, map[string]func(){
		"morphogen":          func() { os.Exit(cli.Main()) },
		"morphogen-temporal": main,
		"answer-as":          answerAs,
	})
}

// answerAs FOLDER is a model's or a gate's command. It gives the answer that the
// same request has in one of the folder's receipts.
func answerAs() {
	text, _ := io.ReadAll(os.Stdin)
	request, _ := value.Parse(text)
	paths, _ := filepath.Glob(filepath.Join(os.Args[1], "*.json"))
	for _, path := range paths {
		r, _ := receipt.Read(path)
		for _, e := range r.Effects {
			if e.Request.Equal(request) || e.RequestDigest == request.Digest() {
				fmt.Println(e.Output)
				return
			}
		}
	}
	os.Exit(1)
}

func TestOnOneServer(t *testing.T) {
	t.Parallel()
	server := temporaltest.Start(t)
	t.Run("examples", func(t *testing.T) { testExamples(t, server) })
	t.Run("studio", func(t *testing.T) { testStudio(t, server) })
	notTemporal := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(notTemporal.Close)
	testscript.Run(t, testscript.Params{
		Dir: "../../testdata/temporal",
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("AT", "--temporal="+server.Address)
			env.Setenv("NOT_TEMPORAL", notTemporal.Listener.Addr().String())
			env.Setenv("SERVER", server.Address)
			env.Setenv("TEMPORAL_TASK_QUEUE", filepath.Base(env.WorkDir))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "keep": keep, "until": until,
			// swallow: takes a call from the task queue, and does nothing with it.
			"swallow": func(ts *testscript.TestScript, _ bool, _ []string) {
				ts.Check(server.Swallow(t.Context(), ts.Getenv("TEMPORAL_TASK_QUEUE")))
			},
			// served [QUEUE]: waits for a worker.
			"served": func(ts *testscript.TestScript, _ bool, args []string) {
				if queue := append(args, ts.Getenv("TEMPORAL_TASK_QUEUE"))[0]; !server.AwaitWorker(t.Context(), queue) {
					ts.Fatalf("no worker came to %s", queue)
				}
			},
		},
	})
}

// exits STATUS COMMAND...: runs the command, which must end with that status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	if got := statusOf(ts.Exec(args[1], args[2:]...)); strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// keep NAME: sets a variable to what the last command printed.
func keep(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
}

// until TEXT COMMAND...: runs the command until it prints the text.
func until(ts *testscript.TestScript, _ bool, args []string) {
	for range waittest.Looks(2 * time.Minute) {
		if _ = ts.Exec(args[1], args[2:]...); strings.Contains(ts.ReadFile("stdout"), args[0]) {
			return
		}
	}
	ts.Fatalf("it never printed %s", args[0])
}

func statusOf(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}

// A user has a folder, a home and a task queue of their own.
type user struct {
	*testing.T
	server  *temporaltest.Server
	dir, at string
	env     []string
}

func newUser(t *testing.T, server *temporaltest.Server) *user {
	dir := t.TempDir()
	home := filepath.Join(dir, "home")
	return &user{t, server, dir, "--temporal=" + server.Address, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TEMPORAL_TASK_QUEUE=" + t.Name()}}
}

func (u *user) write(name, text string) {
	if err := os.WriteFile(filepath.Join(u.dir, name), []byte(text), 0o600); err != nil {
		u.Fatal(err)
	}
}

func (u *user) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(u.Context(), "morphogen", args...)
	cmd.Dir, cmd.Env = u.dir, u.env
	return cmd
}

func (u *user) try(args ...string) (stdout value.Value, stderr string, status int) {
	cmd, said := u.command(args...), new(bytes.Buffer)
	cmd.Stderr = said
	text, err := cmd.Output()
	stdout, _ = value.ParseWrapped(text, 32)
	return stdout, said.String(), statusOf(err)
}

func (u *user) must(args ...string) value.Value {
	u.Helper()
	stdout, stderr, status := u.try(args...)
	if status != 0 {
		u.Fatalf("morphogen %s: exit status %d\n%s", strings.Join(args, " "), status, stderr)
	}
	return stdout
}

// worker starts one that lasts as long as the test.
func (u *user) worker(queue, env string, flags ...string) *exec.Cmd {
	cmd := u.command(append([]string{"worker", u.at, "--task-queue", queue}, flags...)...)
	cmd.Env, cmd.Stderr = append([]string{env}, u.env...), u.Output()
	if err := cmd.Start(); err != nil {
		u.Fatal(err)
	}
	u.Cleanup(func() { _ = cmd.Wait() })
	if !u.server.AwaitWorker(u.Context(), queue) {
		u.Fatal("the worker did not start")
	}
	return cmd
}
