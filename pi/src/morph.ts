// Morphogen's coding pipeline as /morph commands, and the agent layer of morphs. The binary does all of the work.
import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { Text } from "@mariozechner/pi-tui";
import { morphogen, output } from "./binary.ts";
import { settleGate } from "./gate.ts";
import { type Chord, registerChords } from "./keys.ts";
import { registerLayer } from "./layer.ts";

const customType = "morphogen";
const waitsForPerson = 3;
const progressLines = 8;

const drivers = {
  run: { key: "g", description: "Start the pipeline with an idea, or go on with it" },
  plan: { key: "p", description: "Go on until the work spec is approved" },
  work: { key: "w", description: "Go on until every task is done" },
  review: { key: "r", description: "Go on until the work is reviewed" },
  ship: { key: "h", description: "Go on to the release" },
};

export default function (pi: ExtensionAPI): void {
  registerLayer(pi);
  let running: AbortController | undefined;

  // What is shown here was written by models, so it is for the person alone, and as plain text.
  const show = (text: string) => pi.sendMessage({ customType, content: text.trimEnd(), display: true });
  pi.registerMessageRenderer(customType, ({ content }) => new Text(String(content), 0, 0));
  pi.on("context", ({ messages }) => ({ messages: messages.filter((m) => m.role !== "custom" || m.customType !== customType) }));

  pi.registerFlag("morph-flags", { type: "string", description: "Flags for morphogen pipeline, in place of --agent pi with the current model" });
  function flags({ model }: ExtensionContext): string[] {
    const given = pi.getFlag("morph-flags");
    if (typeof given === "string") return given.split(/\s+/).filter(Boolean);
    return ["--agent=pi", ...(model ? [`--model=${model.provider}/${model.id}`] : [])];
  }

  async function driveThroughGates(ctx: ExtensionContext, command: string, idea: string, signal: AbortSignal): Promise<void> {
    const onProgress = (said: string[]) => signal.aborted || ctx.ui.setWidget(customType, said.slice(-progressLines));
    for (let operands = idea ? ["--", idea] : []; ; operands = []) {
      const { status, stdout, said } = await morphogen(["pipeline", command, ...flags(ctx), ...operands], { cwd: ctx.cwd, signal, onProgress });
      signal.throwIfAborted();
      ctx.ui.setWidget(customType, undefined);
      if (status !== waitsForPerson || !ctx.hasUI) return show([...said, stdout].join("\n"));
      if (!(await settleGate(ctx, show, signal))) return ctx.ui.notify(`The pipeline waits. /morph:${command} asks again.`);
    }
  }

  async function drive(ctx: ExtensionContext, command: string, idea = ""): Promise<void> {
    if (running) return ctx.ui.notify("The pipeline is at work already. /morph:stop interrupts it.", "warning");
    const { signal } = (running = new AbortController());
    try {
      await driveThroughGates(ctx, command, idea.trim(), signal);
    } catch (error) {
      if (!signal.aborted) ctx.ui.notify(error instanceof Error ? error.message : String(error), "error");
    } finally {
      running = undefined;
    }
  }

  const chords = new Map<string, Chord>();
  for (const [command, { key, description }] of Object.entries(drivers)) {
    chords.set(key, { hint: command, act: (ctx) => void drive(ctx, command) });
    pi.registerCommand(`morph:${command}`, {
      description,
      handler: async (idea, ctx) => {
        const driving = drive(ctx, command, idea);
        if (!ctx.hasUI) await driving; // otherwise pi stays free for other things
      },
    });
  }
  chords.set("s", {
    hint: "start from the editor",
    act: (ctx) => {
      const idea = ctx.ui.getEditorText();
      if (!running) ctx.ui.setEditorText("");
      void drive(ctx, "run", idea);
    },
  });
  registerChords(pi, chords);

  const report = async (ctx: ExtensionContext, ...args: string[]) => show(await output(["pipeline", ...args], { cwd: ctx.cwd }));
  pi.registerCommand("morph:status", { description: "Show the pipeline's state and cost", handler: (_, ctx) => report(ctx, "status") });
  pi.registerCommand("morph:team", { description: "Show the roles, and who plays them", handler: (_, ctx) => report(ctx, "team", ...flags(ctx)) });
  pi.registerCommand("morph:reset", {
    description: "Go back to the start of a phase, or of the whole pipeline",
    handler: (phase, ctx) => report(ctx, "reset", "--", ...(phase.trim() ? [phase.trim()] : [])),
  });
  pi.registerCommand("morph:stop", {
    description: "Interrupt the pipeline; /morph:run goes on from there",
    handler: async (_, ctx) => {
      ctx.ui.notify(running ? "The pipeline is interrupted. /morph:run goes on." : "The pipeline is not at work.");
      ctx.ui.setWidget(customType, undefined);
      running?.abort();
    },
  });
  pi.on("session_shutdown", () => running?.abort());
}
