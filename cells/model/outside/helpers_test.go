//go:build unix

package outside_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen"
	"github.com/morphogen-go/morphogen/cells/model/outside"
	"github.com/morphogen-go/morphogen/cells/workspace"
	"github.com/morphogen-go/morphogen/internal/acptest"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// TestMain lets the test binary serve as an ACP agent, and as the relay.
func TestMain(m *testing.M) {
	switch {
	case len(os.Args) == 3 && os.Args[1] == "relay":
		_ = outside.Relay(context.Background(), os.Args[2], os.Stdin, os.Stdout)
	case len(os.Args) > 1 && os.Args[1] == "agent":
		acptest.Main(os.Args[2:])
	default:
		m.Run()
	}
}

const (
	engineer = "tools: [workspace.read, workspace.search, workspace.edit, workspace.write, workspace.delete]"
	reviewer = "tools: [workspace.read, workspace.search]"
)

// A site is a work tree that holds a.txt, beside a file that no agent may touch.
type site struct {
	*testing.T
	outer   string
	budgets string
	prices  receipt.Prices
	asks    bool // each change needs a confirmation
}

func newSite(t *testing.T) *site {
	s := &site{T: t, outer: t.TempDir(), budgets: "{}"}
	s.put("a.txt", "one\r\ntwo\r\n")
	s.put("../secret", "hidden")
	return s
}

func (s *site) locate(tree string) (string, error) { return filepath.Join(s.outer, tree), nil }

func (s *site) path(name string) string { return filepath.Join(s.outer, "tree", name) }

func (s *site) put(name, text string) {
	if err := os.MkdirAll(filepath.Dir(s.path(name)), 0o777); err != nil {
		s.Fatal(err)
	}
	if err := os.WriteFile(s.path(name), []byte(text), 0o777); err != nil {
		s.Fatal(err)
	}
}

func (s *site) get(name string) string {
	data, _ := os.ReadFile(s.path(name))
	return string(data)
}

func (s *site) equal(what string, got, want any) {
	s.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		s.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func (s *site) contains(text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

// wantNoScratchLeft returns a check that each program started from now on has been closed.
func (s *site) wantNoScratchLeft() (check func()) {
	scratch := s.TempDir()
	s.Setenv("TMPDIR", scratch)
	return func() {
		left, _ := filepath.Glob(filepath.Join(scratch, "morphogen*"))
		s.equal("what was left behind", left, "[]")
	}
}

// run runs one agent cell with these further keys, and verifies the receipt.
func (s *site) run(ctx context.Context, program outside.Program, keys string) *receipt.Receipt {
	s.Helper()
	agent := outside.New("outsider", program)
	defer agent.Close()
	return s.runWith(ctx, agent.Execute, keys)
}

func (s *site) runWith(ctx context.Context, model scheduler.Executor, keys string) *receipt.Receipt {
	s.Helper()
	host := scheduler.Host{
		Model: model, Tools: map[string]scheduler.Executor{}, Prices: s.prices,
		Quote: func(*scheduler.Request) scheduler.Quote { return scheduler.Quote{Executor: "outsider"} },
	}
	var signatures []organism.Callable
	for _, entry := range workspace.Tools(s.locate) {
		entry.Tool.Confirm = s.asks && entry.Tool.Effect != organism.Read
		signatures, host.Tools[entry.Tool.Name] = append(signatures, entry.Tool), entry.Execute
	}
	o, err := morphogen.Parse([]byte(`---
{budgets: `+s.budgets+`, interface: {outputs: {out: work.out}}, cells: [{
  id: work, kind: agent, system: You mend files., prompt: Mend a.txt., with: {tree: {value: tree}}, view: {inputs: []}, bind: {tree: tree},
  output: {kind: json, schema: {type: object, required: [done], properties: {done: {type: boolean}}}}, `+keys+`}]}`), signatures...)
	if err != nil {
		s.Fatal(err)
	}
	r, err := scheduler.Run(ctx, o, value.Object(), host)
	if err != nil {
		s.Fatal(err)
	}
	encoded := r.Bytes()
	if strings.Contains(string(encoded), s.outer) {
		s.Errorf("the receipt tells where the tree is: %s", encoded)
	}
	if report, err := morphogen.Verify(encoded); err != nil || !report.OK {
		s.Errorf("the receipt does not verify: %v %+v", err, report)
	}
	return r
}

// story tells a run as its tool calls and its end.
func story(r *receipt.Receipt) string {
	var steps []string
	for _, e := range r.Effects {
		for call := range e.Calls.Items() {
			steps = append(steps, call.Get("tool").TextOrEmpty())
		}
	}
	if r.Failure != nil {
		return strings.Join(append(steps, r.Failure.Error()), ", ")
	}
	return strings.Join(append(steps, r.Outputs.Get("out").String()), ", ")
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Errorf("%s: not within a minute", what)
			return
		}
	}
}

func hasEnded(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
}
