// Runs the morphogen binary. No argument passes through a shell.
import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import { unstartable } from "./unstartable.mjs";

/** The exit statuses that pi acts on. */
export const [refused, waitsForPerson] = [2, 3];

export interface Exit {
  /** null if a signal ended it. */
  status: number | null;
  stdout: string;
  /** The last lines of standard error. */
  said: string[];
}

export interface Options {
  cwd: string;
  stdin?: string | Readable;
  /** Interrupts it as Ctrl-C would, so that it can be resumed. */
  signal?: AbortSignal;
  /** Takes each line of standard output, which is then not kept. */
  onLine?: (line: string) => void;
}

const keptLines = 40;

/** Node's readline would also end a line at U+2028, which a model's text may hold. */
function eachLine(stream: Readable, take: (line: string) => void): void {
  let rest = "";
  stream.setEncoding("utf8").on("data", (text: string) => {
    const lines = (rest + text).split("\n");
    rest = lines.pop() ?? "";
    lines.forEach((line) => take(line));
  });
}

export async function morphogen(args: string[], { cwd, stdin = "", signal, onLine }: Options): Promise<Exit> {
  signal?.throwIfAborted();
  const child = spawn("morphogen", args, { cwd });
  child.stdin.on("error", () => {}); // its exit status tells why it did not read
  if (typeof stdin === "string") child.stdin.end(stdin);
  else stdin.pipe(child.stdin);
  const interrupt = () => child.kill("SIGINT");
  signal?.addEventListener("abort", interrupt);

  const exit: Exit = { status: null, stdout: "", said: [] };
  if (onLine) eachLine(child.stdout, onLine);
  else child.stdout.setEncoding("utf8").on("data", (text: string) => (exit.stdout += text));
  eachLine(child.stderr, (line) => (exit.said = [...exit.said, line].slice(-keptLines)));
  try {
    [exit.status] = await once(child, "close");
    return exit;
  } catch (cause) {
    throw new Error(unstartable(cause));
  } finally {
    signal?.removeEventListener("abort", interrupt);
  }
}

/** Returns what a command prints, and throws what it says if it fails. */
export async function output(args: string[], options: Options): Promise<string> {
  const { status, stdout, said } = await morphogen(args, options);
  if (status !== 0) throw new Error(said.join("\n"));
  return stdout || said.join("\n");
}
