package viewframe_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/cells/mcp"
	"github.com/morphogen-go/morphogen/internal/browsertest"
	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/internal/npmtest"
	"github.com/morphogen-go/morphogen/internal/studio"
	"github.com/morphogen-go/morphogen/internal/studio/draw"
	"github.com/morphogen-go/morphogen/internal/studio/studiotest"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/studio/viewframe"
	"github.com/morphogen-go/morphogen/manifests/morph/compile"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

func testdata(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// A stage is a page with one frame, and a stand-in for the workspace around it.
type stage struct {
	*browsertest.Browser
	server *studio.Server
	bus    bus.Bus
	spy    string

	mu      sync.Mutex
	morph   viewframe.Morph
	tree    viewtree.Tree
	block   viewtree.Block
	servers []*mcp.Server
	log     []string // of the server's side
}

func (s *stage) Queries() []string { return []string{"echo"} }
func (s *stage) Actions() []string { return []string{"stop"} }

func (s *stage) Query(_ context.Context, name string, args value.Value) (value.Value, error) {
	if name != "echo" {
		return value.Value{}, errors.New("this host has no " + name)
	}
	return args, nil
}

func (s *stage) Describe(context.Context, string, value.Value) (string, error) {
	return "stop a run", nil
}

func (s *stage) Act(_ context.Context, name string, args value.Value) (value.Value, error) {
	s.change(func() { s.log = append(s.log, name+args.String()) })
	return value.Text("stopped"), nil
}

func (s *stage) change(edit func()) {
	s.mu.Lock()
	edit()
	s.mu.Unlock()
	s.server.Announce(ui.AppChanges)
}

func locked[T any](s *stage, read func() T) T {
	s.mu.Lock()
	defer s.mu.Unlock()
	return read()
}

func newStage(t *testing.T) *stage {
	s := &stage{server: studiotest.New(t), spy: testdata(t, "spy.txt"), block: viewtree.Block{Kind: "view", ID: "none"}}
	frames := viewframe.New(viewframe.Config{
		Bus: &s.bus, Engine: s, Icon: ui.Icon,
		Morph: func(string) (viewframe.Morph, error) {
			return locked(s, func() viewframe.Morph { return s.morph }), nil
		},
		Servers: func() ([]*mcp.Server, error) { return locked(s, func() []*mcp.Server { return s.servers }), nil },
		Report: func(_ context.Context, _, block, fault string) error {
			s.change(func() { s.log = append(s.log, fmt.Sprintf("%s(%s)", block, fault)) })
			return nil
		},
	})
	t.Cleanup(frames.Close)
	frames.Routes(s.server)
	assets := slices.Concat(draw.Assets(), viewframe.Assets(), []ui.Asset{{Name: "workspace/host.js", Text: testdata(t, "workspace.txt")}})
	s.server.Page("/stage", func(*http.Request) (ui.Page, error) {
		s.mu.Lock()
		tree, block, log := s.tree, s.block, strings.Join(s.log, " ")
		s.mu.Unlock()
		return ui.Page{App: true, Assets: assets, Live: []ui.Topic{ui.AppChanges}, Body: g.Group{
			h.Div(h.ID("mount"), h.Data("tab", "t1"), frames.Embed("f", &tree, block)), h.P(h.ID("log"), g.Text(log)), ui.Offline(),
		}}, nil
	})
	s.tree.ID = "demo"
	s.Browser = studiotest.Browse(t, s.server, "/stage")
	return s
}

// show replaces the frame with that of a view.
func (s *stage) show(view compile.View) {
	s.do("reset()")
	view.Module += "\n" + s.spy
	s.change(func() {
		s.log, s.block = nil, viewtree.Block{Kind: "view", ID: "v"}
		s.morph = viewframe.Morph{
			Trusted: true, Approved: true, Views: map[string]compile.View{"v": view},
			Vars: map[string]string{"TEAM": "blue"}, Quiet: []string{"take"},
		}
		s.tree = viewtree.Tree{
			ID: "demo", Name: "Demo", State: value.MustParse(`{"n": 2}`), Intents: []string{"take", "start"},
			Pulses: []viewtree.Pulse{{ID: "p", Status: "ok", Count: 1, Rows: []viewtree.Row{{Key: "p/1", Text: "First", Fields: map[string]string{"owner": "ann"}}}}},
		}
	})
}

func (s *stage) do(script string) { browsertest.Eval[bool](s.Browser, script+"; true") }

// shows waits for a text inside the frame.
func (s *stage) shows(text string) {
	s.WaitFor(fmt.Sprintf("spied.text?.includes(%s)", value.Text(text)))
}

// press clicks the element inside the frame that has an id.
func (s *stage) press(id string) {
	s.WaitFor(fmt.Sprintf("spied.at?.%s && document.querySelector('iframe').clientHeight > spied.at.%[1]s[1]", id))
	at := browsertest.Eval[[2]float64](s.Browser, fmt.Sprintf(`new Promise(drawn => setTimeout(drawn, 100)).then(() => {
		const frame = document.querySelector("iframe").getBoundingClientRect();
		return [frame.x + spied.at.%s[0], frame.y + spied.at.%[1]s[1]];
	})`, id))
	browsertest.Run(s.Browser, chromedp.MouseClickXY(at[0], at[1]))
}

// sends waits for the morph to have been sent exactly these events.
func (s *stage) sends(t *testing.T, want string) {
	t.Helper()
	events := value.MustParse(want)
	s.WaitFor(fmt.Sprint("sent.length >= ", events.Len()))
	if got := value.MustParse(browsertest.Eval[string](s.Browser, "JSON.stringify(sent.splice(0))")); !got.Equal(events) {
		t.Errorf("got  %v\nwant %v", got, events)
	}
}

func TestFrames(t *testing.T) {
	t.Setenv("npm_config_registry", npmtest.Registry(t))
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	s := newStage(t)
	for _, step := range []func(*testing.T, *stage){
		waitsForTrustAndApproval, drawsAndActs, actsOnlyByHand, reachesTheHost, hasLibraries, showsFaults, staysInItsSandbox, showsAnApp, showsAPage,
	} {
		step(t, s)
	}
}

func waitsForTrustAndApproval(t *testing.T, s *stage) {
	s.WaitText(".vf-note", "until you trust this project")
	s.change(func() {
		s.morph = viewframe.Morph{Trusted: true, Views: map[string]compile.View{"none": {Module: "// held code"}}}
	})
	s.WaitText(".vf-note", "held until you approve")
	for _, request := range []string{`"/frames/demo/view?block=none"`, `"/frames/demo/read", {method: "POST", body: '{"name": "echo"}'}`} {
		if got := browsertest.Eval[string](s.Browser, "fetch("+request+").then(r => r.text())"); strings.Contains(got, "held code") || !strings.Contains(got, "is held until") {
			t.Errorf("%s gave %.200s", request, got)
		}
	}
}

func drawsAndActs(t *testing.T, s *stage) {
	s.show(compile.View{Module: testdata(t, "controls.txt"), CSS: `.mark { color: rgb(1, 2, 3) } /* </style></script> */`})
	s.shows("Demo counts 2 for blue: First of 1")
	s.shows("rgb(1, 2, 3) with an icon")
	s.WaitText("#log", "v()")
	s.press("more")
	s.sends(t, `[{"type": "change", "value": {"inc": {"key": "n"}}}]`)
	s.change(func() { s.tree.State = value.MustParse(`{"n": 3}`) })
	s.shows("Demo counts 3")
	s.Shots("view")

	s.press("all")
	s.shows("unknown intent: false")
	s.sends(t, `[
		{"type": "ask", "effect": {"stage": {"text": "Go", "send": true, "offer": false}}},
		{"type": "ask", "effect": {"notice": {"text": "Hello"}}},
		{"type": "ask", "effect": {"link": "https://example.com/"}},
		{"type": "ask", "effect": {"open": "surface"}},
		{"type": "ask", "effect": {"desk": {"id": "d1", "title": "First", "row": {"key": "p/1", "text": "First", "fields": {"owner": "ann"}}}}},
		{"type": "select", "row": "p/1", "values": {"key": "p/1", "text": "First", "owner": "ann"}},
		{"type": "intent", "name": "start", "values": {"id": 7}},
		{"type": "refresh"}]`)
	s.press("flip")
	s.press("second")
	s.shows("switch is true")
	s.shows("the second panel")
}

func actsOnlyByHand(t *testing.T, s *stage) {
	s.show(compile.View{Module: `export default ({ hooks }) => ({ stage, open, desk, intent, host }) => {
		const [status, setStatus] = hooks.useState();
		hooks.useEffect(() => {
			intent("start"), desk("d"), open("https://example.com/"), stage("Go", true), intent("take");
			host.engine.act("stop").then((result) => setStatus(result.status));
		}, []);
		return status;
	}`})
	s.shows("unavailable")
	s.sends(t, `[{"type": "ask", "effect": {"stage": {"text": "Go", "send": false, "offer": true}}}, {"type": "intent", "name": "take", "values": {}}]`)
	s.WaitText(".vf-fault", "did not follow a click")
}

func reachesTheHost(t *testing.T, s *stage) {
	s.show(compile.View{Module: testdata(t, "host.txt")})
	s.shows(`v1 in t1, draft "hi", read {"a":1}, this host has no routines`)
	s.press("write")
	s.shows("writes: ok ok conflict too-large")
	s.WaitFor(`draft.text == "hi!?"`)
	s.do(`type("typed")`)
	s.shows(`draft "typed"`)

	s.press("act")
	s.WaitFor(`asking?.words == 'Demo asks to stop a run: stop {\n  "id": "r1"\n}'`)
	s.do("asking.answer(false), asking = null")
	s.shows("act: cancelled")
	if strings.Contains(s.Text("#log"), "stop") {
		t.Error("it acted although that was declined")
	}
	s.press("act")
	s.WaitFor("asking")
	s.do("asking.answer(true)")
	s.shows("act: ok stopped")
	s.WaitText("#log", `stop{"id":"r1"}`)

	for !browsertest.Eval[bool](s.Browser, `spied.text.includes("is listening")`) {
		s.bus.Publish(bus.Event{Kind: bus.Notice})
	}
	s.bus.Publish(bus.Event{Kind: bus.TextDelta, TabID: "t2", Facts: bus.Facts{Text: "b"}})
	s.bus.Publish(bus.Event{Kind: bus.TextDelta, Morph: "another", Facts: bus.Facts{Text: "x"}})
	s.bus.Publish(bus.Event{Kind: bus.TextDelta, TabID: "t1", Facts: bus.Facts{Text: "a"}})
	s.shows("tab heard a, workspace heard ba.")

	s.do(`document.getElementById("mount").style.display = "none"`)
	s.WaitFor("spied.paused")
	s.do(`document.getElementById("mount").style.display = ""`)
	s.shows("effects ran 2 times")
	s.shows("act: ok stopped")
	s.sends(t, `[]`)
}

func hasLibraries(_ *testing.T, s *stage) {
	s.show(compile.View{Module: `export default ({ h, three, anime: { animate, createTimeline, stagger, svg, utils, eases, reducedMotion } }) => () =>
		h("p", null, [new three.Vector3(3, 4, 0).length(), typeof three.WebGLRenderer, [animate, createTimeline, stagger, svg, utils, eases].every(Boolean), reducedMotion].join())`})
	s.shows("5,function,true,false")

	s.show(compile.View{Module: `export default ({ h, hooks, anime }) => () => {
		const [box, [said, say]] = [hooks.useRef(), hooks.useState("moving")];
		hooks.useEffect(() => {
			const fade = anime.animate(box.current, { opacity: [0, 1], duration: 50, onComplete: () => say("opacity " + box.current.style.opacity) });
			return () => fade.pause();
		}, []);
		return h("p", { ref: box }, said);
	}`})
	s.shows("opacity 1")
}

func showsFaults(_ *testing.T, s *stage) {
	s.ExpectError("it broke")
	for _, c := range [][2]string{
		{`export default () => () => { throw new Error("it broke <b>here</b>") }`, "it broke <b>here</b>"},
		{`export default 1`, "must export a function"},
		{`export default () => ) {`, "Unexpected token"},
		{`export default ({ hooks }) => ({ on }) => hooks.useEffect(() => on("genome-status", () => {}), [])`, "this host has no event “genome-status”"},
	} {
		s.show(compile.View{Module: c[0]})
		s.WaitText(".vf-fault:not([hidden])", c[1])
		s.WaitText("#log", c[1])
	}
}

func staysInItsSandbox(t *testing.T, s *stage) {
	outside := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("a view reached %s", r.URL) }))
	defer outside.Close()
	for _, refusal := range []string{"Content Security Policy", "Failed to fetch", "Unsafe attempt", "Blocked", "onnection"} {
		s.ExpectError(refusal)
	}
	origin := browsertest.Eval[string](s.Browser, "location.origin")
	s.show(compile.View{Module: strings.NewReplacer("OUTSIDE", outside.URL, "STUDIO", origin).Replace(testdata(t, "limits.txt"))})
	s.shows("tried 15, and got: nothing.")
	s.sends(t, `[]`)
	s.press("leave")
	s.WaitFor("performance.now() - spied.lastHeard > 500") // the browser's error page has taken the view's place
}

