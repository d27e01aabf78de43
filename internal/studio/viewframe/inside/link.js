// A view's end of the bridge: the facts that the page mirrors here, and messages to it.

/** @import { Facts, FromFrame, Question, Result, Row, ToFrame } from "../protocol.d.ts" */

/** @type {typeof import("react")} */
export const React = Reflect.get(globalThis, "React");

export const facts = /** @type {Facts} */ ({});

/** @type {Set<() => void>} */
const watchers = new Set();

/** @param {() => void} changed */
export function watch(changed) {
  watchers.add(changed);
  return () => void watchers.delete(changed);
}

/** @param {Partial<Facts>} news */
export function learn(news) {
  Object.assign(facts, news);
  for (const changed of [...watchers]) changed();
}

/**
 * @template T
 * @param {(facts: Facts) => T} pick
 */
export const useFact = (pick) => React.useSyncExternalStore(watch, () => pick(facts));

/** @type {typeof React.useEffect} pauses while the view is hidden, and runs again when it is back. */
export const useEffect = (effect, deps) => {
  const visible = useFact((now) => now.visible);
  React.useEffect(() => (visible ? effect() : undefined), deps && [visible, ...deps]);
};

/** @param {FromFrame} message goes as JSON would, so that an event or a function in it does no harm */
export const tell = (message) => parent.postMessage(JSON.parse(JSON.stringify(message)), "*");

/** @type {Map<number, (result: Result) => void>} */
const asked = new Map();
let lastID = 0;

/**
 * @param {Question} question
 * @returns {Promise<Result>}
 */
export const ask = (question) =>
  new Promise((answer) => {
    asked.set(++lastID, answer);
    tell({ ...question, id: lastID });
  });

/** @type {Set<(name: string, event: Row, isOwnTab: boolean) => void>} */
export const listeners = new Set();

addEventListener("message", (/** @type {MessageEvent<ToFrame>} */ { source, data }) => {
  if (source !== parent) return;
  switch (data.type) {
    case "facts": {
      /** @type {Partial<Facts>} */
      const news = Object.fromEntries(Object.entries(data.changed).map(([name, json]) => [name, JSON.parse(json)]));
      // A draft from before the view's last write would undo what has been typed since.
      if (news.composer && news.composer.writes < facts.composer?.writes) delete news.composer;
      if (news.cell) news.cell.rows = Object.fromEntries(Object.entries(news.cell.pulses).map(([id, pulse]) => [id, pulse.rows]));
      return learn(news);
    }
    case "event":
      return listeners.forEach((hear) => hear(data.name, data.event, data.isOwnTab));
    case "reply":
      asked.get(data.id)?.(data.result);
      asked.delete(data.id);
  }
});
