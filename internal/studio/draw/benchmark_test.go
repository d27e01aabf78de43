package draw_test

import (
	"math"
	"slices"
	"testing"

	"github.com/morphogen-go/morphogen/internal/browsertest"
)

func report(b *testing.B, what string, ms []float64) {
	b.Helper()
	slices.Sort(ms)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ms[len(ms)/2], "ms/"+what)
	b.ReportMetric(ms[len(ms)*95/100], "p95-ms/"+what)
}

// BenchmarkPress times a press in the browser, from the click until the frame that shows its result has been painted.
func BenchmarkPress(b *testing.B) {
	for _, c := range []struct{ name, morph, press string }{
		{"button", fixture("controls.json"), `document.querySelector("button[data-m-press]")`},
		{"button-among-400-cards", boardOf(400, "board"), `document.querySelector(".m-inspector button")`},
		{"select-among-400-cards", boardOf(400, "board"), `document.querySelector(".m-row:not(.m-selected) [data-m-select]")`},
	} {
		b.Run(c.name, func(b *testing.B) {
			s := newStage(b)
			s.show("timed", c.morph)
			var times []float64
			for b.Loop() {
				times = append(times, browsertest.Eval[float64](s.Browser, `(async () => {
					const shown = () => document.querySelector(".m-text").textContent;
					await new Promise(done => setTimeout(done, 100)); // as a person would
					const [before, start] = [shown(), performance.now()];
					`+c.press+`.click();
					do await new Promise(requestAnimationFrame); while (shown() === before);
					await new Promise(done => setTimeout(done));
					return performance.now() - start;
				})()`))
			}
			report(b, "press", times)
		})
	}
}

// BenchmarkBoard reports the time between frames while the mouse drags a card, or the board, among 400 cards. At 60 Hz the best is 16.7 ms.
func BenchmarkBoard(b *testing.B) {
	for _, c := range []struct{ name, layout, grip string }{{"drag", "board", card("card000")}, {"pan", "free", ".m-column-head"}} {
		b.Run(c.name, func(b *testing.B) {
			s := newStage(b)
			s.show("timed", boardOf(400, c.layout))
			x, y := s.Middle(c.grip)
			var path [][2]float64
			for step := range 121 { // there and back
				far := math.Sin(float64(step) / 120 * math.Pi)
				path = append(path, [2]float64{x + 600*far, y + 500*far})
			}
			s.do(`(window.gaps = [], function frame(last) {
				requestAnimationFrame(now => (document.querySelector(".m-shield") && gaps.push(now - last), frame(now)))
			})(performance.now())`)
			for b.Loop() {
				s.DragThrough(path...)
			}
			report(b, "frame", browsertest.Eval[[]float64](s.Browser, "gaps"))
		})
	}
}
