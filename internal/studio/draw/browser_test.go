package draw_test

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"math"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/morphogen-go/morphogen/internal/browsertest"
	"github.com/morphogen-go/morphogen/internal/studio/draw"
)

func TestInABrowser(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.show("showcase", fixture("showcase.json"))
	for _, step := range []func(*stage){showcase, controls, notes, kanban, marks, layouts, freeBoard, pictures} {
		step(s)
	}
}

// wantNames fails for anything that can be used or looked at, and has no name for a screen reader.
func (s *stage) wantNames() {
	s.t.Helper()
	nameless := browsertest.Eval[[]string](s.Browser, `[...document.querySelectorAll(".m-root :is(button, a, input, select, textarea, progress, [role=img])")]
		.filter(e => !(e.ariaLabel || [...e.labels ?? []].some(l => l.textContent) || e.matches("a, button") && (e.textContent || e.querySelector("img")?.alt))).map(e => e.outerHTML)`)
	if len(nameless) > 0 {
		s.t.Errorf("without a name: %q", nameless)
	}
}

func showcase(s *stage) {
	s.WaitText(".m-as-bar", "Chat 1 · idle")
	s.WaitFor(`document.querySelector("[data-phase=ended] .m-ended").checkVisibility() && /^[\d,]+ days$/.test(document.querySelector("[data-phase=running] .m-time").textContent)`)
	if tall := browsertest.Eval[int](s.Browser, `document.querySelector(".m-as-bar > .m-stack").scrollHeight`); tall > 24 {
		s.t.Errorf("a bar is %d px tall", tall)
	}
	s.wantNames()
	s.WaitFor(`document.getAnimations().length > 0`)
	browsertest.Run(s.Browser, chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-reduced-motion", Value: "reduce"}}})
		return err
	}))
	s.WaitFor(`document.getAnimations().length === 0`)
	s.Shots("showcase")
	s.do(`document.querySelector(".m-main").scrollBy(0, 690)`)
	s.Shots("showcase-below")
}

func controls(s *stage) {
	s.show("controls", fixture("controls.json"))
	s.wantNames()
	s.Click("[role=tab]:last-child")
	s.Click("details:not([open]) summary")
	s.Click("button[data-m-press]")
	s.WaitText(".m-text", "n=1 ")
	s.WaitFor(`document.querySelector(".m-timer").checkVisibility() && !document.querySelector("details:not([open])")`)

	s.Type("[data-m-stores]", "pears")
	s.WaitText(".m-text", "q=pears ")
	s.wantEffects() // typing stores, and only Enter acts
	s.Press(kb.Enter)
	s.wantEffects("stage Find pears.")
	s.Type("[placeholder=Ticket]", "A-1")
	s.Click(".m-entry button")
	s.wantEffects("stage Work on A-1.")
	s.waitAll(".m-entry input", "pears", "")

	s.focus("select")
	s.Press(kb.ArrowDown)
	s.focus("[type=range]")
	s.Press(kb.ArrowRight)
	s.Click("[role=switch]")
	s.Click(".m-checklist label")
	s.WaitText(".m-text", "size=Large level=25 loud=true packed=true")

	s.change(func() { s.refuses = true })
	s.Click("[role=switch]")
	s.wantEffects()
	s.WaitFor(`document.querySelector("[role=switch]").checked`)
	s.change(func() { s.refuses = false })

	s.waitAll(".m-time", "10:00")
	s.Click("[data-m-verb=start]")
	s.WaitText("[data-phase=running] .m-time", "09:")
	s.Click("[data-m-verb=pause]")
	s.WaitText("[data-m-verb=start]", "Resume")
	s.Click("[data-m-verb=reset]")
	s.waitAll(".m-time", "10:00")
	s.Shots("controls")

	s.Click("[data-m-fold]")
	s.WaitFor(`!document.querySelector(".m-body").checkVisibility()`)
	s.Click("[data-m-fold]")
}

