package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/morphogen-go/morphogen/internal/modeltest"
	"github.com/morphogen-go/morphogen/internal/temporaltest"
)

const payments = `
interface: {inputs: {list: job.list}, outputs: {paid: all.paid}}
cells:
  - {id: job, kind: input, outputs: {list: json}}
  - id: all
    kind: each
    with: {name: job.list}
    over: name
    maxItems: 100
    concurrency: 6
    manifest:
      interface: {inputs: {name: item.name}, outputs: {paid: pay.body}}
      cells:
        - {id: item, kind: input, outputs: {name: text}}
        - {id: word, kind: agent, with: {name: item.name}, prompt: Word the transfer., output: text}
        - {id: pay, kind: tool, tool: pay, with: {name: item.name, words: word.out}}
budgets: {maxAgentCalls: 200, maxSteps: 1000, maxWork: 1000000}
`

const paymentsConfig = `
executors:
  stand-in: {model: openai/test-model, baseUrl: %q}
tools:
  pay:
    inputs: {name: text, words: text}
    timeoutMs: 600000
    http: {method: POST, url: "%s/{{name}}", headers: {Who: "${WHO}"}}
`

// One worker dies between a write and its answer, and later the server dies too.
func TestNothingIsLostOrRepeated(t *testing.T) {
	t.Parallel()
	const items = 24
	server := temporaltest.Start(t)
	u := newUser(t, server)
	var (
		mu      sync.Mutex
		paid    = map[string]int{}
		workers = map[string]*exec.Cmd{}
		writes  atomic.Int64
		halfWay = make(chan struct{})
	)
	bank := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		who, name := r.Header.Get("Who"), r.URL.Path[1:]
		if who != "local" {
			mu.Lock()
			defer mu.Unlock()
			switch paid[name]++; writes.Add(1) {
			case items / 4:
				_ = workers[who].Process.Kill()
			case items / 2:
				close(halfWay)
			}
		}
		fmt.Fprint(w, "paid")
	}))
	t.Cleanup(bank.Close)
	model := modeltest.Start(t, func(modeltest.Call) modeltest.Reply { return modeltest.Reply{Text: "With thanks"} })
	u.write("payments.morphogen.yaml", payments)
	u.write("config.yaml", fmt.Sprintf(paymentsConfig, model.URL, bank.URL))
	var names []string
	for i := range items {
		names = append(names, fmt.Sprintf(`"payee%d"`, i))
	}
	run := []string{"run", "payments.morphogen.yaml", "--arg", "list=[" + strings.Join(names, ",") + "]"}
	mu.Lock()
	for _, who := range []string{"one", "two", "three"} {
		workers[who] = u.worker(t.Name(), "WHO="+who, "--config", "config.yaml", "--concurrency", "2")
	}
	mu.Unlock()

	id := u.must(append(run, u.at, "--detach", "--json", "--worker-timeout", "4s")...).Get("run").TextOrEmpty()
	<-halfWay
	server.Kill()
	server.Revive(t)

	doubts := 0
	there, said, status := u.try("resume", id, u.at)
	for ; status == 3; there, said, status = u.try("resume", id, u.at) {
		for wait := range u.must("gates", id, u.at, "--json").Items() {
			mu.Lock()
			fate := []string{"--retry"}
			if paid[wait.Get("request").Get("inputs").Get("name").TextOrEmpty()] > 0 {
				fate = []string{"--result", `{"body": "paid", "status": 200}`}
			}
			mu.Unlock()
			u.must(append([]string{"resolve", id, wait.Get("path").TextOrEmpty(), u.at}, fate...)...)
			doubts++
		}
	}
	if status != 0 || doubts == 0 {
		t.Fatalf("exit status %d after %d writes in doubt\n%s", status, doubts, said)
	}
	mu.Lock()
	if len(paid) != items || writes.Load() != items {
		t.Errorf("%d payees got %d payments, want one each: %v", len(paid), writes.Load(), paid)
	}
	mu.Unlock()
	u.must("verify", "run.receipt.json")
	u.env = append(u.env, "WHO=local")
	if here := u.must(append(run, "--config", "config.yaml")...); !here.Get("digest").Equal(there.Get("digest")) {
		t.Errorf("an unbroken local run has the digest %s, and this one %s", here.Get("digest"), there.Get("digest"))
	}
}
