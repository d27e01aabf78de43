package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/morphogen-go/morphogen/internal/browsertest"
	"github.com/morphogen-go/morphogen/internal/npmtest"
	"github.com/morphogen-go/morphogen/organism/value"
)

// remoteControl is a row of equal buttons, which tells through the state what it sees.
const remoteControl = `export default ({ html, hooks }) => ({ cell, host, intent, setState }) => {
	const run = host.engine.useQuery("orchestration/runs");
	const [{ id, status, question } = {}] = run.data ?? [];
	hooks.useEffect(() => void (id && setState({ set: { seen: status + ": " + question } })), [id, status, question]);
	const act = (name, args) => async () => {
		const result = await host.engine.act("orchestration/" + name, args);
		setState({ set: { acted: name + " " + (result.error ?? result.status) } });
		run.refetch();
	};
	const buttons = [
		() => intent("count", { by: "hand" }),
		() => host.composer.appendText("from " + host.getContext().tab.mode + " at " + cell.state.n, host.getComposer()),
		act("start", { manifest: "ship.morphogen.yaml", args: { what: "pears" } }),
		act("approve", { id }),
		act("stop", { id }),
		act("resume", { id }),
	];
	return html` + "`<div>${buttons.map((press) => html`<button onClick=${press} />`)}</div>`" + `;
}`

const shipAtAGate = `name: Ship
cells:
  - {id: in, kind: input, outputs: {what: text}}
  - {id: ask, kind: gate, inputs: {what: text}, with: {what: in.what}, prompt: "Ship it?", output: {kind: choice, labels: [ship, hold]}}
interface: {inputs: {what: in.what}}
`

func TestStudioViewControlsRunsButNoGate(t *testing.T) {
	t.Parallel()
	file := fmt.Sprintf(`{"schemaVersion": 1, "name": "Remote", "state": {"n": 0},
		"intents": {"count": {"state": {"inc": {"key": "n"}, "set": {"by": "{{by}}"}}}},
		"status": {"text": "{{state.n}} by {{state.by}}; {{state.seen}}; {{state.acted}}"},
		"surface": {"place": "dock", "blocks": [{"kind": "view", "css": "div { display: flex; height: 40px } button { flex: 1 }", "module": %s}]}}`, value.Text(remoteControl))
	s := newStudioProject(t, map[string]string{".cells/remote.json": file, "ship.morphogen.yaml": shipAtAGate})
	s.env = s.command().Env
	s.env = append(s.env, "npm_config_registry="+npmtest.Registry(t), "XDG_CACHE_HOME="+t.TempDir())
	s.morphogen("morph", "--trust", "on", "remote")
	s.serve()
	b := s.browse("/workspace")
	b.WaitText(".vf-note", "held until you approve")
	s.morphogen("morph", "approve", "remote")
	press := func(button int) {
		b.WaitFor(`document.querySelector(".vf[data-state=shown] iframe")?.clientHeight === 40 && !document.querySelector("dialog[open]")`)
		at := browsertest.Eval[[2]float64](b, fmt.Sprintf(`new Promise(drawn => setTimeout(drawn, 100)).then(() => {
			const { x, y, width } = document.querySelector(".vf iframe").getBoundingClientRect();
			return [x + width * (%d + 0.5) / 6, y + 20];
		})`, button))
		browsertest.Run(b, chromedp.MouseClickXY(at[0], at[1]))
	}
	confirm := func(question string) {
		b.WaitText("dialog[open]", question)
		b.Click("dialog[open] [value=yes]")
	}

	press(0)
	b.WaitText("#statusbar", "1 by hand")
	press(1)
	b.WaitFor(`document.querySelector(".ws-prompt").value === "from default at 1"`)
	press(2)
	confirm("Remote asks to run ship.morphogen.yaml")
	b.WaitText("#statusbar", "waiting: Ship it?; start ok")
	run := s.lastRun()
	press(3)
	b.WaitText("#statusbar", `this host has no action "orchestration/approve"`)
	press(4)
	confirm(`Remote asks to stop the run "Ship"`)
	b.WaitText("#statusbar", "stop ok")
	s.morphogen("approve", run, "ask", "--choice", "ship")
	press(5)
	confirm("Remote asks to resume")
	s.outputs(run)

	if debug := s.morphogen("morph", "debug", "remote"); !strings.Contains(debug, "shown") {
		t.Errorf("debug says\n%s", debug)
	}
	s.write(".cells/remote.json", strings.Replace(file, "flex: 1", "flex: 2", 1))
	b.WaitFor(`!document.querySelector(".vf iframe")`)
	b.WaitText(".vf-note", "held until you approve")
}
