// Mission control above pi's editor, and a hint in its footer. The binary draws it: this tells it the room, and passes on its frames.
import { PassThrough } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import type { ExtensionContext } from "@mariozechner/pi-coding-agent";
import { type TUI, truncateToWidth } from "@mariozechner/pi-tui";
import { type Exit, morphogen } from "./binary.ts";
import { inPisWords } from "./transcript.ts";

/** As `--widget` prints it. */
interface Frame {
  status: string;
  lines: string[];
  summary: string;
  next?: { to: string; command: string };
}

/** What pi does about the pipeline. It is watching when it will ask at the next gate of another's run, and queueing while a gate waits for its own turn to end. */
type Role = "following" | "watching" | "driving" | "queueing" | "asking";

const key = "morphogen";
const mostRows = 20;
// A gate's text and its dialog need the rest of the window.
const rowsAtGate = 2;

export class Dashboard {
  #ctx?: ExtensionContext;
  #tui?: TUI;
  #frame?: Frame;
  #role: Role = "following";
  #isHidden = false;
  /** What a client of pi's RPC mode gets, whose window is unknown. */
  #room = { columns: 78, rows: 12 };
  #sizes?: PassThrough;
  #follower?: AbortController;

  get columns(): number {
    return this.#room.columns;
  }

  get isWatching(): boolean {
    return this.#role === "watching";
  }

  open(ctx: ExtensionContext): void {
    if (!ctx.hasUI) return;
    this.#ctx = ctx;
    ctx.ui.setWidget(key, (tui) => {
      this.#tui = tui;
      return { render: (width) => this.#render(width, tui.terminal.rows), invalidate() {} };
    });
    this.follow();
  }

  /** A context is of no use once its session has ended. */
  close(): void {
    this.#ctx = undefined;
    this.#follower?.abort();
  }

  toggle(): void {
    this.#isHidden = !this.#isHidden;
    if (!this.#frame) this.#ctx?.ui.notify(`The dashboard will ${this.#isHidden ? "not " : ""}show while a pipeline is unfinished.`);
    this.#draw();
  }

  assume(role: Role): void {
    this.#role = role;
    this.#tellRoom();
    this.#draw();
  }

  /** Runs a command that drives the pipeline, and shows what it does. */
  drive(args: string[], operands: string[], cwd: string, signal: AbortSignal): Promise<Exit> {
    if (!this.#ctx) return morphogen([...args, ...operands], { cwd, signal });
    this.#follower?.abort();
    this.assume("driving");
    return this.#host([...args, "--widget", ...operands], cwd, signal);
  }

  /** Shows the pipeline as it stands, whoever drives it, until it has ended. */
  follow(role: Role = "following"): void {
    if (!this.#ctx) return;
    this.#follower?.abort();
    this.#role = role;
    const { signal } = (this.#follower = new AbortController());
    const before = this.#frame;
    const end = (said: string[]) => {
      if (signal.aborted) return;
      // With nothing drawn there is no pipeline to speak of, as outside a repository.
      if (this.#frame !== before && said.length > 0) this.#ctx?.ui.notify(said.join("\n"));
      this.#frame = undefined;
      this.#draw();
    };
    this.#host(["pipeline", "status", "--widget"], this.#ctx.cwd, signal).then(({ said }) => end(said), () => end([]));
  }

  #host(args: string[], cwd: string, signal: AbortSignal): Promise<Exit> {
    this.#sizes = new PassThrough();
    this.#tellRoom();
    const onLine = (line: string) => {
      if (signal.aborted || !line.startsWith("{")) return; // as the text of a --help does not
      this.#frame = JSON.parse(line);
      this.#draw();
    };
    return morphogen(args, { cwd, signal, stdin: this.#sizes, onLine });
  }

  #tellRoom(): void {
    this.#sizes?.write(`${this.#room.columns} ${this.#role === "asking" ? rowsAtGate : this.#room.rows}\n`);
  }

  #lines(): string[] {
    return this.#isHidden ? [] : (this.#frame?.lines ?? []);
  }

  #render(width: number, windowRows: number): string[] {
    const room = { columns: Math.max(1, width - 2), rows: Math.min(mostRows, Math.ceil(windowRows / 2)) };
    if (room.columns !== this.#room.columns || room.rows !== this.#room.rows) {
      this.#room = room;
      this.#tellRoom();
    }
    // pi exits over a line that is too wide by its own measure, as the last frame's are after a resize.
    return this.#lines().map((line) => truncateToWidth(` ${line}`, width, "…"));
  }

  #draw(): void {
    if (!this.#ctx) return;
    const lines = this.#lines();
    this.#ctx.ui.setStatus(key, this.#footer());
    if (this.#tui) this.#tui.requestRender();
    else this.#ctx.ui.setWidget(key, lines.length > 0 ? lines.map(stripVTControlCharacters) : undefined);
  }

  #footer(): string | undefined {
    if (!this.#frame) return this.#role === "driving" ? "morph: starting" : undefined;
    const { summary, next } = this.#frame;
    if (this.#role === "asking") return "morph: decide above, or Esc for later"; // a dialog has the keys
    const hint = {
      driving: "/morph:stop pauses",
      queueing: "the gate opens once pi has finished",
      watching: "another process drives it",
      following: next ? `${next.to}: ${inPisWords(next.command)}` : "another process drives it",
    }[this.#role];
    return this.#isHidden ? `morph: ${summary} · ${hint} · Alt+M D shows more` : `morph: ${hint} · Alt+M D hides the dashboard`;
  }
}
