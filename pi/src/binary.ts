// Runs the morphogen binary. No argument passes through a shell.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

export interface Exit {
  /** null if a signal ended it. */
  status: number | null;
  stdout: string;
  /** The last lines of standard error. */
  said: string[];
}

export interface Options {
  cwd: string;
  stdin?: string;
  /** Interrupts it as Ctrl-C would, so that it can be resumed. */
  signal?: AbortSignal;
  /** Is given the last lines of standard error whenever there is a new one. */
  onProgress?: (said: string[]) => void;
}

const keptLines = 40;

export async function morphogen(args: string[], { cwd, stdin, signal, onProgress }: Options): Promise<Exit> {
  signal?.throwIfAborted();
  const child = spawn("morphogen", args, { cwd });
  child.stdin.on("error", () => {}).end(stdin); // its exit status tells why it did not read
  const interrupt = () => child.kill("SIGINT");
  signal?.addEventListener("abort", interrupt);

  const exit: Exit = { status: null, stdout: "", said: [] };
  child.stdout.setEncoding("utf8").on("data", (text: string) => (exit.stdout += text));
  createInterface({ input: child.stderr }).on("line", (line) => {
    exit.said = [...exit.said, line].slice(-keptLines);
    onProgress?.(exit.said);
  });
  try {
    [exit.status] = await once(child, "close");
    return exit;
  } catch (cause) {
    throw new Error(`morphogen could not be started (${cause}); install it, and put it on the PATH`);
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
