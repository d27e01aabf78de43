// Asks the person in pi about the gate at which the pipeline waits.
import { setTimeout as sleep } from "node:timers/promises";
import type { ExtensionContext } from "@mariozechner/pi-coding-agent";
import { output } from "./binary.ts";
import { read } from "./pager.ts";
import { pollMs } from "./standing.ts";
import type { Show } from "./transcript.ts";

/** As `morphogen pipeline gate --json` prints it. */
interface Gate {
  store: string;
  run: string;
  path: string;
  title: string;
  text: string;
  choices: Choice[];
}

interface Choice {
  label: string;
  title: string;
  effect: string;
  needsNote: boolean;
}

const widestText = 76;
// It comes first, so that an Enter meant for the editor decides nothing.
const later = "Not now";

async function waitingGate(cwd: string, ...flags: string[]): Promise<Gate | null> {
  return JSON.parse(await output(["pipeline", "gate", "--json", ...flags], { cwd }));
}

/** Reports whether the gate has gone, by an answer here or by another's hand. Otherwise it is left for later. */
export async function settleGate(ctx: ExtensionContext, show: Show, columns: number, stop: AbortSignal): Promise<boolean> {
  const { cwd } = ctx;
  const gate = await waitingGate(cwd, `--width=${Math.min(columns, widestText)}`);
  if (!gate) return sleep(pollMs, true, { signal: stop }); // a gate that a command is answering waits for no person, and may take long
  await show(ctx, gate.text);

  const race = new AbortController();
  const signal = AbortSignal.any([race.signal, stop]);
  const decision = await Promise.race([ask(ctx, gate, signal), gone(cwd, gate, signal)]).finally(() => race.abort());
  if (decision === "gone") return true;
  if (!decision) return false;
  await output(["approve", `--dir=${gate.store}`, `--choice=${decision.label}`, `--note=${decision.note}`, gate.run, gate.path], { cwd });
  return true;
}

async function ask(ctx: ExtensionContext, gate: Gate, signal: AbortSignal): Promise<{ label: string; note: string } | undefined> {
  if (!(await read(ctx, gate.text, signal))) return undefined;
  const { ui } = ctx;
  const options = gate.choices.map(({ title, effect }) => (effect ? `${title}: ${effect}` : title));
  const picked = await ui.select(gate.title, [later, ...options], { signal });
  const choice = gate.choices[options.indexOf(picked ?? later)];
  if (!choice) return undefined;
  for (;;) {
    const note = await ui.input(`${choice.title}: ${choice.needsNote ? "say what to change" : "a note, if you have one"}`, "", { signal });
    if (note === undefined) return undefined;
    if (note.trim() || !choice.needsNote) return { label: choice.label, note };
  }
}

async function gone(cwd: string, gate: Gate, signal: AbortSignal): Promise<"gone"> {
  for (;;) {
    await sleep(pollMs, undefined, { signal });
    const now = await waitingGate(cwd);
    if (now?.run !== gate.run || now.path !== gate.path) return "gone";
  }
}
