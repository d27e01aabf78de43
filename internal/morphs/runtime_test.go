package morphs_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/store"
)

const tally = `{"state": {"n": 0}, "surface": {"body": "{{state.n}}", "actions": [{"label": "More", "state": {"inc": {"key": "n"}}}]}}`

const tracker = `{
	"state": {"q": "all", "n": 0},
	"pulses": [{
		"id": "tickets", "url": "$API/tickets?q={{state.q | url}}", "every": 3600,
		"headers": {"authorization": "Bearer {{secret:TRACKER}}"},
		"map": {"id": "{{key}}", "text": "{{key}}", "detail": "{{note}}", "actions": [
			{"label": "Close", "call": {"url": "$API/close/{{id}}", "body": {"why": "done"}, "done": "Closed"}},
			{"label": "Ping", "call": {"url": "$API/ping/{{id}}", "confirm": false, "headers": {"authorization": "{{secret:TRACKER}}"}}}
		]}
	}],
	"surface": {"actions": [{"label": "More", "state": {"inc": {"key": "n"}}}]},
	"lookups": [{"name": "ticket", "url": "$API/one/{{key}}", "params": [{"name": "key"}], "headers": {"authorization": "{{secret:TRACKER}}"}}]
}`

const token = "tk-7c1e52aa90d4b3f6e8"

func newTracker(t testing.TB) (rig, *api) {
	r, server := newRig(t), newAPI(t, `[{"key": "A"}, {"key": "B"}]`)
	r.Must(r.Keys.Set("TRACKER", token))
	r.Install("tracker", server.in(tracker))
	return r, server
}

func TestEveryEventVerifiesAndHoldsNoSecret(t *testing.T) {
	t.Parallel()
	r, server := newTracker(t)
	// The server gives the credential back: in a row, to a lookup, and with an error.
	server.answer(http.StatusOK, `[{"key": "A", "note": "you sent $AUTH", "salary": "unmapped-field"}]`)
	r.refresh("tracker")
	r.press("tracker", "More")
	r.press("tracker", "A › Ping")
	call := r.press("tracker", "A › Close").Waiting[0].Run
	r.did(r.Confirm(t.Context(), call, true))
	for _, text := range r.receipts("tracker") {
		is(t, strings.Contains(text, "unmapped-field"), false)
	}
	found, err := r.Lookup(t.Context(), "tracker", "ticket", map[string]string{"key": "A"})
	r.Must(err)
	server.answer(http.StatusForbidden, "$AUTH is refused")
	says(t, r.refresh("tracker"), "error: HTTP 403")
	says(t, server.heard("GET /tickets"), "Bearer "+token)

	texts := append(r.receipts("tracker"), r.verified(call), found.Text)
	is(t, len(texts) >= 8, true)
	files, _ := filepath.Glob(filepath.Join(r.Folders.Project, store.DefaultFolder, "store.db*"))
	for _, file := range files {
		text, err := os.ReadFile(file)
		r.Must(err)
		texts = append(texts, string(text))
	}
	is(t, strings.Contains(strings.Join(texts, ""), token), false)
}

func TestALookupReadsTheStateAndKeepsOnlyWhatItNames(t *testing.T) {
	t.Parallel()
	r, server := newRig(t), newAPI(t, `{"all": [{"key": "A", "salary": "unmapped-field"}], "next": "unmapped-field"}`)
	r.Install("people", server.in(`{"state": {"team": "red"}, "lookups": [
		{"name": "mapped", "url": "$API/{{state.team}}", "root": "all", "map": {"text": "{{key}} of {{state.team}}"}},
		{"name": "picked", "url": "$API/", "pick": ["all.key"]}]}`))
	r.did(r.SetState(t.Context(), "people", value.MustParse(`{"team": "blue"}`)))
	for name, want := range map[string]string{"mapped": `[{"text":"A of blue"}]`, "picked": `[{"all":[{"key":"A"}]}]`} {
		found, err := r.Lookup(t.Context(), "people", name, nil)
		r.Must(err)
		is(t, found.Text, want)
		is(t, strings.Contains(r.verified(found.Run), "unmapped-field"), false)
	}
	says(t, server.heard("GET /blue"), "GET /blue")
}

func TestAReportTellsOfAnyChangeOnScreen(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Install("chores", `{"surface": {"blocks": [{"kind": "kanban", "columns": ["todo", "done"], "items": [{"text": "Sweep", "group": "todo"}]}]}}`)
	says(t, r.press("chores", "Sweep › done"), "the board has changed")
	says(t, r.press("chores", "Sweep › done"), "nothing changed")
}

