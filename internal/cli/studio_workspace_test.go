package cli_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/morphogen-go/morphogen/internal/browsertest"
	"github.com/morphogen-go/morphogen/internal/modeltest"
	"github.com/morphogen-go/morphogen/internal/npmtest"
)

const composer = ".ws-pane.focused .ws-prompt"

// workspaceProject has a loopback model with scripted answers, as a flag that needs no trust.
func workspaceProject(t *testing.T, files map[string]string, answer func(modeltest.Call) modeltest.Reply) (s *studio, model *modeltest.Server, flags []string) {
	t.Helper()
	model = modeltest.Start(t, answer)
	s = &studio{t: t, dir: filepath.Join(t.TempDir(), "orchard")}
	for name, text := range files {
		s.write(name, text)
	}
	s.write("../models.yaml", fmt.Sprintf("executors: {local: {model: openai/test-model, baseUrl: %s, price: {input: 3, output: 15}}}", model.URL))
	return s, model, []string{"--config", "../models.yaml"}
}

func submit(b *browsertest.Browser, text string) {
	b.Type(composer, text)
	b.Enter()
}

func waitDraft(b *browsertest.Browser, text string) {
	b.WaitFor(fmt.Sprintf(`document.querySelector(%q)?.value === %q`, composer, text))
}

func toolCall(name, arguments string) modeltest.Reply {
	return modeltest.Reply{Calls: []modeltest.ToolCall{{Name: name, Arguments: arguments}}}
}

func spec(status, title, summary string) string {
	return fmt.Sprintf("---\nstatus: %s\nowner: growers\n---\n\n# %s\n\n%s\n", status, title, summary)
}

func TestStudioSpecBoardEndToEnd(t *testing.T) {
	t.Parallel()
	frost := spec("todo", "Frost alerts", "Warn the growers when the night is to fall below two degrees.")
	held := make(chan struct{})
	goOn := sync.OnceFunc(func() { close(held) })
	s, model, flags := workspaceProject(t, map[string]string{
		"specs/frost.md":   frost,
		"specs/labels.md":  spec("todo", "Crate labels", "Print the block, the variety and the day of picking."),
		"specs/water.md":   spec("todo", "Watering plan", "Skip a block when its soil is wet enough."),
		"specs/pickers.md": spec("review", "Pickers' rota", "Share the rows out by what is ripe."),
		"specs/yield.md":   spec("done", "Yield by block", "Sum the weighed crates for each block and week."),
		"specs/map.md":     spec("done", "Orchard map", "Draw each block with its variety and age."),
	}, func(c modeltest.Call) modeltest.Reply {
		reply := toolCall("workspace_read", `{"path": "specs/frost.md"}`)
		if reply.Text = "Reading the spec, then adding the threshold to the forecast job."; len(c.Results) > 0 {
			<-held
			reply = modeltest.Reply{Text: "The alert is built."}
		}
		reply.Usage = &modeltest.Usage{In: 4000, Out: 200}
		return reply
	})
	t.Cleanup(goOn)
	s.serve(flags...)
	b := s.browse("/workspace")
	submit(b, "/morphs")
	b.Click(`[name=starter][value=spec-board]`)
	b.Click("#mg-untrusted button")
	b.WaitGone("#mg-untrusted")
	b.Click("#mg-switch button")
	b.WaitText("#statusbar", "6 specs")
	b.Click(`nav a[href="/workspace"]`)
	submit(b, "/canvas")

	const card = `.m-row[data-m-row*=frost]`
	b.Drag(card, `[data-m-column=doing]`)
	b.WaitText(`[data-m-column=doing] [data-m-work=working]`, "Reading the spec")
	if text, _ := os.ReadFile(filepath.Join(s.dir, "specs", "frost.md")); string(text) != strings.Replace(frost, "status: todo", "status: doing", 1) {
		t.Errorf("the spec is now\n%s", text)
	}
	b.Click(card + " .m-detail")
	b.WaitText(".m-inspector", "specs/frost.md")
	b.Shots("workspace-board")
	goOn()
	b.WaitText(card+" [data-m-work=done]", "$0.03")
	b.WaitText(".ws-notice", "frost is ready for review")
	if first := model.Calls()[0].Text; !strings.Contains(first, "Build what specs/frost.md specifies") {
		t.Errorf("the model was told %s", first)
	}

	b.Click(card + " [data-do=focus-tab]")
	b.WaitText("[role=tab][aria-selected=true]", "Frost alerts")
	b.WaitText(".ws-desk", "The alert is built.")
	b.Type(composer, "And tests?")
	b.Shots("workspace-desk")
	b.ClickText(".ws-end a", "Receipt")
	run := shownRun(b)
	b.WaitText(".outcome", "complete")
	if verdict := s.morphogen("verify", run); !strings.HasPrefix(verdict, `{"ok":true,"outcome":"complete"`) {
		t.Errorf("verify says %s", verdict)
	}

	// The tab, its desk and its draft outlive the server.
	eventually(t, "the draft is kept", func() bool {
		text, _ := os.ReadFile(filepath.Join(s.dir, ".morphogen", "workspace.json"))
		return strings.Contains(string(text), "And tests?")
	})
	b.Go("about:blank")
	s.stop()
	s.serve(flags...)
	b.Go(s.url)
	waitDraft(b, "And tests?")
	b.ClickText(".ws-desk button", "Resume")
	b.WaitFor(`document.querySelectorAll("[data-turn=done]").length === 2`)
	b.Click(`.ws-desk [data-do=open]`)
	b.WaitText(`[data-m-column=doing] [data-m-work=done]`, "$0.06")
	b.Go("about:blank")
}