func notes(s *stage) {
	want := func(texts ...string) {
		s.t.Helper()
		s.do("settled()")
		s.Go(s.server.URL("/stage/controls")) // which shows what was stored
		s.waitAll(".m-note textarea", texts...)
	}
	s.Type(".m-notes form input", "<b>tea</b>")
	s.Press(kb.Enter)
	s.Type(".m-note textarea", "oat milk")
	s.Press(kb.Enter)
	want("oat milk", "eggs", "<b>tea</b>")
	s.focus("[data-m-grip]")
	s.Press(kb.ArrowDown)
	want("eggs", "oat milk", "<b>tea</b>")
	s.Drag(".m-note:last-child [data-m-grip]", ".m-notes .m-caption")
	want("<b>tea</b>", "eggs", "oat milk")
	s.Click(".m-note [data-m-verb=delete]")
	s.waitAll(".m-note textarea", "eggs", "oat milk")
	s.Click(".m-note [type=checkbox]")
	s.WaitText(".m-notes .m-caption", "1 of 2")
}

func kanban(s *stage) {
	s.show("pipeline", fixture("pipeline.json"))
	s.WaitText(".m-header", "4 cards")
	s.WaitText(".m-unplaced", "parked (1)")
	s.Click(card("audit") + " .m-row-title")
	s.waitAll(".m-selected .m-row-title", "Audit trail")
	s.Click(card("login") + " .m-row-title")
	s.WaitText(".m-inspector", "Login loops")
	s.waitAll(".m-selected [aria-current=true]", "Login loops")
	s.Press("r")
	s.Press(kb.Enter)
	s.wantEffects("run Fix Login loops.", "desk login")

	s.Press("]]][")
	s.wantEffects("notice Login loops went to doing", "notice Login loops went to done", "notice Login loops went to doing")
	s.WaitFor(fmt.Sprintf(`document.activeElement.matches('[data-m-column=doing] %s *') && !document.querySelector("[data-hold]")`, card("login")))

	s.Drag(card("quota"), `[aria-label="Done, Web"]`) // it keeps its lane
	s.wantEffects("notice Quotas for each key went to done")
	s.WaitText(`[aria-label="Done, API"]`, "Quotas")
	s.WaitText(".m-inspector", "Login loops") // a drag is no click

	s.change(func() { s.refuses = true })
	s.Drag(card("search"), `[aria-label="To do, Web"]`)
	s.wantEffects()
	s.WaitText(`[aria-label="Doing, Web"]`, "Faster search")

	s.change(func() {
		s.refuses = false
		s.work = []draw.Work{
			{Desk: "search", Tab: "t1", State: draw.Working, Said: "Reading the index, to see which queries scan it whole."},
			{Desk: "audit", Tab: "t2", State: draw.Done, Cost: "$0.42"},
		}
	})
	s.WaitText(card("search")+" [data-m-work=working]", "Reading the index")
	s.WaitText(card("audit")+" [data-m-work=done]", "$0.42")
	s.waitAll(`[data-do=focus-tab][data-arg=t1]`, "Watch")
	s.wantNames()
	s.Shots("pipeline")
}

const groups = `[
	{"id": "one", "text": "One", "detail": "The first of them", "badge": "new", "group": "Mine"}, {"id": "two", "text": "Two", "group": "Mine", "prompt": "Do two."},
	{"id": "three", "text": "Three", "group": "Mine"}, {"id": "four", "text": "Four", "progress": 70, "group": "Theirs"}]`

func grouped(place, layout string) string {
	return fmt.Sprintf(`{"name": "Groups", "surface": {"place": %q, "layout": %q, "items": %s}}`, place, layout, groups)
}

func marks(s *stage) {
	s.show("marks", grouped("side", "board"))
	s.Click(card("two"))
	s.wantEffects("stage Do two.")
	s.Click(card("three"), chromedp.ButtonRight)
	s.waitAll(".m-row-title", "Three", "One", "Two", "Four")
	s.Click(card("one"), chromedp.ButtonRight, chromedp.ButtonModifiers(chromedp.ModifierShift))
	s.waitAll(".m-row-title", "Three", "Two", "Four")
	s.focus(card("two") + " button")
	s.Press("h")
	s.WaitText(".m-unhide", "Show 2 hidden rows")
	s.Click(".m-unhide")
	s.waitAll(".m-row-title", "Three", "One", "Two", "Four")
	s.Shots("marks")
	s.Click("[data-m-unpin]")
	s.waitAll(".m-row-title", "One", "Two", "Three", "Four")
}

