// Lets a person read a gate from its first line. pi's own dialogs leave only a few rows for the end of the transcript.
import type { ExtensionContext } from "@mariozechner/pi-coding-agent";
import { isKeyRelease, parseKey, truncateToWidth, wrapTextWithAnsi } from "@mariozechner/pi-tui";

// The pager's own frame, the dashboard above it, and pi's footer.
const otherRows = 10;

/** Reports whether the person goes on to decide. A client of pi's RPC mode has no pager, and always does. */
export async function read({ ui }: ExtensionContext, text: string, signal: AbortSignal): Promise<boolean> {
  if (signal.aborted) return false;
  const goesOn = await ui.custom<boolean | undefined>((tui, theme, _keys, done) => {
    const leave = () => done(false);
    signal.addEventListener("abort", leave);
    let [top, lastTop, page] = [0, Infinity, 1];
    return {
      render(width) {
        const lines = wrapTextWithAnsi(text, Math.max(1, width - 2));
        page = Math.max(1, tui.terminal.rows - otherRows);
        lastTop = Math.max(0, lines.length - page);
        top = Math.max(0, Math.min(top, lastTop));
        const shown = lines.slice(top, top + page);
        const keys = `${top + shown.length}/${lines.length}  ↑↓ space b scroll  enter ${top < lastTop ? "next page" : "decide"}  esc later`;
        const rule = theme.fg("border", "─".repeat(width));
        return [rule, ...[...shown, theme.fg("muted", keys)].map((line) => truncateToWidth(` ${line}`, width)), rule];
      },
      handleInput(data) {
        const key = isKeyRelease(data) ? "" : (parseKey(data) ?? "");
        if (key === "escape" || key === "ctrl+c") return leave();
        if (key === "enter" && top >= lastTop) return done(true);
        top += { up: -1, down: 1, b: -page, pageUp: -page, space: page, pageDown: page, enter: page }[key] ?? 0;
        tui.requestRender();
      },
      invalidate() {},
      dispose: () => signal.removeEventListener("abort", leave),
    };
  });
  return goesOn ?? true;
}
