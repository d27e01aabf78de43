// Makes pi the executor of one agent cell. Morphogen runs it in RPC mode, in a
// folder that holds cell.json, and reads the model's calls from pi's own events.
//
// The tools here do nothing. Instead, pi is held before each request to its
// model until Morphogen lets it go on, and gives the true results. Holding it
// there, and not in a tool, also covers calls that pi itself would turn down.
import { readFileSync } from "node:fs";

/** @typedef {{system: string, tools: {name: string, description: string, schema: string}[]}} Cell */
/** @typedef {{text: string, failed: boolean}} Result */

/** @param {import("@mariozechner/pi-coding-agent").ExtensionAPI} pi */
export default function (pi) {
  /** @type {Cell} */
  const cell = JSON.parse(readFileSync("cell.json", "utf8"));
  /** @type {Result[]} every call's so far, in order; some servers repeat their ids */
  const results = [];

  for (const { name, description, schema } of cell.tools) {
    const execute = async () => ({ content: [], details: {} });
    pi.registerTool({ name, label: name, description, parameters: JSON.parse(schema), execute });
  }

  pi.on("before_agent_start", () => ({ systemPrompt: cell.system }));

  // A summary would be made of the empty results, and would shift the true ones. Morphogen slides the log instead.
  pi.on("session_before_compact", () => ({ cancel: true }));
  // Such a request would be paid for, and be in no receipt.
  // @ts-expect-error pi 0.73 has no such event
  pi.on("cache_warming_decision", () => ({ action: "stop" }));

  pi.on("context", async ({ messages }, ctx) => {
    results.push(...JSON.parse((await ctx.ui.input("morphogen")) ?? "[]"));
    const logged = messages.filter((message) => message.role === "toolResult");
    logged.forEach((message, i) => {
      message.content = [{ type: "text", text: results[i].text }];
      message.isError = results[i].failed;
    });
    return { messages };
  });
}
