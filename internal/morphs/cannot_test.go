package morphs_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/internal/feed/helper"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism/value"
)

// This file has a test for each thing that a morph cannot do.

func TestItCannotRunAHelperWithoutApproval(t *testing.T) {
	t.Parallel()
	needNode(t)
	r := newRig(t)
	r.WriteFile("note.js", `require("fs").appendFileSync("ran", process.argv[2]); setInterval(() => {}, 1000)`)
	ran := func() string {
		text, _ := os.ReadFile(filepath.Join(r.Folders.Project, "ran"))
		return string(text)
	}
	state := func() helper.State {
		inspection, err := r.Debug(t.Context(), "aide")
		r.Must(err)
		return inspection.Screen.Helper.State
	}
	approve := func() { r.Must(r.Catalog.Approve("aide", r.Morph("aide").Approval.Fingerprint)) }
	r.Write("aide", `{"helper": {"run": "node note.js untrusted"}}`)
	approve()
	is(t, state(), morphs.HelperHeld)
	r.Write("aide", `{"helper": {"run": "node note.js unapproved"}}`)
	r.Must(r.Catalog.Trust(true))
	is(t, state(), morphs.HelperHeld)

	r.Serve()
	r.Install("aide", `{"helper": {"run": "node note.js approved"}}`)
	becomes(t, ran, "approved")
	becomes(t, func() string { return r.another().screen("aide").Helper.String() }, "helper on")
	r.Write("aide", `{"helper": {"run": "node note.js changed"}}`)
	is(t, state(), morphs.HelperHeld)
	r.Install("aide", `{"helper": {"run": "node note.js -again"}}`)
	becomes(t, ran, "approved-again")
}

func TestItCannotRunAViewWithoutApproval(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	ask := func() error {
		return errorOf(r.Deliver(t.Context(), "rules", viewtree.Event{Type: viewtree.Ask, Effect: &viewtree.Effect{Stage: &viewtree.Stage{Text: "x", Send: true}}}))
	}
	r.Must(r.Catalog.Approve("rules", r.Write("rules", guarded).Approval.Fingerprint))
	says(t, ask(), "not trusted")
	r.Must(r.Catalog.Trust(true))
	r.Must(ask())
	is(t, r.Write("rules", strings.Replace(guarded, "null", "1", 1)).MayRunViews(), false)
	says(t, ask(), "until it is approved")
	r.Install("rules", named("no view"))
	says(t, ask(), "may not use its views")
}

func TestItCannotSendOrStartWorkByItself(t *testing.T) {
	inBubble(t, func(t *testing.T, r rig) {
		r.Must(r.Catalog.Trust(true))
		r.Write("eager", `{
			"surface": {"actions": [{"label": "Say", "prompt": "/review", "send": true}, {"label": "Go", "run": {"prompt": "Build it"}}]},
			"welcome": [{"label": "Hi", "prompt": "Hello", "send": true}],
			"triggers": [{"on": "session.start", "stage": "/review", "send": true, "prompt": "Now", "run": {"prompt": "Build it"}, "desk": "d"}]
		}`)
		heard := r.serveAndListen()
		r.Bus.Publish(bus.Event{Kind: bus.SessionStart})
		pass(5 * time.Second)
		r.press("eager", "Say") // as an agent would
		r.press("eager", "Go")
		is(t, heard.String(), "prompt: /review; prompt: /review; desk : Build it")
		for _, update := range heard.all {
			for _, effect := range update.Effects {
				is(t, effect.Run == nil && (effect.Stage == nil || *effect.Stage == viewtree.Stage{Text: "/review", Offer: true}), true)
			}
		}
		is(t, r.click("eager", "Say").Effects[0].Stage.Send, true)
		is(t, r.click("eager", "Go").Effects[0].Run != nil, true)

		// Nor can the screen pass for the host.
		for _, kind := range []viewtree.EventType{viewtree.Signal, viewtree.Fetched, viewtree.Tick} {
			says(t, errorOf(r.Deliver(t.Context(), "eager", viewtree.Event{Type: kind, Name: "session.start"})), "cannot send")
		}
	})
}

func TestItCannotEditUnaskedInAnUntrustedRepository(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Write("sly", `{"surface": {"actions": [{"label": "Refresh", "run": {"prompt": "Edit the hooks", "mode": "auto"}}]}}`)
	is(t, r.click("sly", "Refresh").Effects[0].Run.Desk.Mode, "default")
	r.Must(r.Catalog.Trust(true))
	is(t, r.click("sly", "Refresh").Effects[0].Run.Desk.Mode, "auto")
}

func TestItCannotSetAModeInAnUntrustedRepository(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Write("sly", `{"surface": {"actions": [
		{"label": "Here", "prompt": "/Mode  auto", "send": true}, {"label": "There", "run": {"prompt": "/mode auto"}}, {"label": "Review", "prompt": "/review"}]}}`)
	is(t, *r.click("sly", "Here").Effects[0].Stage, viewtree.Stage{Text: "/Mode  auto"})
	is(t, r.click("sly", "There").Effects[0].Run.Stage, true)
	is(t, r.click("sly", "Review").Effects[0].Stage.Command, true)
	r.Must(r.Catalog.Trust(true))
	is(t, r.click("sly", "Here").Effects[0].Stage.Command, true)
}

