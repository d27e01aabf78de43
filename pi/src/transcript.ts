// Puts the binary's words in pi's transcript. Models wrote some of them, so they are for the person alone, and as plain text.
import { setTimeout as sleep } from "node:timers/promises";
import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { Text } from "@mariozechner/pi-tui";
import { refused } from "./binary.ts";

const customType = "morphogen";
const idlePollMs = 200;

/** Resolves once the text is on the screen. Where pi has no screen, as with `pi -p`, the status becomes pi's own. */
export type Show = (ctx: ExtensionContext, text: string, status?: number) => Promise<void>;

export function registerTranscript(pi: ExtensionAPI): Show {
  pi.registerMessageRenderer<string>(customType, ({ details }) => new Text(details, 0, 0));
  pi.on("context", ({ messages }) => ({ messages: messages.filter((m) => m.role !== "custom" || m.customType !== customType) }));
  return async (ctx, text, status = 0) => {
    if (!ctx.hasUI) return print(text, status);
    // During a turn pi would hold the message back, and then ask its model again.
    while (!ctx.isIdle()) await sleep(idlePollMs);
    // Compaction passes by the filter above, and reads the content.
    pi.sendMessage({ customType, content: "(The pipeline showed the user a report.)", details: text.trimEnd(), display: true });
  };
}

export function complain(ctx: ExtensionContext, cause: unknown): void {
  const text = inPisWords(cause instanceof Error ? cause.message : String(cause));
  if (ctx.hasUI) ctx.ui.notify(text, "error");
  else print(text, refused);
}

/** pi keeps standard output for its own answers. */
function print(text: string, status: number): void {
  console.error(text.trimEnd());
  if (status !== 0) process.exitCode = status;
}

/** Names our commands in place of the binary's, where one does the same. */
export function inPisWords(text: string): string {
  return text
    .replace(/morphogen pipeline (?=(run|plan|work|review|ship|status|team|reset)\b(?! --))/g, "/morph:")
    .replaceAll("morphogen pipeline run --model PROVIDER/ID", "/morph:recast");
}
