package workspace_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"github.com/morphogen-go/morphogen/internal/browsertest"
	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/chat/chattest"
	"github.com/morphogen-go/morphogen/internal/modeltest"
)

// dropPicture drops a small PNG on the composer.
const dropPicture = `new OffscreenCanvas(8, 8).getContext("2d").canvas.convertToBlob().then((png) => {
	const dataTransfer = new DataTransfer();
	dataTransfer.items.add(new File([png], "sketch.png"));
	return document.querySelector(".ws-composer").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
})`

func call(tool, arguments string) modeltest.Reply {
	return modeltest.Reply{Calls: []modeltest.ToolCall{{Name: tool, Arguments: arguments}}}
}

func TestATurnAsksStreamsAndStops(t *testing.T) {
	t.Parallel()
	edit := call("workspace_edit", `{"path": "src/harvest.go", "old": "const crates = 12", "new": "const crates = 16"}`)
	edit.Text = "A pallet takes **sixteen** crates, so I will change the constant."
	r := newRig(t, modeltest.InOrder(
		edit, call("shell", `{"command": "rm -r src"}`), call("ask_user", `{"question": "Which orchard?", "options": ["North", "South"]}`),
		modeltest.Reply{Text: "Done. <img src=x onerror=alert(1)> stays text.\n\n- `crates` is now 16\n- nothing was deleted"},
		modeltest.Reply{Text: "never", Delay: time.Hour},
	))
	r.WriteFile("src/harvest.go", "package harvest\n\nconst crates = 12\n")
	r.WriteFile("README.md", "# Orchard\n")
	r.start()
	r.Shots("workspace-empty")

	browsertest.Eval[bool](r.Browser, dropPicture)
	r.WaitFor(one(".ws-attached img") + "?.naturalWidth === 8")
	r.submit("Fit the crates to a pallet")
	r.WaitText(".ws-question .ws-diff", "+ const crates = 16")
	r.WaitGone(".ws-attached img")
	r.Type(prompt, "and th")
	r.Shots("workspace-question")
	r.ClickText(".ws-question button", "Approve")
	r.WaitText(".ws-question", "rm -r src")
	r.Type(".ws-question input", "Keep the sources")
	r.ClickText(".ws-question button", "Reject")
	r.ClickText(".ws-question button", "South")
	r.WaitText(".ws-transcript .markdown", "<img src=x onerror=alert(1)> stays text")
	r.WaitShown("[data-turn=done]")
	r.Press("en") // the answer gave the focus back
	r.waitDraft("and then")

	calls := r.model.Calls()
	text, _ := os.ReadFile(filepath.Join(r.Folders.Project, "src", "harvest.go"))
	if !strings.Contains(string(text), "crates = 16") || len(calls[0].Files) != 1 || !strings.Contains(calls[3].Body, "Keep the sources") || !strings.Contains(calls[3].Body, "South") {
		t.Errorf("the file is %q, and the model was last told %s", text, calls[3].Body)
	}
	r.WaitShown(`.ws-end a[href="/runs/` + r.chat.Tabs()[0].Run + `"]`)
	r.ClickText("#files button", "src")
	r.Shots("workspace-turn")
	r.ClickText("#files button", "harvest.go")
	r.WaitText("#context .code", "const crates = 16")

	r.submit("Now think for an hour")
	r.WaitShown("[data-turn=working]")
	r.submit("Not yet")
	r.waitNotice("")
	r.waitDraft("Not yet")
	browsertest.Eval[bool](r.Browser, "window.confirm = (question) => !(window.asked = question), true")
	r.Click(".ws-tab [data-do=close-tab]")
	r.WaitFor("window.asked?.includes('Stop')")
	r.Click(`.ws-send[aria-label=Stop]`)
	r.WaitShown("[data-turn=stopped]")

	browsertest.Eval[bool](r.Browser, `{
		const pick = document.querySelector("[data-do=model]");
		pick.value = "`+chattest.OtherModel+`";
		pick.dispatchEvent(new Event("change", {bubbles: true}));
	}`)
	r.ClickText("#facets button", "Context")
	r.WaitText(".ws-pairs", chattest.OtherModel)
	r.submit("/usage")
	r.WaitText("dialog[open] table", "first")
	r.Press(kb.Escape)
	r.WaitGone("dialog[open]")

	r.submit("/session")
	r.WaitText("dialog[open]", "Fit the crates")
	r.Shots("workspace-sessions")
	browsertest.Eval[bool](r.Browser, "window.confirm = () => true, true")
	r.Click(`dialog [aria-label^="Delete Fit"]`)
	r.WaitText("dialog[open]", "no conversation yet")
	r.WaitGone(".ws-transcript")
}

