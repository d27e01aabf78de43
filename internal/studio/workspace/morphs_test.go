package workspace_test

import (
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/morphogen-go/morphogen/internal/browsertest"
	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/modeltest"
	"github.com/morphogen-go/morphogen/internal/morphs"
)

func message(text string) chat.Message { return chat.Message{Text: text} }

// tracker stands in for a morph's API. It has a picture, and passes on what is posted.
func tracker(t *testing.T) (url string, posted <-chan string) {
	bodies := make(chan string, 8)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			_ = png.Encode(w, image.NewGray(image.Rect(0, 0, 4, 4)))
			return
		}
		body, _ := io.ReadAll(r.Body)
		bodies <- string(body)
	}))
	t.Cleanup(server.Close)
	return server.URL, bodies
}

const deck = `{
	"name": "Deck", "accent": "#d9480f", "state": {"n": 0, "oncall": false},
	"status": {"text": "{{state.n}} pressed", "tone": "accent", "state": {"inc": "n"}},
	"toolbar": [
		{"label": "Count", "glyph": "zap", "state": {"inc": "n"}, "notify": "Counted", "notifyTone": "success", "notifyDetail": "One more"},
		{"label": "Focus", "glyph": "maximize", "layout": {"sidebar": false, "context": false, "map": true}},
		{"label": "On call", "glyph": "bell", "state": {"set": {"oncall": true, "cover": "API/cover.png"}}},
		{"label": "Off call", "glyph": "coffee", "state": {"set": {"oncall": false, "cover": ""}}},
		{"label": "Post", "glyph": "send", "call": {"url": "API/post", "body": {"n": "{{state.n}}"}, "done": "Posted"}},
		{"label": "Picture", "glyph": "image", "attach": "API/cover.png"}
	],
	"palette": [
		{"label": "Open the dialog", "open": "dialog"}, {"label": "Open the sheet", "open": "sheet"}, {"label": "Open the drawer", "open": "drawer"},
		{"label": "The log", "open": "extension:log"}, {"label": "Spending", "prompt": "/usage"}, {"label": "Unknown", "prompt": "/routing"}, {"label": "Sly", "prompt": "/cells revoke deck"},
		{"label": "Bold", "prompt": "/mode auto"}
	],
	"welcome": [{"label": "Plan my day", "icon": "calendar", "prompt": "Plan my day."}],
	"commands": [
		{"name": "ticket", "desc": "Work on a ticket", "prompt": "Work on this ticket:"}, {"name": "again", "desc": "Loops", "prompt": "/again"},
		{"name": "usage", "desc": "Loses to the built-in one", "prompt": "This is never sent."}
	],
	"reflexes": [{"keys": "mod+shift+1", "prompt": "Run the tests."}],
	"popups": [
		{"id": "dialog", "title": "A dialog", "body": "Short.", "blocks": [{"kind": "text", "text": "In the dialog"}], "actions": [{"label": "Ask", "tone": "primary", "prompt": "Explain."}]},
		{"id": "sheet", "title": "A sheet", "shape": "sheet", "blocks": [{"kind": "text", "text": "In the sheet: {{state.n}}"}]},
		{"id": "drawer", "title": "A drawer", "shape": "drawer", "blocks": [{"kind": "text", "text": "In the drawer"}]}
	],
	"extensions": [{"id": "log", "title": "Log", "target": "workspace.tab", "blocks": [{"kind": "text", "text": "The log"}]}],
	"triggers": [{"on": "turn.done", "notify": "{{tab}} is done", "system": true, "sound": "success", "stage": "Review it."}],
	"pigment": {
		"theme": "{{state.oncall | map:true=nord:false=}}", "backdrop": "{{state.cover}}",
		"decorate": {"composer": "{{state.oncall | map:true=pulse:false=none}}", "statusbar": "edge", "titlebar": "{{state.oncall | map:true=sheen:false=none}}", "pane": "glow"}
	}
}`

// A window that is not in front, with its notifications and its notes written down.
const spy = `{
	window.heard = [];
	document.hasFocus = () => false;
	window.Notification = class extends EventTarget {
		static requestPermission = async () => "granted";
		constructor(title) { super(); heard.push(title); }
	};
	const { start } = OscillatorNode.prototype;
	OscillatorNode.prototype.start = function (at) { heard.push(this.frequency.value); start.call(this, at); };
	true
}`