func layouts(s *stage) {
	for layout, want := range map[string][2]bool{"board": {false, true}, "grid": {true, false}, "rows": {false, false}} {
		s.show(layout, grouped("tab", layout))
		x1, _ := s.Middle(card("one"))
		x2, _ := s.Middle(card("two"))
		x4, _ := s.Middle(card("four"))
		if got := [2]bool{x2 > x1, x4 > x1}; got != want {
			s.t.Errorf("%s: cards and groups stand side by side: %v, want %v", layout, got, want)
		}
		s.Shots("layout-" + layout)
	}
}

func (s *stage) wantAt(selector string, x, y float64) {
	s.t.Helper()
	s.do("new Promise(requestAnimationFrame)")
	if gotX, gotY := s.Middle(selector); math.Hypot(gotX-x, gotY-y) > 2 {
		s.t.Errorf("%s is at %.0f, %.0f, want %.0f, %.0f", selector, gotX, gotY, x, y)
	}
}

func freeBoard(s *stage) {
	s.show("free", grouped("canvas", "free"))
	x, y := s.Middle(card("four"))
	s.DragThrough([2]float64{900, 500}, [2]float64{940, 530})
	s.wantAt(card("four"), x+40, y+30)

	browsertest.Run(s.Browser, chromedp.MouseEvent(input.DispatchMouseEventTypeMouseWheel, x+40, y+30, chromedp.ButtonModifiers(chromedp.ModifierCtrl),
		func(p *input.DispatchMouseEventParams) { p.DeltaX, p.DeltaY = 1, -100 }))
	s.waitAll(".m-zoom-level", "122%")
	s.wantAt(card("four"), x+40, y+30) // the point under the cursor
	s.Click("[data-m-zoom=reset]")

	s.DragThrough([2]float64{x, y}, [2]float64{x + 300, y + 200})
	s.WaitFor(`!document.querySelector("[data-hold]")`)
	s.Go(s.server.URL("/stage/free"))
	s.wantAt(card("four"), x+300, y+200)
	s.Shots("layout-free")
	s.Click("[data-m-tidy]")
	s.WaitFor(`!document.querySelector(".m-placed")`)
	s.wantAt(card("four"), x, y)
}

func pictures(s *stage) {
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Referer() != "" {
			s.t.Errorf("%s was asked for with the referrer %s", r.URL, r.Referer())
		}
		var file bytes.Buffer
		if r.URL.Path != "/broken" {
			_ = png.Encode(&file, &image.RGBA{Pix: []byte{230, 90, 60, 255, 60, 110, 220, 255}, Stride: 8, Rect: image.Rect(0, 0, 2, 1)})
		}
		_, _ = w.Write(file.Bytes())
	}))
	defer host.Close()
	s.show("pictures", fmt.Sprintf(`{"name": "Pictures", "state": {"n": 0}, "surface": {"place": "tab", "layout": "grid", "backdrop": "%s/cover{{state.n}}",
		"items": [{"text": "A row with a picture", "image": "%[1]s/row"}], "blocks": [
		{"kind": "image", "src": "%[1]s/wide", "alt": "Two colours", "height": 80},
		{"kind": "gallery", "items": [{"src": "%[1]s/tile", "label": "A tile", "attach": true}, {"src": "%[1]s/broken"}]},
		{"kind": "avatars", "items": [{"name": "Build Bot", "image": "%[1]s/broken"}]},
		{"kind": "button", "label": "Next", "state": {"inc": {"key": "n"}}}]}}`, host.URL))
	s.WaitFor(`document.querySelector(".m-row img").naturalWidth > 0`)
	s.Click(".m-picture")
	s.wantEffects(`{"attach":"` + host.URL + `/tile"}`)
	s.WaitFor(`document.querySelector(".m-backdrop img") && getComputedStyle(document.querySelector(".m-avatar img")).visibility === "hidden"`)
	s.Click(".m-button")
	s.WaitFor(`[...document.querySelectorAll(".m-backdrop img")].map(e => e.src.at(-1)).join() === "1"`)
	s.wantNames()
	s.Shots("pictures")
}
