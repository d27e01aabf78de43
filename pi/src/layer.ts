// Puts pi under the agent layer of the project's morphs. "morphogen morph hook" decides everything.
import type { ExtensionAPI, ExtensionContext, ToolCallEvent, ToolDefinition, ToolResultEvent } from "@mariozechner/pi-coding-agent";
import { morphogen } from "./binary.ts";

interface Answer {
  permissionDecision?: "ask" | "deny";
  permissionDecisionReason?: string;
  updatedToolOutput?: string[];
  brief?: { system?: string; note?: string };
  tool?: { name: string; description: string; schema: ToolDefinition["parameters"] };
  cells?: { text: string; pictures?: { png: string }[] };
}

/** Throws if the hook fails, and pi then blocks the call that was to be checked. */
async function hook(ctx: ExtensionContext, name: string, event: Record<string, unknown>, signal?: AbortSignal): Promise<Answer> {
  const stdin = JSON.stringify({ hook_event_name: name, cwd: ctx.cwd, ...event });
  const { status, stdout, said } = await morphogen(["morph", "hook"], { cwd: ctx.cwd, stdin, signal });
  if (status !== 0) throw new Error(said.join("\n"));
  return stdout ? JSON.parse(stdout).hookSpecificOutput : {};
}

function callOf({ toolName, toolCallId, input }: ToolCallEvent | ToolResultEvent) {
  return { tool_name: toolName, tool_use_id: toolCallId, tool_input: input };
}

function cellsTool({ name, description, schema }: NonNullable<Answer["tool"]>): ToolDefinition {
  return {
    name,
    description,
    label: "Morphs",
    parameters: schema,
    async execute(_id, input, signal, _onUpdate, ctx) {
      const { text = "", pictures = [] } = (await hook(ctx, "MorphCells", { tool_input: input }, signal)).cells ?? {};
      const images = pictures.map(({ png }) => ({ type: "image" as const, data: png, mimeType: "image/png" }));
      return { content: [{ type: "text", text }, ...images], details: {} };
    },
  };
}

/** Returns a result without what comes from hidden morphs, or nothing if it holds none. */
async function redact(ctx: ExtensionContext, event: ToolResultEvent) {
  const { content } = event;
  const texts = content.flatMap((part) => (part.type === "text" ? [part.text] : []));
  const kept = await hook(ctx, "PostToolUse", { ...callOf(event), tool_response: texts }).then(
    (answer) => answer.updatedToolOutput,
    (error) => [`The result is withheld: ${error}`],
  );
  return kept && { content: [{ type: "text" as const, text: kept.join("\n") }, ...content.filter((part) => part.type !== "text")] };
}

/** Spells out what would steer a terminal. JSON leaves some of that as it is. */
function inert(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]|\p{Bidi_Control}/gu, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function registerLayer(pi: ExtensionAPI): void {
  let offered: string | undefined;
  // The hook watches the morphs from when it lets a call pass until it hears of its end.
  const unended = new Map<string, ReturnType<typeof callOf>>();

  pi.on("before_agent_start", async ({ prompt, systemPrompt }, ctx) => {
    const { brief, tool } = await hook(ctx, "MorphBrief", { prompt });
    if (tool) pi.registerTool(cellsTool(tool));
    if ((offered ??= tool?.name)) {
      const others = pi.getActiveTools().filter((name) => name !== offered);
      pi.setActiveTools(tool ? [...others, tool.name] : others);
    }
    return {
      systemPrompt: brief?.system ? `${systemPrompt}\n\n${brief.system}` : undefined,
      message: brief?.note ? { customType: "morphogen-board", content: brief.note, display: false } : undefined,
    };
  });

  pi.on("tool_call", async (event, ctx) => {
    const { toolName, toolCallId, input } = event;
    const { permissionDecision, permissionDecisionReason: reason = "" } = await hook(ctx, "PreToolUse", callOf(event));
    if (permissionDecision === "deny") return { block: true, reason };
    unended.set(toolCallId, callOf(event));
    if (permissionDecision !== "ask") return;
    if (!ctx.hasUI) return { block: true, reason: `${reason} Nobody is here to ask.` };
    const approved = await ctx.ui.confirm(inert(reason), inert(`${toolName} ${JSON.stringify(input, null, 2)}`));
    return approved ? undefined : { block: true, reason: `The user said no. ${reason}` };
  });

  pi.on("tool_result", (event, ctx) => {
    unended.delete(event.toolCallId);
    return redact(ctx, event);
  });

  // A call that was declined, aborted or blocked by another extension has no result.
  pi.on("tool_execution_end", async ({ toolCallId }, ctx) => {
    const call = unended.get(toolCallId);
    if (unended.delete(toolCallId) && call) await hook(ctx, "PostToolUseFailure", call);
  });
}
