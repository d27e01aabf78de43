package workspace_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"

	"github.com/morphogen-go/morphogen/internal/browsertest"
	"github.com/morphogen-go/morphogen/internal/modeltest"
)

// boardOf returns a morph with a kanban of n cards in four columns.
func boardOf(n int, layout string) string {
	rows := make([]string, n)
	for i := range rows {
		rows[i] = fmt.Sprintf(`{"id": "card%03d", "text": "Card %d", "detail": "What there is to say of it, in a line or two of plain words", "badge": "P%d",
			"group": "%c", "progress": %d, "desk": "desk%[1]d"}`, i, i, i%3, 'a'+i%4, i%100)
	}
	return `{"name": "Board", "state": {"n": 0}, "surface": {"place": "canvas", "layout": "` + layout + `", "items": [` + strings.Join(rows, ",") + `],
		"blocks": [{"kind": "kanban", "columns": ["a", "b", "c", "d"]}],
		"inspector": [{"kind": "text", "text": "{{state.selected_text}} n={{state.n}}"}, {"kind": "button", "label": "One more", "state": {"inc": {"key": "n"}}}]}}`
}

// onCanvas shows a morph in place of the chat.
func onCanvas(t testing.TB, morph string, answer func(modeltest.Call) modeltest.Reply) *rig {
	t.Helper()
	r := newRig(t, answer)
	r.Install("board", morph)
	r.start()
	r.submit("/canvas")
	r.WaitShown(".m-row")
	return r
}

func TestACardShowsTheRunThatItsMoveBegan(t *testing.T) {
	t.Parallel()
	r := onCanvas(t, `{"surface": {"place": "canvas", "blocks": [{"kind": "kanban", "columns": ["todo", "doing"],
		"items": [{"id": "pump", "text": "Mend the pump", "group": "todo"}, {"id": "gate", "text": "Oil the gate", "group": "todo"}],
		"onMove": {"run": {"prompt": "{{text}}.", "desk": "build-{{id}}"}}}]}}`, modeltest.InOrder(modeltest.Reply{Text: "It is mended."}, modeltest.Reply{Delay: time.Hour}))
	r.Drag(`[data-m-row$=pump]`, `[data-m-column=doing]`)
	r.WaitText(`[data-m-row$=pump] [data-m-work=done]`, "It is mended.")
	r.Drag(`[data-m-row$=gate]`, `[data-m-column=doing]`)
	r.ClickText(`[data-m-row$=gate] [data-m-work=working] button`, "Watch")
	r.WaitText(".ws-pane.focused", "Oil the gate.")
	r.Click(`.ws-send[aria-label=Stop]`)
	r.WaitShown("[data-turn=stopped]")
	r.submit("/canvas")
	r.WaitText(`[data-m-row$=gate] [data-m-work=stopped]`, "stopped")
}

// pageTime returns the CPU time of the page's main thread, in milliseconds. A busy machine hardly changes it.
func (r *rig) pageTime() float64 {
	r.t.Helper()
	return browsertest.Run(r.Browser, func(ctx context.Context, _ *chromedp.Target) (float64, error) {
		if _, err := chromedp.Call(ctx, performance.Enable, performance.EnableParams{}); err != nil {
			return 0, err
		}
		result, err := chromedp.Call(ctx, performance.GetMetrics, cdp.Empty{})
		for _, metric := range result.Metrics {
			if metric.Name == "ThreadTime" {
				return metric.Value * 1000, nil
			}
		}
		return 0, cmp.Or(err, errors.New("the browser reports no ThreadTime"))
	})
}

func report(b *testing.B, what string, ms []float64, cpu float64) {
	b.Helper()
	b.ReportMetric(cpu/float64(len(ms)), "page-cpu-ms/"+what)
	slices.Sort(ms)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ms[len(ms)/2], "ms/"+what)
	b.ReportMetric(ms[len(ms)*95/100], "p95-ms/"+what)
}

// BenchmarkPress times a press in the browser, from the click until the frame that shows its result has been painted.
func BenchmarkPress(b *testing.B) {
	for _, c := range []struct{ name, morph, press string }{
		{"button", boardOf(3, "board"), `document.querySelector(".m-inspector button")`},
		{"button-among-400-cards", boardOf(400, "board"), `document.querySelector(".m-inspector button")`},
		{"select-among-400-cards", boardOf(400, "board"), `document.querySelector(".m-row:not(.m-selected) [data-m-select]")`},
	} {
		b.Run(c.name, func(b *testing.B) {
			r := onCanvas(b, c.morph, nil)
			var times []float64
			before := r.pageTime()
			for b.Loop() {
				times = append(times, browsertest.Eval[float64](r.Browser, `(async () => {
					const shown = () => document.querySelector(".m-text").textContent;
					await new Promise(done => setTimeout(done, 100)); // as a person would
					const [before, start] = [shown(), performance.now()];
					`+c.press+`.click();
					do await new Promise(requestAnimationFrame); while (shown() === before);
					await new Promise(done => setTimeout(done));
					return performance.now() - start;
				})()`))
			}
			report(b, "press", times, r.pageTime()-before)
		})
	}
}

// BenchmarkBoard reports the time between frames while the mouse drags a card, or the board, among 400 cards. At 60 Hz the best is 16.7 ms.
func BenchmarkBoard(b *testing.B) {
	for _, c := range []struct{ name, layout, grip string }{{"drag", "board", ".m-row"}, {"pan", "free", ".m-column-head"}} {
		b.Run(c.name, func(b *testing.B) {
			r := onCanvas(b, boardOf(400, c.layout), nil)
			x, y := r.Middle(c.grip)
			var path [][2]float64
			for step := range 121 { // there and back
				far := math.Sin(float64(step) / 120 * math.Pi)
				path = append(path, [2]float64{x + 600*far, y + 500*far})
			}
			browsertest.Eval[int](r.Browser, `(window.gaps = [], function frame(last) {
				return requestAnimationFrame(now => (document.querySelector(".m-shield") && gaps.push(now - last), frame(now)))
			})(performance.now())`)
			before := r.pageTime()
			for b.Loop() {
				r.DragThrough(path...)
			}
			report(b, "frame", browsertest.Eval[[]float64](r.Browser, "gaps"), r.pageTime()-before)
		})
	}
}
