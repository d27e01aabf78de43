package workspace_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen/internal/browsertest"
	"github.com/morphogen-go/morphogen/internal/modeltest"
	"github.com/morphogen-go/morphogen/manifests/morph"
)

// waitSeen waits until a text is drawn inside the window, and in front.
func (r *rig) waitSeen(selector, text string) {
	r.t.Helper()
	r.WaitFor(fmt.Sprintf(`[...document.querySelectorAll(%s)].some((e) => {
		if (e.children.length > 0 || !e.textContent.includes(%s)) return false;
		e.scrollIntoView({block: "nearest"});
		const box = e.getBoundingClientRect();
		return box.width > 20 && document.elementFromPoint(box.x + 10, box.y + box.height / 2) === e;
	})`, quote(selector+" *"), quote(text)))
}

// The format's own lists are walked, so a new place or target fails until it is drawn.
func TestEveryPlaceTargetAndSlotIsDrawn(t *testing.T) {
	t.Parallel()
	r := newRig(t, modeltest.InOrder(call("shell", `{"command": "true"}`), modeltest.Reply{Delay: time.Hour}))
	const text = `[{"kind": "text", "text": "At %s: {{lane.label}}"}]`
	places, targets, slots := morph.Choices(morph.Surface{}, "place"), morph.Choices(morph.Extension{}, "target"), morph.Choices(morph.Surface{}, "slot")
	if len(places) != 6 || len(targets) != 14 || len(slots) != 3 {
		t.Errorf("the format has %q, %q and %q", places, targets, slots)
	}
	for _, place := range places {
		r.Install("place-"+place, fmt.Sprintf(`{"name": "The %s", "surface": {"place": %[1]q, "blocks": `+text+`}}`, place, place))
	}
	for i, target := range targets {
		r.Install(fmt.Sprint("target", i), fmt.Sprintf(`{"extensions": [{"id": "x", "title": "On %s", "target": %[1]q, "blocks": `+text+`}]}`, target, target))
	}
	for _, slot := range slots {
		r.Install("slot-"+slot, fmt.Sprintf(`{"surface": {"slot": %q, "chrome": "bare", "blocks": `+text+`}}`, slot, slot))
	}
	r.start()
	r.Resize(1600, 1000)
	r.submit("/session rename Left")
	for _, place := range places {
		if browsertest.Eval[bool](r.Browser, "!"+one("[data-place="+place+"]")) {
			r.Click("#open-palette")
			r.Press("the " + place + " panel")
			r.Enter()
		}
		r.waitSeen("[data-place="+place+"]", "At "+place+": Left")
		if place == "tab" {
			r.ClickText("[role=tab]", "Left")
			r.WaitShown(prompt)
		}
	}
	r.WaitGone(".ws-pane, #sidebar")
	r.Click(`#toolbar [aria-pressed=true]`)
	r.WaitShown(prompt)

	r.WaitGone("[data-target]")
	r.submit("/split")
	r.WaitShown(".ws-pane-head")
	r.Click(`a[href="/tools"]`)
	for i := range targets {
		button := fmt.Sprintf(`[data-do=extend][data-arg="target%d/x"]`, i)
		r.Click(button)
		r.WaitShown(button + "[aria-checked=true]")
	}
	r.Shots("workspace-tools")
	r.Resize(1600, 1000)
	shown := ""
	for _, target := range targets {
		page := map[string]string{"workspace.tab": "/pages/", "tools.before": "/tools", "tools.after": "/tools"}[target]
		if page == "" {
			page = "/workspace"
		}
		if page != shown {
			r.Click(`nav a[href^="` + page + `"]`)
			shown = page
		}
		r.waitSeen(`[data-target="`+target+`"]`, "At "+target+": Left")
	}
	r.waitSeen(`.ws-pane:not(.focused) [data-target="pane.header"]`, "At pane.header: New chat")
	r.Shots("workspace-targets")
	r.Click(".ws-pane:not(.focused) [data-do=close-pane]")
	r.WaitGone(".ws-pane-head")
	r.Resize(1600, 1000)

	use := func(slot string) {
		r.Click(`a[href="/tools"]`)
		r.Click(`[data-do=replace][data-arg=slot-` + slot + `]`)
		r.WaitText(".ws-row", "Replaces the "+slot)
		r.Click(`nav a[href="/workspace"]`)
		r.waitSeen("[data-slot="+slot+"]", "At "+slot+": Left")
	}
	r.Type(prompt, "kept")
	for _, slot := range slots {
		use(slot)
		r.WaitGone(map[bool]string{true: prompt, false: ".ws-welcome"}[slot == "composer"])
		r.Click("[data-slot] .ws-restore")
		r.WaitShown(".ws-welcome")
		r.waitDraft("kept")
	}

	// No morph can hide a question, or the button that stops a turn.
	use("transcript")
	use("composer")
	r.Shots("workspace-slots")
	_, err := r.chat.Send(t.Context(), r.chat.Tabs()[0].ID, message("Run it"))
	r.Must(err)
	r.ClickText(".ws-question button", "Approve")
	r.Click(".ws-send[aria-label=Stop]")
	r.WaitShown("[data-slot=composer]")
	r.Install("slot-composer", `{"surface": {"slot": "composer", "body": "changed"}}`)
	r.waitDraft("kept")
}
