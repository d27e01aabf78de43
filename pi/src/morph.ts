// Morphogen's coding pipeline as /morph commands, and the agent layer of morphs. The binary does all of the work.
import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { output } from "./binary.ts";
import { Dashboard } from "./dashboard.ts";
import { settleGate } from "./gate.ts";
import { type Chord, registerChords } from "./keys.ts";
import { registerLayer } from "./layer.ts";
import { inPisWords, registerTranscript } from "./transcript.ts";

const waitsForPerson = 3;

const drivers = {
  run: { key: "g", description: "Start the pipeline with an idea, or go on with it" },
  plan: { key: "p", description: "Go on until the work spec is approved" },
  work: { key: "w", description: "Go on until every task is done" },
  review: { key: "r", description: "Go on until the work is reviewed" },
  ship: { key: "h", description: "Go on to the release" },
};

export default function (pi: ExtensionAPI): void {
  registerLayer(pi);
  const show = registerTranscript(pi);
  const dashboard = new Dashboard();
  let running: AbortController | undefined;

  pi.registerFlag("morph-flags", { type: "string", description: "Flags for morphogen pipeline, in place of --agent pi with the current model" });
  function flags({ model }: ExtensionContext): string[] {
    const given = pi.getFlag("morph-flags");
    if (typeof given === "string") return given.split(/\s+/).filter(Boolean);
    return ["--agent=pi", ...(model ? [`--model=${model.provider}/${model.id}`] : [])];
  }

  async function driveThroughGates(ctx: ExtensionContext, command: string, idea: string, signal: AbortSignal): Promise<void> {
    for (let operands = idea ? ["--", idea] : []; ; operands = []) {
      const { status, stdout, said } = await dashboard.drive(["pipeline", command, ...flags(ctx)], operands, ctx.cwd, signal);
      signal.throwIfAborted();
      dashboard.follow();
      await show(ctx, inPisWords([...said, stdout].join("\n")));
      if (status !== waitsForPerson || !ctx.hasUI) return;
      dashboard.follow("asking");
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
      dashboard.follow();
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
    hint: "start",
    act: (ctx) => {
      const idea = ctx.ui.getEditorText();
      if (!running) ctx.ui.setEditorText("");
      void drive(ctx, "run", idea);
    },
  });
  chords.set("d", { hint: "dashboard", act: () => dashboard.toggle() });
  registerChords(pi, chords);

  async function report(ctx: ExtensionContext, ...args: string[]): Promise<void> {
    const text = await output(["pipeline", ...args], { cwd: ctx.cwd });
    if (!running) dashboard.follow(); // there may be a pipeline to show now
    await show(ctx, inPisWords(text));
  }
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
      running?.abort();
    },
  });
  pi.registerCommand("morph:dashboard", { description: "Hide the dashboard, or show it again", handler: async () => dashboard.toggle() });

  pi.on("session_start", (_, ctx) => dashboard.open(ctx));
  pi.on("session_shutdown", () => {
    dashboard.close();
    running?.abort();
  });
}
