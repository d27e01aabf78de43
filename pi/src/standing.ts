// How the project's pipeline stands, whoever drives it.
import { setTimeout as sleep } from "node:timers/promises";
import { output } from "./binary.ts";

/** Part of what `morphogen pipeline status --json` prints. */
export interface Standing {
  run?: string;
  status: "idle" | "running" | "waiting" | "paused" | "failed" | "aborted" | "shipped";
}

export const pollMs = 1000;

export async function standing(cwd: string): Promise<Standing> {
  return JSON.parse(await output(["pipeline", "status", "--json"], { cwd }));
}

export function isUnfinished({ status }: Standing): boolean {
  return status !== "idle" && status !== "aborted" && status !== "shipped";
}

/** Waits for as long as another process is at work on the pipeline. */
export async function atRest(state: Standing, cwd: string, signal: AbortSignal): Promise<Standing> {
  while (state.status === "running") {
    await sleep(pollMs, undefined, { signal });
    state = await standing(cwd);
  }
  return state;
}