func TestAMorphsControlsInTheApp(t *testing.T) {
	t.Parallel()
	url, posted := tracker(t)
	r := newRig(t, modeltest.InOrder(modeltest.Reply{Text: "On it."}))
	r.Install("deck", strings.ReplaceAll(deck, "API", url))
	r.start()
	toolbar := func(label string) { r.Click(`#toolbar [aria-label="` + label + `"]`) }
	palette := func(words string) {
		r.Click("#open-palette")
		r.Press(words)
		r.Enter()
	}

	toolbar("Count")
	r.waitNotice("DeckCountedOne more")
	r.ClickText("#statusbar button", "1 pressed")
	r.WaitText("#statusbar", "2 pressed")
	r.WaitFor(`document.documentElement.style.getPropertyValue("--accent").includes("#d9480f")`)
	toolbar("On call")
	r.WaitShown(".ws-pane[data-decorate=glow] > .m-backdrop")
	r.WaitShown("[data-theme=dark] .ws-composer[data-decorate=pulse]")
	r.Shots("workspace-pigment")
	toolbar("Off call")
	r.WaitShown("html:not([data-theme]) .ws-composer:not([data-decorate])")

	r.ClickText(".ws-welcome button", "Plan my day")
	r.waitDraft("Plan my day.")
	r.Type(prompt, "Mine.")
	browsertest.Run(r.Browser, chromedp.KeyEvent("1", chromedp.KeyModifiers(chromedp.ModifierCtrl, chromedp.ModifierShift)))
	r.waitDraft("Mine.\n\nRun the tests.")

	palette("the sheet")
	r.WaitText("dialog[data-shape=sheet][open]:not(:modal)", "In the sheet: 2")
	r.Shots("workspace-sheet")
	r.ClickText("#statusbar button", "2 pressed")
	r.WaitText("dialog[data-shape=sheet]", "In the sheet: 3")
	r.Click("dialog[data-shape=sheet] [data-dismiss]")
	r.WaitGone("dialog[data-shape]")
	palette("the drawer")
	r.WaitText("dialog[data-shape=drawer]:modal", "In the drawer")
	r.Shots("workspace-drawer")
	r.Press(kb.Escape)
	r.WaitGone("dialog[data-shape]")
	r.Type(prompt, " ")
	palette("the dialog")
	r.WaitText("dialog[data-shape=dialog]:modal", "In the dialog")
	r.Shots("workspace-dialog")
	r.ClickText("dialog footer button", "Ask")
	r.waitDraft("Explain.")
	r.WaitGone("dialog[data-shape]")

	palette("unknown")
	r.waitDraft("/routing")
	palette("sly")
	r.waitDraft("/cells revoke deck")
	palette("bold")
	r.waitNotice("only in a project that you trust")
	palette("spending")
	r.WaitText("dialog:modal", "No model has been called")
	r.Press(kb.Escape)
	r.WaitGone("dialog[data-shape]")

	for _, button := range []string{"Cancel", "Send"} {
		toolbar("Post")
		r.WaitText("dialog:modal", "POST "+url+"/post")
		r.Shots("workspace-confirm")
		r.ClickText("dialog:modal footer button", button)
		r.WaitGone("dialog[data-shape]")
	}
	r.waitNotice("Posted")
	if body := <-posted; !strings.Contains(body, "3") || len(posted) > 0 {
		t.Errorf("got %s and %d more", body, len(posted))
	}

	palette("the log deck")
	r.ClickText(".ws-notice .grow", "Log is off")
	r.Click("[data-do=extend]")
	r.WaitShown("[data-do=extend][aria-checked=true]")
	palette("the log deck")
	r.WaitText("[data-target]", "The log")
	browsertest.Eval[bool](r.Browser, "history.back(), true")
	r.WaitText("h1", "My tools")

	toolbar("Picture")
	r.WaitFor(one(".ws-attached img") + "?.naturalWidth === 4")
	r.submit("/again")
	r.waitNotice("leads back to itself")
	browsertest.Eval[bool](r.Browser, spy)
	r.submit("/ticket ORC-7")
	r.waitDraft("Review it.")
	r.WaitFor(`heard.includes(784) && heard.some((title) => /^Deck: .* is done$/.test(title))`)
	if sent := r.model.Calls()[0]; !strings.Contains(sent.Text, "Work on this ticket: ORC-7") || len(sent.Files) != 1 {
		t.Errorf("the model got %q and %d files", sent.Text, len(sent.Files))
	}

	toolbar("Focus")
	r.waitNotice("This app has no map pane")
	r.WaitGone("#sidebar")
	r.WaitGone("#context")
	r.submit("/cells off deck")
	r.WaitFor(`!document.querySelector("[data-decorate], .m-backdrop, #toolbar button") && !document.documentElement.style.length`)
}