func TestAllElseWorksWithoutAModel(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	r.start()
	r.WaitText(".ws-unready", "--model")
	r.submit("Hello")
	r.waitNotice("--model")
	r.waitDraft("Hello")
	r.submit("/nonsense")
	r.waitNotice("/help lists them")

	r.Type(prompt, "/")
	r.WaitText(".ws-suggestions", "0 morphs live")
	r.Shots("workspace-commands")
	r.Press("th")
	r.Enter()
	r.WaitShown(".ws-themes")
	r.Shots("workspace-themes")
	r.ClickText(".ws-theme", "dracula")
	r.WaitFor(`getComputedStyle(document.body).backgroundColor === "rgb(33, 34, 44)"`)
	r.Press(kb.Escape)
	r.WaitGone(".ws-themes")
	r.WaitShown(prompt + ":focus")
	r.submit("/theme system")
	r.WaitFor(`!document.documentElement.dataset.theme`)

	r.submit("/mode plan")
	r.WaitFor(one("[data-do=mode]") + `.value === "plan"`)
	r.Type(prompt, "first draft")
	r.Click("#open-palette")
	r.Shots("workspace-palette")
	r.Press("side by")
	r.Enter()
	r.WaitFor(`document.querySelectorAll(".ws-pane").length === 2`)
	r.Click(".ws-pane:not(.focused) .ws-prompt")
	r.Press("second draft")
	r.waitDraft("second draft")
	r.Shots("workspace-split")
	r.Click(".ws-tab:has([aria-selected=true]) [data-do=close-tab]")
	r.waitDraft("first draft")

	r.submit("/keys")
	r.Type("[data-do=set-key] [name=arg]", "TRACKER_TOKEN")
	r.Type("[name=secret]", "not-a-real-token")
	r.Enter()
	r.WaitText(".ws-row", "TRACKER_TOKEN")
	r.WaitFor(one("[name=secret]") + `.value === "" && !document.documentElement.outerHTML.includes("not-a-real-token")`)
	r.Shots("workspace-keys")
}

func TestManyTabsKeepTheirNames(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	for n := range 16 {
		_, err := r.chat.Open(t.Context(), chat.Settings{Label: fmt.Sprint("Orchard ", n)})
		r.Must(err)
	}
	r.start()
	r.submit("/new The last one")
	r.WaitFor(`document.title.includes("The last one")`)
	r.Install("first", `{"name": "A tab before all others", "surface": {"place": "tab", "body": "Here"}}`)
	r.WaitText(".ws-tab", "before all others")
	r.WaitFor(`[".ws-tab [aria-selected=true] .clip", "#new-tab"].every((selector) => {
		const e = document.querySelector(selector), box = e.getBoundingClientRect();
		return e.scrollWidth <= e.clientWidth && e.contains(document.elementFromPoint(box.right - 8, box.y + box.height / 2));
	})`)
}

func TestAClosingWindowSendsNoOldDraft(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	r.start()
	r.Click(prompt)
	r.Press("x")
	r.WaitFor(`performance.getEntriesByType("resource").some(({name}) => name.endsWith("/workspace/draft"))`)
	if browsertest.Eval[bool](r.Browser, `{
		let isSent = false;
		navigator.sendBeacon = () => (isSent = true);
		dispatchEvent(new Event("pagehide"));
		isSent
	}`) {
		t.Error("a saved draft was sent again, over any that another window has saved since")
	}
}