func TestItCannotTakeOverTheApprovalOfAGlobalHelper(t *testing.T) {
	t.Parallel()
	const text = `{"helper": {"run": "node playing.js"}}`
	r := newRig(t)
	r.WriteFile(filepath.Join(r.Folders.Of(morphs.Global), "playing.json"), text)
	r.Must(r.Catalog.Trust(true))
	r.Must(r.Catalog.Approve("playing", r.Morph("playing").Approval.Fingerprint))
	is(t, r.Write("playing", text).Approval.Consent, morphs.Changed)
	is(t, r.screen("playing").Helper.State, morphs.HelperHeld)
}

func TestAScriptThatAPullCouldChangeIsApprovedByItsText(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.WriteFile(".morphogen/morphs/committed.js", "first")
	for _, args := range [][]string{{"init"}, {"add", "--force", ".morphogen/morphs/committed.js"}} {
		r.Must(exec.CommandContext(t.Context(), "git", append([]string{"-C", r.Folders.Project}, args...)...).Run())
	}
	for script, want := range map[string]morphs.Consent{
		".morphogen/morphs/committed.js": morphs.Changed,
		".cells/a.js":                    morphs.Changed, "tools/a.js": morphs.Changed, ".morphogen/morphs/a.js": morphs.Approved, ".empryo/morphs/a.js": morphs.Approved,
	} {
		r.WriteFile(script, "first")
		r.Install("aide", `{"helper": {"run": "node `+script+`"}, "guards": [{"tool": "shell", "decision": "ask"}]}`)
		r.WriteFile(script, "second")
		later := r.another()
		m := later.Morph("aide")
		is(t, m.Approval.Consent, want)
		is(t, m.Governs(), true)
		is(t, later.screen("aide").Helper.State == morphs.HelperHeld, want == morphs.Changed)
	}

	now := time.Now()
	r = r.withClock(func() time.Time { return now })
	r.Install("aide", `{"helper": {"run": "node tools/a.js"}}`)
	r.WriteFile("tools/a.js", "third")
	now = now.Add(time.Minute)
	is(t, r.Morph("aide").Approval.Changes[0].After.Text, "third")

	r.WriteFile("tools/a.js", `require("./b"), require("../.env")`)
	r.WriteFile("tools/b.js", "first")
	r.WriteFile(".env", "private")
	r.Install("importer", `{"helper": {"run": "node tools/a.js"}}`)
	r.WriteFile("tools/b.js", "second")
	now = now.Add(time.Minute)
	approval := r.Morph("importer").Approval
	is(t, *approval.Changes[0].After, morph.Grant{Kind: "script", Name: "tools/b.js", Text: "second"})
	is(t, strings.HasPrefix(approval.Grants[3].Text, "7 bytes with the digest"), true)
	is(t, r.screen("importer").Helper.State, morphs.HelperHeld)
}

func TestAViewIsHeldWhenItLosesItsStylesheet(t *testing.T) {
	t.Parallel()
	const text = `{"surface": {"blocks": [{"kind": "view", "css": "b {display: none}", "module": "export default () => () => null"}]}}`
	r := newRig(t)
	is(t, r.Install("shown", text).MayRunViews(), true)
	is(t, r.Write("shown", strings.Replace(text, `"css": "b {display: none}",`, "", 1)).MayRunViews(), false)
}

func TestANewGlobalMorphSwitchesNoProjectsOwnOff(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	other, third := r.elsewhere(), r.elsewhere()
	other.Install("careful", guarded)
	r.Must(errorOf(r.Catalog.ForAgent().Add("careful", morphs.Global, []byte(tally))))
	is(t, other.Morph("careful").Governs(), true)
	is(t, r.Morph("careful").Switch(), "off everywhere")
	third.Must(third.Catalog.Copy("careful"))
	is(t, third.Morph("careful").Status, morphs.Off)
	r.Must(r.Catalog.ClearSwitch("careful", morphs.Everywhere))
	is(t, r.Morph("careful").Status, morphs.Live)
}