const (
	harvestMorph = `{
		"name": "Harvest", "instructions": "Name the block that a change is for.", "state": {"picked": 2, "blocks": 5},
		"surface": {"place": "side", "blocks": [
			{"kind": "progress", "label": "Picked", "value": "{{state.picked | pct:state.blocks}}", "hint": "{{state.picked}} of {{state.blocks}}"},
			{"kind": "field", "label": "Block", "prompt": "Plan block {{value}}."}
		]},
		"lookups": [{"name": "block", "url": "API/block?id={{id}}", "params": [{"name": "id"}], "map": {"text": "{{id}} {{variety}}"}}],
		"guards": [
			{"tool": "shell", "match": "*rm -rf*", "decision": "deny", "reason": "Nothing is uprooted here."},
			{"tool": "edit_file", "match": "pumps/**", "decision": "ask", "reason": "The pumps are live."}
		]
	}`
	ordersMorph = `{
		"name": "Orders", "accent": "#f59e0b",
		"pulses": [{"id": "open", "url": "API/orders", "every": 60, "root": "orders", "map": {"group": "{{state}}", "text": "{{key}} {{title}}", "prompt": "Fill {{key}}."}}],
		"surface": {"title": "Today", "place": "tab", "body": "{{pulses.open.count | plural:order}}"},
		"status": {"text": "{{pulses.open.count}} open", "open": "surface"},
		"commands": [{"name": "order", "desc": "Fill an order", "prompt": "Fill this order:"}],
		"triggers": [{"on": "pulse.changed", "notify": "{{added}} new", "stage": "Look at the new orders."}]
	}`
	counterMorph = `{
		"name": "Counter", "state": {"n": 0}, "status": {"text": "{{state.n}} crates"},
		"surface": {"place": "dock", "chrome": "bare", "blocks": [{"kind": "view", "height": 40, "module":
			"export default ({html, ui}) => ({cell, setState}) => html` + "`<${ui.Button} style=${{width: '100%'}} onClick=${() => setState({inc: {key: 'n'}})}>${cell.state.n}<//>`" + `"
		}]}
	}`
)