func showsAnApp(t *testing.T, s *stage) {
	server := sdk.NewServer(&sdk.Implementation{Name: "clock"}, nil)
	server.AddResource(&sdk.Resource{URI: "ui://face/index.html", Name: "face"}, func(context.Context, *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
		html := strings.Replace(testdata(t, "app.txt"), "SPY", s.spy, 1)
		return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{MIMEType: "text/html;profile=mcp-app", Text: html}}}, nil
	})
	for name, seenBy := range map[string]string{"now": "app", "wind": "app", "private": "model"} {
		tool := &sdk.Tool{Name: name, InputSchema: map[string]any{"type": "object"}, Meta: sdk.Meta{"ui": map[string]any{"visibility": []string{seenBy}}}}
		server.AddTool(tool, func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: name + " ran"}}}, nil
		})
	}
	web := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(web.Close)
	config, err := document.Parse("mcp.yaml", []byte("clock: {url: "+web.URL+", tools: {now: {effect: read}}}"))
	if err != nil {
		t.Fatal(err)
	}
	s.do("reset()")
	s.change(func() {
		s.servers = mcp.ReadConfig(config.Root(), ".", nil, new(document.Checker))
		s.block = viewtree.Block{Kind: "frame", Src: "ui://clock/face/index.html"}
	})
	s.shows("morphogen in light; now ran; wind may write")
	s.shows(`no tool "private" that an app may call`)
	s.press("wind")
	s.WaitFor(`asking?.words == "Demo asks to call a tool: wind {}"`)
	s.do("asking.answer(true)")
	s.shows("wind ran")
	s.sends(t, `[{"type": "ask", "effect": {"stage": {"text": "It is wound", "offer": false}}}]`)

	s.change(func() { s.block.Src = "ui://other/app" })
	s.WaitText(".vf-fault", `names no MCP server "other"`)
}

// showsAPage only reads the outer document, so that no page is loaded.
func showsAPage(t *testing.T, s *stage) {
	for src, want := range map[string]string{
		"https://example.com/a":   `frame-src https://example.com https://*.example.com<!doctype`,
		"https://example.com/b":   `<iframe sandbox="allow-scripts allow-forms allow-same-origin" src="https://example.com/b">`,
		"http://example.com":      "only a public https page",
		"https://localhost":       "only a public https page",
		"https://192.168.0.1":     "only a public https page",
		"https://a;frame-src*.io": "only a public https page",
		"javascript:1":            "only a public https page",
	} {
		got := browsertest.Eval[string](s.Browser, fmt.Sprintf(`fetch("/frames/demo/page?src=" + encodeURIComponent(%q)).then(async r => r.headers.get("Content-Security-Policy") + await r.text())`, src))
		if !strings.Contains(got, want) {
			t.Errorf("%s gave %s", src, got)
		}
	}
}