func TestSavingAFileLosesNoTyping(t *testing.T) {
	t.Parallel()
	const pad = `{"name": "Pad", "surface": {"place": "dock", "blocks": [%s{"kind": "field", "label": "Ticket", "prompt": "Work on {{value}}."}]}}`
	r := newRig(t, nil)
	r.Install("pad", fmt.Sprintf(pad, ""))
	r.Install("steady", `{"status": {"text": "Steady"}}`)
	r.start()
	browsertest.Eval[bool](r.Browser, "window.isFirstLoad = true")

	r.Type(prompt, "half a ")
	r.Install("above", `{"name": "Above", "surface": {"place": "dock", "body": "A strip above"}}`)
	r.WaitText("[data-place=dock]", "A strip above")
	r.Press("thought")
	r.waitDraft("half a thought")

	r.Type("[data-place=dock] input", "ORC")
	r.Write("pad", fmt.Sprintf(pad, `{"kind": "nonsense"}, {"kind": "text", "text": "A new first block"}, `))
	r.WaitText("[data-place=dock]", "A new first block")
	r.Write("above", `{"name": "Above", "surface": `)
	r.WaitText("#statusbar", "above is broken")
	r.Press("-7")
	r.Enter()
	r.waitDraft("half a thought\n\nWork on ORC-7.")
	r.WaitText("#statusbar", "Steady")

	browsertest.Eval[bool](r.Browser, "window.realFetch = fetch, window.fetch = () => Promise.reject(), true")
	r.Type("[data-place=dock] input", "ORC-8")
	r.Enter()
	r.waitNotice("not running")
	r.WaitFor(one("[data-place=dock] input") + `.value === "ORC-8"`)
	browsertest.Eval[bool](r.Browser, "window.fetch = realFetch, true")

	r.Write("newer", `{"name": "Newer", "minRuntime": 99, "fallbackText": "Update to see the radar."}`)
	r.WaitText("#statusbar", "Update to see the radar.")
	r.Must(r.Catalog.SetSwitch("pad", morphs.Here, false))
	r.WaitFor(`isFirstLoad && !` + one("[data-place=dock]"))
}

func TestAMorphLoadsNoImageBeforeTrust(t *testing.T) {
	t.Parallel()
	url, _ := tracker(t)
	r := newRig(t, nil)
	r.Write("cloned", `{"surface": {"place": "dock", "blocks": [{"kind": "image", "src": "`+url+`/cover.png"}]}}`)
	r.expected = []string{"Content Security Policy"}
	r.start()
	r.WaitText("[data-place=dock]", "waits until you trust")
	if browsertest.Eval[bool](r.Browser, `Object.assign(new Image(), {src: "`+url+`/cover.png"}).decode().then(() => true, () => false)`) {
		t.Error("the page's policy lets a backdrop load")
	}
	r.Must(r.Catalog.Trust(true))
	r.WaitFor(one("[data-place=dock] img") + "?.naturalWidth === 4")
}

func TestTriggersHearTheWindowComeAndGo(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	r.Install("porter", `{"status": {"text": "{{state.came}} {{state.went}}"}, "triggers": [
		{"on": "window.blur", "state": {"set": {"went": "went"}}}, {"on": "window.focus", "state": {"set": {"came": "came"}}}
	]}`)
	r.start()
	r.Click(prompt)
	browsertest.Eval[bool](r.Browser, `Boolean(window.other = open("about:blank"))`)
	r.WaitText("#statusbar", "went")
	browsertest.Eval[bool](r.Browser, "other.close(), true")
	r.BringToFront()
	r.WaitText("#statusbar", "came")
}
