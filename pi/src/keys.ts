// Two-key shortcuts, which pi does not have: a leader, and then a letter.
import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { isKeyRelease, matchesKey, parseKey } from "@mariozechner/pi-tui";

export interface Chord {
  hint: string;
  act: (ctx: ExtensionContext) => void;
}

export function registerChords(pi: ExtensionAPI, chords: Map<string, Chord>): void {
  const hints = [...chords].map(([key, { hint }]) => `${key.toUpperCase()} ${hint}`).join(" · ");
  let led = false;
  const setLed = (ctx: ExtensionContext, to: boolean) => {
    led = to;
    ctx.ui.setStatus("morph-keys", to ? `morph: ${hints}` : undefined);
  };

  pi.registerShortcut("alt+m", { description: `Morphogen, then ${hints}`, handler: (ctx) => setLed(ctx, true) });
  pi.on("session_start", (_, ctx) => {
    ctx.ui.onTerminalInput((data) => {
      if (isKeyRelease(data)) return undefined;
      if (led) {
        setLed(ctx, false);
        chords.get(parseKey(data)?.replace("shift+", "").toLowerCase() ?? "")?.act(ctx);
        return { consume: true };
      }
      // Most terminals send Ctrl+M as Enter, which must stay Enter.
      if (data === "\r" || !matchesKey(data, "ctrl+m")) return undefined;
      setLed(ctx, true);
      return { consume: true };
    });
  });
}
