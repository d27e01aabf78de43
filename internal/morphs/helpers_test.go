package morphs_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/morphs/morphstest"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/verify"
)

var replays = verify.NewBatch(cells.Builtins())

// A rig is a project, with what the tests of this package ask of it.
type rig struct {
	*morphstest.Project
	t testing.TB
}

func newRig(t testing.TB) rig { return rig{morphstest.New(t), t} }

// another stands for a second process.
func (r rig) another() rig { return r.withClock(time.Now) }

func (r rig) withClock(now func() time.Time) rig {
	return rig{morphstest.Open(r.t, r.Folders, now), r.t}
}

func (r rig) did(report *morphs.Report, err error) *morphs.Report {
	r.t.Helper()
	r.Must(err)
	return report
}

func (r rig) press(id, target string) *morphs.Report {
	r.t.Helper()
	return r.did(r.Press(r.t.Context(), id, target, viewtree.Event{}))
}

func (r rig) refresh(id string) *morphs.Report {
	r.t.Helper()
	return r.did(r.Refresh(r.t.Context(), id))
}

func (r rig) screen(id string) *morphs.Screen {
	r.t.Helper()
	screen, err := r.View(r.t.Context(), id)
	r.Must(err)
	return screen
}

func (r rig) counter(id string) string { return r.screen(id).Tree.State.Get("n").String() }

func (r rig) health(id string) string { return r.screen(id).Tree.Pulses[0].Health() }

func (r rig) rows(id string) string {
	var texts []string
	for row := range r.screen(id).Tree.AllRows() {
		texts = append(texts, row.Text)
	}
	return strings.Join(texts, " ")
}

// click delivers what a click on the screen would.
func (r rig) click(id, target string) morphs.Result {
	r.t.Helper()
	event, err := r.screen(id).Tree.Find(target)
	r.Must(err)
	result, err := r.Deliver(r.t.Context(), id, event)
	r.Must(err)
	return result
}

// receipts returns those of a morph's stored runs, each verified from its bytes alone.
func (r rig) receipts(id string) (texts []string) {
	r.t.Helper()
	runs, err := r.History(r.t.Context(), id)
	r.Must(err)
	for _, run := range runs {
		texts = append(texts, r.verified(run.ID))
	}
	return texts
}

func (r rig) verified(id string) string {
	r.t.Helper()
	run, err := r.Store.FindRun(r.t.Context(), id)
	r.Must(err)
	stored, err := r.Store.Receipt(r.t.Context(), run.Digest)
	r.Must(err)
	parsed, err := receipt.Parse(id, stored.Bytes())
	r.Must(err)
	if result, _, err := replays.Observe(parsed, verify.Observer{}); err != nil || !result.OK {
		r.t.Fatalf("%s does not verify: %+v, %v", run.Title, result, err)
	}
	return string(stored.Bytes())
}

// updates collects what the runtime tells the app.
type updates struct {
	mu  sync.Mutex
	all []morphs.Update
}

func (r rig) listen() *updates {
	u := new(updates)
	r.t.Cleanup(r.Subscribe(func(update morphs.Update) {
		u.mu.Lock()
		defer u.mu.Unlock()
		u.all = append(u.all, update)
	}))
	return u
}

func (u *updates) String() string {
	u.mu.Lock()
	defer u.mu.Unlock()
	var lines []string
	for _, update := range u.all {
		for _, effect := range update.Effects {
			lines = append(lines, morphs.Describe(effect))
		}
	}
	return strings.Join(lines, "; ")
}

func needNode(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil && os.Getenv("CI") == "" {
		t.Skip("node is not installed")
	}
}

func is[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func says(t testing.TB, got any, want string) {
	t.Helper()
	text := ""
	switch got := got.(type) {
	case string:
		text = got
	case error:
		text = got.Error()
	case interface{ String() string }:
		text = got.String()
	}
	if !strings.Contains(text, want) {
		t.Fatalf("got %q, want it to say %q", text, want)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func becomes[T comparable](t testing.TB, look func() T, want T) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); look() != want; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it is still %v, and not %v", look(), want)
		}
	}
}

// An api is a loopback server that gives one answer, and notes each request.
type api struct {
	*httptest.Server
	mu       sync.Mutex
	status   int
	body     string
	requests []string
}

func newAPI(t testing.TB, body string) *api {
	a := &api{status: http.StatusOK, body: body}
	a.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent, _ := io.ReadAll(r.Body)
		a.mu.Lock()
		defer a.mu.Unlock()
		a.requests = append(a.requests, strings.Join(strings.Fields(r.Method+" "+r.URL.String()+" "+r.Header.Get("Authorization")+" "+string(sent)), " "))
		w.WriteHeader(a.status)
		fmt.Fprint(w, strings.ReplaceAll(a.body, "$AUTH", r.Header.Get("Authorization")))
	}))
	t.Cleanup(a.Close)
	return a
}

func (a *api) answer(status int, body string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.status, a.body = status, body
}

// heard lists the requests that start with a prefix.
func (a *api) heard(prefix string) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return strings.Join(slices.DeleteFunc(slices.Clone(a.requests), func(r string) bool { return !strings.HasPrefix(r, prefix) }), "; ")
}

// in points a morph at the server.
func (a *api) in(morph string) string { return strings.ReplaceAll(morph, "$API", a.URL) }
