// Morphogen's coding pipeline as /morph commands, and the agent layer of morphs. The binary does all of the work.
import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { output } from "./binary.ts";
import { Dashboard } from "./dashboard.ts";
import { driveThroughGates } from "./drive.ts";
import { type Chord, registerChords } from "./keys.ts";
import { registerLayer } from "./layer.ts";
import { isUnfinished, standing } from "./standing.ts";
import { complain, inPisWords, registerTranscript } from "./transcript.ts";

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
  const busy = () => (dashboard.isWatching ? "Another process drives the pipeline." : "The pipeline is at work already. /morph:stop interrupts it.");

  pi.registerFlag("morph-flags", { type: "string", description: "Flags for morphogen pipeline, in place of --agent pi with the current model" });
  /** A pipeline that has begun keeps its models, unless the person asks for others. */
  function flags({ model }: ExtensionContext, lendsModel: boolean): string[] {
    const given = pi.getFlag("morph-flags");
    if (typeof given === "string") return given.split(/\s+/).filter(Boolean);
    return lendsModel ? ["--agent=pi", ...(model ? [`--model=${model.provider}/${model.id}`] : [])] : [];
  }

  /** Reports whether the pipeline took up the job. */
  async function drive(ctx: ExtensionContext, command: string, { idea = "", recasts = false } = {}): Promise<boolean> {
    if (running) {
      complain(ctx, busy());
      return false;
    }
    const { signal } = (running = new AbortController());
    try {
      const lendsModel = recasts || (idea !== "" && !isUnfinished(await standing(ctx.cwd)));
      return await driveThroughGates({ ctx, dashboard, show, signal, command, flags: flags(ctx, lendsModel) }, idea);
    } catch (error) {
      if (!signal.aborted) complain(ctx, error);
      return signal.aborted;
    } finally {
      running = undefined;
      dashboard.follow();
    }
  }

  function registerDriver(name: string, description: string, start: (ctx: ExtensionContext, words: string) => Promise<boolean | void>): void {
    pi.registerCommand(`morph:${name}`, {
      description,
      handler: async (words, ctx) => {
        const driving = start(ctx, words.trim());
        if (!ctx.hasUI) await driving; // otherwise pi stays free for other things
      },
    });
  }

  const chords = new Map<string, Chord>();
  for (const [command, { key, description }] of Object.entries(drivers)) {
    chords.set(key, { hint: command, act: (ctx) => void drive(ctx, command) });
    registerDriver(command, description, (ctx, idea) => drive(ctx, command, { idea }));
  }
  registerDriver("recast", "Go on with the pipeline, with pi's current model in place of its own", async (ctx, words) => {
    if (words) complain(ctx, "/morph:recast takes no words: choose a model with /model first.");
    else if (pi.getFlag("morph-flags") !== undefined) complain(ctx, "--morph-flags chooses the models. To lend pi's own, start pi without it.");
    else await drive(ctx, "run", { recasts: true });
  });
  chords.set("s", {
    hint: "start",
    act: async (ctx) => {
      const typed = ctx.ui.getEditorText();
      ctx.ui.setEditorText("");
      if (!(await drive(ctx, "run", { idea: typed.trim() }))) ctx.ui.setEditorText(typed + ctx.ui.getEditorText());
    },
  });
  chords.set("d", { hint: "dashboard", act: () => dashboard.toggle() });
  registerChords(pi, chords);

  function registerReport(name: string, description: string, args: (ctx: ExtensionContext, words: string) => Promise<string[]>): void {
    pi.registerCommand(`morph:${name}`, {
      description,
      handler: async (words, ctx) => {
        try {
          const text = await output(["pipeline", name, ...(await args(ctx, words.trim()))], { cwd: ctx.cwd });
          if (!running) dashboard.follow(); // there may be a pipeline to show now
          await show(ctx, inPisWords(text));
        } catch (error) {
          complain(ctx, error);
        }
      },
    });
  }
  registerReport("status", "Show the pipeline's state and cost", async () => []);
  registerReport("team", "Show the roles, and who plays them", async (ctx) => {
    const isCast = await standing(ctx.cwd).then(isUnfinished, () => false); // the roles can be listed outside a repository
    return flags(ctx, !isCast);
  });
  registerReport("reset", "Go back to the start of a phase, or of the whole pipeline", async (_, phase) => {
    if (running) throw new Error(busy());
    return phase ? ["--", phase] : [];
  });
  pi.registerCommand("morph:stop", {
    description: "Interrupt the pipeline; /morph:run goes on from there",
    handler: async (_, ctx) => {
      if (!running) return show(ctx, "pi is not driving the pipeline.");
      ctx.ui.notify(dashboard.isWatching ? "Another process drives the pipeline. pi will not ask at its next gate." : "The pipeline is interrupted. /morph:run goes on.");
      running.abort();
    },
  });
  pi.registerCommand("morph:dashboard", { description: "Hide the dashboard, or show it again", handler: async () => dashboard.toggle() });

  pi.on("session_start", (_, ctx) => dashboard.open(ctx));
  pi.on("session_shutdown", () => {
    dashboard.close();
    running?.abort();
  });
}