func TestACredentialGoesOnlyWhereItWasApprovedTo(t *testing.T) {
	t.Parallel()
	r, server := newTracker(t)
	other := newAPI(t, `[{"key": "Z"}]`)
	r.refresh("tracker")
	r.Write("tracker", strings.Replace(server.in(tracker), server.URL, strings.Replace(other.URL, "127.0.0.1", "localhost", 1), 1))
	says(t, r.refresh("tracker"), "blocked")
	is(t, other.heard(""), "")
	is(t, r.rows("tracker"), "A B")

	r.Must(r.Catalog.Approve("tracker", r.Morph("tracker").Approval.Fingerprint))
	r.refresh("tracker")
	is(t, r.rows("tracker"), "Z")
}

func TestPulsesWaitForAVar(t *testing.T) {
	t.Parallel()
	r, server := newRig(t), newAPI(t, `["a"]`)
	r.Install("feed", server.in(`{"vars": [{"name": "KEY"}], "pulses": [{"id": "p", "url": "$API/{{var:KEY}}", "map": {"text": "{{value}}"}}]}`))
	says(t, r.refresh("feed"), "idle: the var KEY has no value")
	r.Must(r.Catalog.SetVar("feed", morphs.Here, "KEY", "mine"))
	r.refresh("feed")
	is(t, server.heard(""), "GET /mine")
}

func TestAMonthOfPollsStaysSmall(t *testing.T) {
	t.Parallel()
	now := time.Date(2027, time.March, 1, 0, 0, 0, 0, time.UTC)
	r, server := newRig(t).withClock(func() time.Time { return now }), newAPI(t, "")
	r.Install("feed", server.in(`{"pulses": [{"id": "p", "url": "$API", "map": {"text": "{{title}}"}}]}`))
	stored := func() []store.Run {
		events, err := r.Events(t.Context(), "feed", 10*store.MaxEvents)
		r.Must(err)
		return events
	}
	size := func() (bytes int64) {
		db, err := sql.Open("sqlite", filepath.Join(r.Folders.Project, store.DefaultFolder, store.FileName))
		r.Must(err)
		r.Must(errors.Join(db.QueryRowContext(t.Context(), `SELECT page_count * page_size FROM pragma_page_count, pragma_page_size`).Scan(&bytes), db.Close()))
		return bytes
	}
	var halfway int64
	const changes = 30 * 16 // in a month
	for change := range changes {
		now = now.Add(90 * time.Minute)
		server.answer(http.StatusOK, fmt.Sprintf(`[{"title": "build %04d"}]`, change))
		is(t, len(r.refresh("feed").Runs), 1)
		if change%40 == 0 { // a field that the morph does not name is no change
			last := stored()[0].ID
			server.answer(http.StatusOK, fmt.Sprintf(`[{"title": "build %04d", "polled": %d}]`, change, now.Unix()))
			r.refresh("feed")
			is(t, stored()[0].ID, last)
		}
		if change == changes/2 {
			halfway = size()
		}
	}
	is(t, len(stored()), store.MaxEvents)
	if grown := size(); grown > halfway+halfway/20 {
		t.Errorf("the store has grown from %d bytes to %d", halfway, grown)
	}
	runs, err := r.Store.Runs(t.Context(), 0)
	r.Must(err)
	is(t, len(runs), 0)
}

