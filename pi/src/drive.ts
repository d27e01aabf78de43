// Takes the pipeline through its gates, for as long as the person answers them.
import type { ExtensionContext } from "@mariozechner/pi-coding-agent";
import { type Exit, output, refused, waitsForPerson } from "./binary.ts";
import type { Dashboard } from "./dashboard.ts";
import { settleGate } from "./gate.ts";
import { atRest, standing } from "./standing.ts";
import { inPisWords, type Show } from "./transcript.ts";

export interface Drive {
  ctx: ExtensionContext;
  dashboard: Dashboard;
  show: Show;
  signal: AbortSignal;
  /** `run`, or the last phase to do. */
  command: string;
  flags: string[];
}

/** Reports whether the pipeline took up the job at all. */
export async function driveThroughGates(drive: Drive, idea: string): Promise<boolean> {
  const { ctx, dashboard, show, signal, command } = drive;
  const first = await step(drive, idea);
  let run = await tell(drive, first);
  while (run && ctx.hasUI) {
    dashboard.assume("asking");
    if (!(await settleGate(ctx, show, dashboard.columns, signal))) {
      ctx.ui.notify(`The pipeline waits. /morph:${command} asks again.`);
      break;
    }
    run = await goOn(drive, run);
  }
  return first.status !== refused;
}

async function step({ ctx, dashboard, signal, command, flags }: Drive, idea = ""): Promise<Exit> {
  const exit = await dashboard.drive(["pipeline", command, ...flags], idea ? ["--", idea] : [], ctx.cwd, signal);
  signal.throwIfAborted();
  return exit;
}

/** Shows how a step ended, and returns the run if that was at a gate. */
async function tell({ ctx, dashboard, show }: Drive, { status, stdout, said }: Exit): Promise<string | undefined> {
  const state = status === waitsForPerson ? await standing(ctx.cwd) : undefined;
  const run = state?.status === "waiting" ? state.run : undefined;
  dashboard.follow(run ? "queueing" : "following");
  await show(ctx, inPisWords([...said, stdout].join("\n")), status ?? 1);
  return run;
}

/**
 * Goes on once a gate of this run has gone, and returns the run if it waits again. Whoever
 * took the gate away may be driving the run, or may have reset it: pi then starts nothing.
 */
async function goOn(drive: Drive, run: string): Promise<string | undefined> {
  const { ctx, dashboard, show, signal } = drive;
  let state = await standing(ctx.cwd);
  if (state.run === run && state.status === "paused") {
    const exit = await step(drive);
    if (exit.status !== refused) return tell(drive, exit);
    state = await standing(ctx.cwd); // the other may only just have begun
    if (state.status === "paused") return tell(drive, exit);
  }
  dashboard.follow("watching");
  state = await atRest(state, ctx.cwd, signal);
  if (state.run === run && state.status === "waiting") return run;
  const news = state.run === run ? "" : "The pipeline was reset or changed elsewhere.\n";
  await show(ctx, news + inPisWords(await output(["pipeline", "status"], { cwd: ctx.cwd })));
  return undefined;
}
