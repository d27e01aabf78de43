package morphs_test

import (
	"fmt"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
)

// inBubble runs a test whose clock moves only when all of it sleeps.
func inBubble(t *testing.T, test func(*testing.T, rig)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) { test(t, newRig(t)) })
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (r rig) serveAndListen() *updates {
	heard := r.listen()
	r.Serve()
	synctest.Wait()
	return heard
}

func TestATriggerCoolsInEveryProcess(t *testing.T) {
	inBubble(t, func(t *testing.T, r rig) {
		r.Install("bell", `{"state": {"n": 0}, "triggers": [
			{"on": "tool.done", "match": "edit_*", "cooldown": 10, "notify": "{{tab}} used {{tool}}", "state": {"inc": {"key": "n"}}}
		]}`)
		heard := r.serveAndListen()
		for _, tool := range []string{"shell", "edit_file", "edit_again"} {
			r.Bus.Publish(bus.Event{Kind: bus.ToolDone, Tab: "Main", Facts: bus.Facts{Tool: tool}})
			pass(2 * time.Second)
		}
		is(t, heard.String(), "notice: Main used edit_file")

		other, edit := r.another(), map[string]string{"tool": "edit_file"}
		says(t, other.did(other.Simulate(t.Context(), "bell", "tool.done", edit)), "cooling down for 6 s more")
		pass(6 * time.Second)
		says(t, other.did(other.Simulate(t.Context(), "bell", "tool.done", map[string]string{"tool": "shell"})), "no trigger fits")
		says(t, other.did(other.Simulate(t.Context(), "bell", "tool.done", edit)), "state.n: 1 → 2")
		is(t, len(r.receipts("bell")), 3) // its first render, and two firings
	})
}

func TestFiringsAreThreeSecondsApart(t *testing.T) {
	inBubble(t, func(t *testing.T, r rig) {
		r.Install("a", `{"triggers": [{"on": "turn.done", "notify": "x"}, {"on": "turn.done", "notify": "x"}]}`)
		r.Install("b", `{"triggers": [{"on": "turn.done", "notify": "x"}]}`)
		r.Install("c", `{"enabled": false, "triggers": [{"on": "turn.done", "notify": "off"}]}`)
		heard := r.serveAndListen()
		for range 5 {
			r.Bus.Publish(bus.Event{Kind: bus.TurnDone})
		}
		for _, want := range []string{"notice: x", "notice: x; notice: x", "notice: x; notice: x; notice: x", "notice: x; notice: x; notice: x"} {
			pass(2900 * time.Millisecond)
			is(t, heard.String(), want)
			pass(100 * time.Millisecond)
		}
	})
}

func TestTheClockAndIdleness(t *testing.T) {
	inBubble(t, func(t *testing.T, r rig) {
		r.Install("time", fmt.Sprintf(`{"triggers": [
			{"on": "clock", "at": %q, "notify": "Stand up"},
			{"on": "clock", "at": %[1]q, "days": [%q], "notify": "Not today"},
			{"on": "idle", "after": 1, "cooldown": 600, "stage": "What next?"}
		]}`, time.Now().Add(time.Minute).Format("15:04"), time.Now().Add(48*time.Hour).Format("Mon")))
		heard := r.serveAndListen()
		r.Bus.Publish(bus.Event{Kind: bus.TurnStart, TabID: "t"})
		pass(59 * time.Second)
		is(t, heard.String(), "")
		pass(31 * time.Second)
		r.Bus.Publish(bus.Event{Kind: bus.TurnDone, TabID: "t"})
		pass(55 * time.Second)
		is(t, heard.String(), "notice: Stand up")
		pass(40 * time.Second)
		is(t, heard.String(), "notice: Stand up; prompt: What next?")
	})
}

func TestATimerFiresOnceAtZero(t *testing.T) {
	inBubble(t, func(t *testing.T, r rig) {
		r.Install("focus", `{"surface": {"blocks": [{"kind": "timer", "label": "Focus", "seconds": 10}]}, "triggers": [{"on": "timer.done", "cooldown": 5, "notify": "Rest"}]}`)
		heard := r.listen()
		stop := r.Serve()
		start := func() { r.did(r.Press(t.Context(), "focus", "Focus", viewtree.Event{Verb: viewtree.Start})) }
		start()
		pass(9 * time.Second)
		is(t, heard.String(), "")
		pass(20 * time.Second)
		is(t, heard.String(), "notice: Rest")

		// With nobody there at zero, the next command finds that it has ended.
		stop()
		start()
		pass(time.Minute)
		other := r.another()
		says(t, other.did(other.CatchUp(t.Context(), "focus")), "notice: Rest")
	})
}

func TestOnlyALaterLoadOfAPulseIsAChange(t *testing.T) {
	t.Parallel()
	r, server := newRig(t), newAPI(t, `["a"]`)
	r.Install("feed", server.in(`{
		"pulses": [{"id": "p", "url": "$API/rows", "map": {"text": "{{value}}"}}],
		"triggers": [{"on": "pulse.changed", "notify": "{{added}} new", "call": {"url": "$API/hook", "body": {"count": "{{count}}"}}}]
	}`))
	is(t, len(r.refresh("feed").Triggers), 0)
	server.answer(http.StatusOK, `["a", "b", "c"]`)
	says(t, r.refresh("feed"), "notice: 2 new")
	is(t, server.heard("POST"), `POST /hook {"count":"3"}`)
	r.receipts("feed")
}