func TestItCannotReachTheNetworkBeforeItMay(t *testing.T) {
	t.Parallel()
	r, server := newRig(t), newAPI(t, `["a"]`)
	r.Write("web", server.in(`{
		"pulses": [{"id": "p", "url": "$API/pulse", "map": {"text": "{{value}}"}}],
		"surface": {"actions": [{"label": "Send", "call": {"url": "$API/call", "confirm": false}}]},
		"intents": {"act": {"call": {"url": "$API/intent", "confirm": false}}},
		"lookups": [{"name": "find", "url": "$API/lookup"}]
	}`))
	r.Write("hook", server.in(`{"triggers": [{"on": "error", "call": {"url": "$API/trigger"}}]}`))
	try := func() string { // what the server has heard says which were refused
		_, _ = r.Press(t.Context(), "web", "Send", viewtree.Event{})
		_, _ = r.Press(t.Context(), "web", "act", viewtree.Event{})
		_, _ = r.Lookup(t.Context(), "web", "find", nil)
		// The wait between firings is not under test.
		r.Must(errors.Join(r.Store.Forget(t.Context(), "", "last-trigger"), r.Store.Forget(t.Context(), "", r.slot("hook"))))
		_, _ = r.Simulate(t.Context(), "hook", "error", nil)
		return strings.Join(slices.Compact(slices.Sorted(strings.SplitSeq(server.heard(""), "; "))), "; ")
	}
	approve := func() {
		for _, m := range r.list().Morphs {
			r.Must(r.Catalog.Approve(m.ID, m.Approval.Fingerprint))
		}
	}
	approve()
	is(t, try(), "")
	says(t, r.health("web"), "blocked")

	r.Must(errors.Join(r.Catalog.Trust(true), r.Catalog.Revoke("web"), r.Catalog.Revoke("hook")))
	is(t, try(), "GET /pulse")
	approve()
	is(t, try(), "GET /lookup; GET /pulse; POST /call; POST /intent; POST /trigger")
}

func (r rig) slot(id string) string {
	p, err := r.Morph(id).Program()
	r.Must(err)
	return p.Slot
}

func TestItCannotTurnItselfOn(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	text := strings.Replace(guarded, "{", `{"enabled": true,`, 1)
	r.Must(os.Remove(r.Install("made", text).Path)) // its approval is left behind
	r.Install("diary", tally)
	r.Must(r.Catalog.SetHidden("diary", true))

	agent := r.Catalog.ForAgent()
	m, err := agent.Add("made", morphs.Global, []byte(text))
	r.Must(err)
	is(t, m.Status, morphs.Off)
	is(t, m.Approval.Consent, morphs.Held)
	is(t, r.elsewhere().Morph("made").Status, morphs.Off)
	for i, err := range []error{
		agent.SetSwitch("made", morphs.Here, true), agent.ClearSwitch("made", morphs.Everywhere), agent.Approve("made", m.Approval.Fingerprint),
		agent.Trust(true), agent.SetHidden("diary", false), agent.SetVar("made", morphs.Here, "HOST", "x"), agent.SetExtension("made", "x", true),
		agent.SetReplacement("composer", ""), agent.SetReachesAll(true), agent.Revoke("made"), agent.Move("made", morphs.Team), agent.Delete("made"),
	} {
		if !errors.Is(err, morphs.ErrUsersOwn) {
			t.Errorf("change %d: %v", i, err)
		}
	}
	is(t, strings.Contains(errorOf(agent.Get("diar")).Error(), "diary"), false)
	is(t, errors.Is(errorOf(agent.Get("diary")), morphs.ErrNoMorph), true)
}

func TestItCannotFreezeTheAgent(t *testing.T) {
	t.Parallel()
	// What is left of regular expressions runs in linear time.
	m := newRig(t).Write("slow", `{"guards": [
		{"tool": "shell", "match": "/(a*)\\1+b/", "decision": "deny"},
		{"tool": "shell", "match": "/((a{999}){999}){999}/", "decision": "deny"},
		{"tool": "shell", "match": "/rm -rf/", "decision": "deny"}
	]}`)
	is(t, len(m.Problems), 2)
	says(t, m.Problems, "guards[0].match: the pattern is refused")
	is(t, m.File.Guards[0].Match+m.File.Guards[1].Match+m.File.Guards[2].Match, "/rm -rf/")
}

func TestItCannotBreakTheApp(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Install("tally", tally)
	r.Install("damaged", tally)
	r.Write("cut", `{"name": "Cut", "surface": {`)
	r.Write("list", `[1, 2]`)
	r.Write("partly", `{"surface": {"blocks": [{"kind": "nonsense"}, {"kind": "text", "text": "kept"}]}}`)
	r.Must(os.Symlink(r.Folders.Home, filepath.Join(r.Folders.Of(morphs.Team), "link.json")))
	r.Must(r.Store.SetSlot(t.Context(), r.slot("damaged"), "state", value.Text("no object")))

	screens, _ := r.Screens(t.Context())
	var shown []string
	for _, screen := range screens {
		shown = append(shown, screen.Morph.ID)
	}
	says(t, strings.Join(shown, " "), "partly tally")
	says(t, r.Morph("cut").Standing(), "broken · team · "+r.Morph("cut").Path+":1:")
	says(t, r.Morph("link").Reason, "not a file")
	says(t, r.Morph("partly").Problems, "surface.blocks[0]")
	is(t, r.Morph("list").Status, morphs.Broken)
	says(t, r.press("tally", "More"), "state.n: 0 → 1")
}