func TestStudioMorphsGovernTheAgent(t *testing.T) {
	t.Parallel()
	registry := npmtest.Registry(t)
	var more atomic.Bool
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		orders := `{"key": "ORD-1", "title": "Forty crates of Bramleys", "state": "New"}`
		if more.Load() {
			orders += `, {"key": "ORD-2", "title": "Pears for the market", "state": "Packing"}`
		}
		fmt.Fprintf(w, `{"id": %q, "variety": "Discovery", "orders": [%s]}`, r.FormValue("id"), orders)
	}))
	t.Cleanup(api.Close)
	harvest := strings.ReplaceAll(harvestMorph, "API", api.URL)
	s, model, flags := workspaceProject(t, map[string]string{
		".cells/harvest.json": harvest, ".cells/orders.json": strings.ReplaceAll(ordersMorph, "API", api.URL), ".cells/counter.json": counterMorph,
	}, modeltest.InOrder(
		toolCall("cells", `{"action": "lookup", "id": "harvest", "target": "block", "values": {"id": "B7"}}`),
		toolCall("cells", `{"action": "set", "id": "harvest", "values": {"picked": 3}}`),
		toolCall("shell", `{"command": "rm -rf saplings"}`),
		toolCall("workspace_write", `{"path": "pumps/north.conf", "text": "off\n"}`),
		modeltest.Reply{Text: "Filled."},
	))
	home := filepath.Join(s.dir, "..", "home")
	s.env = append(os.Environ(), "HOME="+home, "XDG_CONFIG_HOME="+home, "XDG_CACHE_HOME="+home, "npm_config_registry="+registry)
	s.serve(flags...)
	b := s.browse("/workspace")

	// A cloned repository's morphs draw their panels, and do no more.
	b.WaitText("#statusbar", "Orders is blocked")
	b.WaitText("[data-place=dock]", "waits until you trust")
	b.ClickText(".ws-notice .grow", "Harvest")
	b.WaitText("#mg-approval", "Nothing is uprooted here.")
	b.Shots("workspace-approval")
	b.Click("#mg-trust button")
	b.WaitGone("#mg-untrusted")
	b.Click("#mg-approval [name=fingerprint]")
	b.WaitGone("#mg-approval")
	b.ClickText("#statusbar a", "Counter is held")
	b.Click("#mg-approval [name=fingerprint]")
	b.WaitGone("#mg-approval")
	b.Click(`nav a[href="/morphs"]`)
	b.Click("#mg-reach button")
	b.WaitShown("#mg-reach [aria-checked=true]")

	b.ClickText("#statusbar button", "1 open")
	more.Store(true)
	b.Click("[data-place=tab] [data-m-refresh]")
	b.WaitText("[data-place=tab]", "2 orders")
	b.WaitText(".ws-notice", "Orders1 new")
	b.Shots("workspace-orders")
	b.ClickText("[role=tab]", "New chat")
	waitDraft(b, "Look at the new orders.")

	b.WaitShown(".vf[data-state=shown]")
	x, y := b.Middle(".vf iframe")
	browsertest.Run(b, chromedp.MouseClickXY(x, y))
	b.WaitText("#statusbar", "1 crates")

	b.ClickText("[role=tab]", "Harvest")
	submit(b, "/order ORD-2")
	b.WaitText("[data-place=side]", "3 of 5")
	b.WaitText(".ws-question", "The pumps are live.")
	b.WaitText(".ws-call", "Nothing is uprooted here.")
	b.Shots("workspace-guard")
	b.ClickText(".ws-question button", "Reject")
	b.WaitShown("[data-turn=done]")
	told := model.Calls()[4]
	for _, want := range []string{"Name the block that a change is for.", "Fill this order: ORD-2", "Pears for the market", "B7 Discovery", "Nothing is uprooted here."} {
		if !strings.Contains(told.Body, want) {
			t.Errorf("the model was not told %q", want)
		}
	}

	s.write(".cells/harvest.json", strings.Replace(harvest, "pumps/**", "pumps/south/**", 1))
	b.WaitText(".ws-notice", "held again")
	b.Type("[data-place=side] input", "B7")
	b.Enter()
	waitDraft(b, "Plan block B7.")
	submit(b, "Anything else?")
	b.WaitFor(`document.querySelectorAll("[data-turn=done]").length === 2`)
	if strings.Contains(model.Calls()[5].Text, "Name the block") {
		t.Error("a held morph still instructs the agent")
	}
	b.ClickText("#statusbar a", "Harvest is held")
	b.WaitText("#mg-approval", "pumps/south/**")
}
