// A view's "host": the tab around it, and the engine.

import { ask, facts, learn, React, tell, useEffect, useFact } from "./link.js";

/** @import { Cargo, Draft, Json } from "../protocol.d.ts" */

const maxDraft = 200_000;
const refetchEvery = 5000;

/**
 * Answers at once, from the mirror. The page checks again before it writes, and
 * corrects the mirror if it refuses.
 * @param {string} text
 * @param {Draft} [expected]
 */
function setText(text, expected) {
  const { now, writes } = facts.composer;
  text = String(text);
  if (!now || !facts.visible) return { ok: false, reason: "unavailable" };
  if (now.busy) return { ok: false, reason: "busy" };
  if (now.text !== expected?.text || now.epoch !== expected.epoch) return { ok: false, reason: "conflict" };
  if (text.length > maxDraft) return { ok: false, reason: "too-large" };
  tell({ type: "write", text, expected: { text: now.text, epoch: now.epoch } });
  learn({ composer: { now: { ...now, text }, writes: writes + 1 } });
  return { ok: true };
}

/**
 * @param {string} name
 * @param {Json} [args]
 */
async function read(name, args = {}) {
  const result = await ask({ type: "read", name, args });
  if (result.status === "ok") return result.data;
  throw new Error(result.status === "error" ? result.error : "the view is hidden");
}

/**
 * @param {string} name
 * @param {Json} [args]
 */
function useQuery(name, args = {}, enabled = true) {
  const key = JSON.stringify([name, args]);
  const [got, setGot] = React.useState(/** @type {{key?: string, data?: Json, error?: unknown}} */ ({}));
  const [isFetching, setFetching] = React.useState(false);
  const latest = React.useRef(0);
  const refetch = React.useCallback(async () => {
    const turn = ++latest.current;
    setFetching(true);
    const news = await read(name, args).then((data) => ({ data, error: null }), (error) => ({ error }));
    if (turn !== latest.current) return news;
    setGot((before) => ({ ...(before.key === key && before), ...news, key }));
    setFetching(false);
    return news;
  }, [key]);
  useEffect(() => {
    if (!enabled) return;
    refetch();
    const timer = setInterval(() => document.hidden || refetch(), refetchEvery);
    return () => clearInterval(timer);
  }, [refetch, enabled]);
  const { data, error = null } = got.key === key ? got : {};
  return { data, error, isPending: got.key !== key, isFetching, refetch };
}

/** @param {Cargo} cargo */
export const makeHost = ({ queries, actions }) => ({
  version: 1,
  useContext: () => useFact((now) => now.context),
  useComposer: () => useFact((now) => now.composer.now),
  getContext: () => structuredClone(facts.context),
  getComposer: () => structuredClone(facts.composer.now),
  composer: {
    setText,
    /** @type {typeof setText} */
    appendText: (text, expected) => setText((facts.composer.now?.text ?? "") + text, expected),
  },
  engine: {
    queries,
    actions,
    read,
    useQuery,
    /**
     * @param {string} name
     * @param {Json} [args]
     */
    act: (name, args = {}) => ask({ type: "act", name, args }),
  },
});
