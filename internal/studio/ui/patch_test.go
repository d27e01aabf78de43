package ui_test

import (
	"net/http"
	"strconv"
	"sync/atomic"
	"testing"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/browsertest"
	"github.com/morphogen-go/morphogen/internal/studio/studiotest"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
)

func TestAnUpdateKeepsWhatAPersonDid(t *testing.T) {
	t.Parallel()
	var round, drawn atomic.Int64
	s := studiotest.New(t)
	s.Page("/test", func(r *http.Request) (ui.Page, error) {
		has, n := ui.PartsOf(r), round.Load()
		text := strconv.FormatInt(n, 10)
		wanderer := g.Group{
			h.Input(h.ID("typed"), h.Data("bound", ""), h.Value(text)),
			has.Part("costly", "v1", func() g.Node { drawn.Add(1); return h.P(g.Text("drawn once")) }),
		}
		style := ui.Asset{Name: text + ".css", Text: "body { --style" + text + ": on }"}
		return ui.Page{Live: []ui.Topic{ui.AppChanges}, Assets: []ui.Asset{style}, Body: g.Group{
			h.Div(h.ID("left"), g.If(n == 0, wanderer)),
			g.If(n > 0, h.Div(h.ID("right"), wanderer)),
			has.Part("broken", "", func() g.Node { panic("no luck") }),
			has.Part("changing", "", func() g.Node {
				return h.Input(h.ID("idle"), h.Data("bound", ""), h.Value(text), ui.Vars("--round", text))
			}),
		}}, nil
	})
	b := studiotest.Browse(t, s, "/test")
	b.Type("#idle", "left behind")
	b.Type("#typed", "half a thou")
	round.Store(1)
	s.Announce(ui.AppChanges)
	b.WaitText("#right #costly", "drawn once")
	b.WaitText("#broken", "no luck")
	b.WaitFor(`["--style0", "--style1"].map((name) => getComputedStyle(document.body).getPropertyValue(name)).join() == ",on"`)
	b.Press("ght")
	got := browsertest.Eval[[3]string](b, `[typed.value, idle.value, idle.style.getPropertyValue("--round")]`)
	if want := [3]string{"half a thought", "1", "1"}; got != want || drawn.Load() != 1 {
		t.Errorf("got %q after %d drawings, want %q after 1", got, drawn.Load(), want)
	}
}
