//go:build unix

package cli_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen/organism/value"
)

// A site is a folder in which the real binary runs.
type site struct {
	*testing.T
	dir string
}

func newSite(t *testing.T, files map[string]string) site {
	s := site{t, t.TempDir()}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func (s site) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.Context(), "morphogen", args...) // which TestMain has put on the PATH
	cmd.Dir, cmd.Env = s.dir, []string{"HOME=" + s.dir}
	return cmd
}

// json runs a command, and returns what it printed and its exit status.
func (s site) json(args ...string) (value.Value, int) {
	out, err := s.command(args...).Output()
	status := 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		if status = exit.ExitCode(); status != 3 {
			s.Errorf("morphogen %s: %v\n%s", strings.Join(args, " "), err, exit.Stderr)
		}
	}
	v, _ := value.Parse(out)
	return v, status
}

const crashManifest = `
cells:
  - id: all
    kind: each
    over: n
    maxItems: 4
    with: {n: {value: [a, b, c, d]}}
    manifest:
      interface: {inputs: {n: in.n}}
      cells:
        - {id: in, kind: input, outputs: {n: text}}
        - {id: look, kind: tool, tool: look, with: {n: in.n}}
        - {id: send, kind: tool, tool: send, with: {n: in.n}, after: [look]}
        - {id: read, kind: slot, name: sent, mode: read, default: 0, after: [send]}
        - {id: add, kind: fn, fn: inc.v1, with: {value: read.data}}
        - {id: write, kind: slot, name: sent, mode: write, with: {data: add.value}}
        - {id: again, kind: tool, tool: send, with: {n: {from: in.n, select: value + value}}, after: [send]}`

// A crashWorld counts the calls that reach it, and kills the engine a little
// after the one whose number is due.
type crashWorld struct {
	*httptest.Server
	mu    sync.Mutex
	calls map[string]int
	total int
	due   int
	kill  func()
}

func newCrashWorld(t *testing.T) *crashWorld {
	w := &crashWorld{calls: map[string]int{}}
	w.Server = httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		w.mu.Lock()
		w.calls[r.URL.Path]++
		if w.total++; w.total == w.due {
			w.kill()
		}
		w.mu.Unlock()
		time.Sleep(time.Duration(len(r.URL.Path)%3) * time.Millisecond)
		fmt.Fprint(out, "ok")
	}))
	t.Cleanup(w.Close)
	return w
}

func (w *crashWorld) count(path string) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.calls[path]
}

func (w *crashWorld) site(t *testing.T) site {
	return newSite(t, map[string]string{"m.yaml": crashManifest, "config.yaml": `
tools:
  look: {effect: read, inputs: {n: text}, http: {url: "` + w.URL + `/look/{{n}}"}}
  send: {inputs: {n: text}, http: {method: POST, url: "` + w.URL + `/send/{{n}}"}}`})
}

var kills = flag.Int("kills", 24, "at how many moments a run is killed")

// The engine is killed after each call in turn, and the seed picks how long after.
func TestAKilledRunResumesToTheSameReceipt(t *testing.T) {
	t.Parallel()
	const calls = 12
	moments := *kills
	run := []string{"run", "m.yaml", "--config", "config.yaml"}
	unbroken, _ := newCrashWorld(t).site(t).json(run...)
	var killed, doubted sync.Map
	t.Run("seed", func(t *testing.T) {
		for seed := range uint64(moments) {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				dice, w := rand.New(rand.NewPCG(seed, 4)), newCrashWorld(t)
				s := w.site(t)
				engine, delay := s.command(run...), time.Duration(dice.Int64N(int64(2*time.Millisecond)))
				w.mu.Lock()
				w.due, w.kill = 1+int(seed%calls), func() { time.AfterFunc(delay, func() { _ = engine.Process.Kill() }) }
				err := engine.Start()
				w.mu.Unlock()
				if err != nil {
					t.Fatal(err)
				}
				if engine.Wait() != nil {
					killed.Store(seed, true)
				}
				got, doubts := s.resumeTruthfully(w)
				if doubts > 0 {
					doubted.Store(seed, true)
				}
				if !got.Equal(unbroken) {
					t.Errorf("got %s\nwant %s", got, unbroken)
				}
			})
		}
	})
	count := func(m *sync.Map) (n int) {
		for range m.Range {
			n++
		}
		return n
	}
	if t.Logf("%d runs were killed, %d of them with a write in doubt", count(&killed), count(&doubted)); count(&killed) < moments*3/4 || count(&doubted) == 0 {
		t.Error("too few to show anything")
	}
}

// resumeTruthfully finishes the run, and checks what the world saw of it.
func (s site) resumeTruthfully(w *crashWorld) (receipt value.Value, doubts int) {
	before, _ := s.json("receipt", "last")
	receipt, status := s.json("resume")
	if status == 3 {
		waits, _ := s.json("gates", "--json")
		for wait := range waits.Items() {
			doubts++
			truth := []string{"--retry"}
			if w.count("/send/"+wait.Get("request").Get("inputs").Get("n").TextOrEmpty()) > 0 {
				truth = []string{"--result", `{"status": 200, "body": "ok"}`}
			}
			s.json(append([]string{"resolve", "last", wait.Get("path").TextOrEmpty()}, truth...)...)
		}
		receipt, _ = s.json("resume")
	}
	for i, n := range []string{"a", "b", "c", "d"} {
		if once, twice := w.count("/send/"+n), w.count("/send/"+n+n); once != 1 || twice != 1 {
			s.Errorf("the writes of %s happened %d and %d times", n, once, twice)
		}
		wasAnswered := before.Get("cells").Get(fmt.Sprintf("all/i%d/look", i)).Get("status").TextOrEmpty() == "committed"
		if reads := w.count("/look/" + n); wasAnswered && reads != 1 {
			s.Errorf("an answered read of %s was made %d times", n, reads)
		}
	}
	return receipt, doubts
}

func TestConcurrentRunsLoseNoSlotUpdate(t *testing.T) {
	t.Parallel()
	const processes = 20
	s := newSite(t, map[string]string{"m.yaml": `
cells:
  - {id: read, kind: slot, name: n, mode: read, default: 0}
  - {id: add, kind: fn, fn: inc.v1, with: {value: read.data}}
  - {id: write, kind: slot, name: n, mode: write, with: {data: add.value}}`})
	var running sync.WaitGroup
	for range processes {
		running.Go(func() { s.json("run", "m.yaml") })
	}
	running.Wait()
	if n, _ := s.json("slot", "get", "n"); !n.Equal(value.Int(processes)) {
		t.Errorf("the counter is %s", n)
	}
}
