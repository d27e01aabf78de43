// What the page and a view's frame say to each other. The page trusts none of
// what it hears: a view's own code can post any message.

export type Json = null | boolean | number | string | Json[] | { [name: string]: Json };
export type Row = { [fact: string]: Json };

export interface Cell {
  id: string;
  name: string;
  accent: string;
  state: Row;
  vars: Record<string, string>;
  pulses: Record<string, { status: string; error?: string; count: number; rows: Row[] }>;
  rows: Record<string, Row[]>;
  intents: string[];
}

export interface Theme {
  scheme: "light" | "dark";
  tokens: Record<string, string>;
}

export interface Draft {
  text: string;
  epoch: number;
}

export interface Composer extends Draft {
  attachments: string[];
  busy: boolean;
}

/** Facts are mirrored in the frame, so that a view can read them without waiting. */
export interface Facts {
  cell: Cell;
  theme: Theme;
  context: Json;
  /** writes counts those of the view's that the composer has seen. */
  composer: { now: Composer | null; writes: number };
  visible: boolean;
  /** The block has a height of its own. */
  fixed: boolean;
}

export type Result = { status: "ok"; data: Json } | { status: "error"; error: string } | { status: "cancelled" | "unavailable" };

export type ToFrame =
  | { type: "facts"; changed: { [name in keyof Facts]?: string } } // each as JSON
  | { type: "event"; name: string; event: Row; isOwnTab: boolean }
  | { type: "reply"; id: number; result: Result };

export type Question = { type: "read" | "act"; name: string; args: Json } | { type: "icon"; name: string };

export type FromFrame =
  | { type: "hello" | "shown" | "listen" | "refresh" }
  | { type: "fault"; text: string; isFatal: boolean }
  | { type: "size"; height: number }
  | { type: "state"; change: Json }
  | { type: "stage"; text: string; send: boolean }
  | { type: "notify" | "open" | "popup"; text: string }
  | { type: "intent" | "desk"; name: string; row: Row }
  | { type: "select"; row: Row }
  | { type: "write"; text: string; expected: Draft }
  | (Question & { id: number });

/** Cargo is what the server puts in a view's document. */
export interface Cargo {
  /** The last starts the view. Each may import those before it, as "./name". */
  modules: { name: string; text: string }[];
  fault?: string;
  css: string;
  events: string[];
  queries: string[];
  actions: string[];
}

/** Load imports a module of the cargo, or gives undefined if there is none of that name. */
export type Load = <T>(name: string) => Promise<T | undefined>;