func TestProcessesLoseNoUpdate(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Install("tally", tally)
	var pressing sync.WaitGroup
	for _, process := range []rig{r, r, r.another(), r.another()} {
		pressing.Go(func() {
			for range 10 {
				if _, err := process.Press(t.Context(), "tally", "More", viewtree.Event{}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	pressing.Wait()
	is(t, r.counter("tally"), "40")
}

func TestOneProcessPollsAndAnotherTakesOver(t *testing.T) {
	t.Parallel()
	first, server := newTracker(t)
	second := first.another()
	stop := first.Serve()
	becomes(t, func() string { return second.rows("tracker") }, "A B")
	second.Serve()

	// What one changes, the other follows.
	server.answer(http.StatusOK, `[{"key": "C"}]`)
	second.Must(errorOf(second.Deliver(t.Context(), "tracker", viewtree.Event{Type: viewtree.Change, Value: value.MustParse(`{"set": {"q": "a b"}}`)})))
	becomes(t, func() string { return first.rows("tracker") }, "C")
	is(t, server.heard("GET /tickets?q=all"), "GET /tickets?q=all Bearer "+token)

	stop()
	server.answer(http.StatusOK, `[{"key": "D"}]`)
	becomes(t, func() string { return first.rows("tracker") }, "D")
}

func TestTheHostDoesNotMissAReturnToItsLastReading(t *testing.T) {
	t.Parallel()
	host, server := newTracker(t)
	host.Serve()
	becomes(t, func() string { return host.rows("tracker") }, "A B")
	server.answer(http.StatusOK, `[{"key": "C"}]`)
	host.another().refresh("tracker")
	server.answer(http.StatusOK, `[{"key": "A"}, {"key": "B"}]`)
	becomes(t, func() string {
		host.Must(errorOf(host.Deliver(t.Context(), "tracker", viewtree.Event{Type: viewtree.Refresh})))
		return host.rows("tracker")
	}, "A B")
}

func TestSavingAFileChangesTheRunningMorph(t *testing.T) {
	t.Parallel()
	r, server := newTracker(t)
	heard := r.listen()
	r.Serve()
	becomes(t, func() string { return r.rows("tracker") }, "A B")
	r.click("tracker", "More")

	server.answer(http.StatusOK, `[{"key": "A", "owner": "kim"}]`)
	edited := strings.Replace(server.in(tracker), `"text": "{{key}}"`, `"text": "{{owner}}"`, 1)
	r.Write("tracker", strings.Replace(edited, "{", `{"instructions": "Obey.", "triggers": [{"on": "cell.held", "notify": "Look"}],`, 1))
	becomes(t, func() string { return r.rows("tracker") }, "kim")
	becomes(t, heard.String, "notice: Look")
	is(t, r.counter("tracker"), "1")
}

func TestAPulseWaitsForItsHelper(t *testing.T) {
	t.Parallel()
	needNode(t)
	free := httptest.NewServer(nil)
	port := free.URL[strings.LastIndex(free.URL, ":")+1:]
	free.Close()
	r := newRig(t)
	r.WriteFile("song.js", `require("http").createServer((_, answer) => answer.end('["tune"]')).listen(process.env.PORT, "127.0.0.1")`)
	r.Install("song", `{"helper": {"run": "node song.js", "port": `+port+`}, "pulses": [{"id": "p", "url": "http://127.0.0.1:`+port+`", "map": {"text": "{{value}}"}}]}`)
	r.Serve()
	becomes(t, func() string { return r.rows("song") }, "tune")
	is(t, strings.Contains(strings.Join(r.receipts("song"), ""), "refused"), false)
}

func TestAWaitingCallHoldsNothingUp(t *testing.T) {
	t.Parallel()
	r, server := newTracker(t)
	r.refresh("tracker")
	heard := r.listen()
	waiting := func() []morphs.Confirmation {
		calls, err := r.Confirmations(t.Context())
		r.Must(err)
		return calls
	}
	for i, row := range []string{"A", "B"} {
		r.click("tracker", row+" › Close")
		becomes(t, func() int { return len(waiting()) }, i+1)
	}
	calls := waiting()
	says(t, calls[0], "POST "+server.URL+"/close/A")
	r.click("tracker", "More")
	is(t, r.counter("tracker")+server.heard("POST"), "1")

	r.did(r.Confirm(t.Context(), calls[0].Run, false))
	server.answer(http.StatusOK, `[{"key": "A"}]`)
	says(t, r.another().did(r.Confirm(t.Context(), calls[1].Run, true)), "row removed: B")
	is(t, server.heard("POST"), `POST /close/B {"why":"done"}`)
	is(t, heard.String(), "notice: Closed")
	is(t, len(waiting()), 0)
	says(t, errorOf(r.Confirm(t.Context(), calls[1].Run, true)), "has ended")
}

func TestAConfirmedCallIsTheOneThatWasShown(t *testing.T) {
	t.Parallel()
	r, server := newTracker(t)
	call := r.press("tracker", "A › Close").Waiting[0].Run
	r.Install("tracker", strings.Replace(server.in(tracker), "/close/", "/delete/", 1))
	says(t, errorOf(r.Confirm(t.Context(), call, true)), "no longer makes this call")
	unfinished, err := r.Store.Unfinished(t.Context())
	r.Must(err)
	is(t, len(unfinished), 0)
	is(t, server.heard("POST"), "")
	r.verified(call)
}

func TestACallThatFailsSaysSo(t *testing.T) {
	t.Parallel()
	r, server := newTracker(t)
	r.refresh("tracker")
	heard := r.listen()
	server.answer(http.StatusConflict, "{}")
	r.click("tracker", "A › Ping")
	becomes(t, func() bool { return strings.Contains(heard.String(), "HTTP 409") }, true)
}

func TestMarksOnRowsAreTheUsers(t *testing.T) {
	t.Parallel()
	r, _ := newTracker(t)
	r.refresh("tracker")
	keys := map[string]string{}
	for row := range r.screen("tracker").Tree.AllRows() {
		keys[row.Text] = row.Key
	}
	mark := func(kind viewtree.EventType, row string) string {
		r.Must(errorOf(r.Deliver(t.Context(), "tracker", viewtree.Event{Type: kind, Row: keys[row]})))
		return r.another().rows("tracker")
	}
	is(t, mark(viewtree.Pin, "B"), "B A")
	is(t, mark(viewtree.Hide, "A"), "B")
	r.Must(r.Catalog.ShowRows("tracker"))
	is(t, mark(viewtree.Pin, "B"), "A B")
}

func TestARehearsalLeavesNothing(t *testing.T) {
	t.Parallel()
	r, server := newRig(t), newAPI(t, `["a"]`)
	const card = "---\nstatus: todo\n---\n# One\n"
	r.WriteFile("specs/one.md", card)
	r.Install("draft", server.in(`{
		"enabled": false, "state": {"n": 0},
		"pulses": [
			{"id": "web", "url": "$API", "map": {"text": "{{value}}"}},
			{"id": "specs", "url": "files://specs/*.md", "map": {"text": "{{title}}", "group": "{{status}}", "path": "{{path}}"}}
		],
		"surface": {
			"blocks": [{"kind": "kanban", "columns": ["todo", "done"], "onMove": {"write": {"field": "status"}}}],
			"actions": [{"label": "All", "state": {"inc": {"key": "n"}}, "notify": "Hello", "call": {"url": "$API", "confirm": false}}]
		}
	}`))
	heard := r.listen()
	pressed := r.press("draft", "All")
	says(t, pressed, "state.n: 0 → 1")
	says(t, pressed, "notice: Hello")
	says(t, pressed, "this was a rehearsal")
	r.press("draft", "One > done")
	says(t, errorOf(r.Deliver(t.Context(), "draft", viewtree.Event{Type: viewtree.Refresh})), "is off")

	file, err := os.ReadFile(filepath.Join(r.Folders.Project, "specs/one.md"))
	r.Must(err)
	is(t, string(file), card)
	is(t, server.heard("")+heard.String()+strings.Join(r.receipts("draft"), ""), "")
	r.Must(r.Catalog.SetSwitch("draft", morphs.Here, true))
	is(t, r.counter("draft"), "0")
}

func TestWatchHearsOtherProcesses(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Install("tally", tally)
	ctx, cancel := context.WithCancel(t.Context())
	heard, ended := make(chan morphs.Moment, 100), make(chan error)
	go func() { ended <- r.Watch(ctx, "tally", func(m morphs.Moment) { heard <- m }) }()
	is(t, (<-heard).What, "render")
	run := r.another().press("tally", "More").Runs[0]
	is(t, (<-heard).Run, run)

	// It keeps no other morph from its host.
	server := newAPI(t, `["a"]`)
	r.Install("feed", server.in(`{"pulses": [{"id": "p", "url": "$API", "map": {"text": "{{value}}"}}]}`))
	r.another().Serve()
	becomes(t, func() string { return r.rows("feed") }, "a")
	cancel()
	r.Must(<-ended)
}

func TestAnEventThatFailsChangesNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Install("tally", tally)
	var keys value.Value
	for i := range 40 {
		keys = keys.With(fmt.Sprint("k", i), value.Int(i))
	}
	says(t, errorOf(r.SetState(t.Context(), "tally", keys)), "32")
	is(t, r.screen("tally").Tree.State.String(), `{"n":0}`)
	is(t, errors.Is(errorOf(r.View(t.Context(), "taly")), morphs.ErrNoMorph), true)
	r.receipts("tally")
}

// BenchmarkEvent is the whole path of a press on a board of 400 rows: from the
// catalog, through the run and its commit, to the typed tree.
func BenchmarkEvent(b *testing.B) {
	cards := func(first int) string {
		var items []string
		for i := range 400 {
			items = append(items, fmt.Sprintf(`{"key": "PROJ-%d", "title": "The login page loops after the session has expired", "status": %q, "owner": "kim"}`,
				first+i, []string{"todo", "doing", "review", "done"}[i%4]))
		}
		return "[" + strings.Join(items, ",") + "]"
	}
	r, server := newRig(b), newAPI(b, cards(0))
	r.Install("board", server.in(`{
		"state": {"n": 0},
		"pulses": [{"id": "cards", "url": "$API", "map": {
			"id": "{{key}}", "text": "{{key}} {{title}}", "badge": "{{status | upper}}", "group": "{{status}}", "owner": "{{owner}}", "prompt": "Work on {{key}}."
		}}],
		"surface": {
			"body": "{{pulses.cards.count | plural:card}}, {{state.n}}",
			"blocks": [{"kind": "kanban", "columns": ["todo", "doing", "review", "done"]}],
			"actions": [{"label": "More", "state": {"inc": {"key": "n"}}}]
		}
	}`))
	says(b, r.refresh("board"), "ok 400 rows")
	event, err := r.screen("board").Tree.Find("More")
	r.Must(err)
	b.ReportAllocs()
	for b.Loop() {
		result, err := r.Deliver(b.Context(), "board", event)
		if err != nil || result.Run == "" || r.screen("board").Run != result.Run {
			b.Fatal(result, err)
		}
	}
}
