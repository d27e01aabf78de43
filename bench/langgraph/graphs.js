// The workloads as LangGraph graphs, with no checkpointer. Each has as few
// channels as it can, and no schema to validate.
import { setTimeout as sleep } from "node:timers/promises";
import { Annotation, END, START, StateGraph } from "@langchain/langgraph";

/** @typedef {{n: number, text: string}} State */
/** @typedef {(argument: State) => Promise<State>} Run */
/** @typedef {{state: State}} Channels */
/** @template T @typedef {import("@langchain/langgraph").LastValue<T>} LastValue */

/**
 * Starts a graph whose nodes may have names that are made at run time.
 * @template {import("@langchain/langgraph").StateDefinition} D
 * @param {D} channels
 */
function draft(channels) {
  /** @typedef {import("@langchain/langgraph").StateType<D>} Values */
  /** @typedef {StateGraph<D, Values, Partial<Values>, string>} Draft */
  return /** @type {Draft} */ (/** @type {unknown} */ (new StateGraph(Annotation.Root(channels))));
}

const state = () => /** @type {LastValue<State>} */ (Annotation());
const sum = () => Annotation({ reducer: (/** @type {number} */ a, /** @type {number} */ b) => a + b, default: () => 0 });

/** @param {State} state @param {number} amount @returns {State} */
const add = ({ n, text }, amount) => ({ n: n + amount, text });

/** @param {Channels} channels */
const step = ({ state }) => ({ state: add(state, 1) });

/** @param {Channels & {sum: number}} channels */
const total = ({ state, sum }) => ({ state: { n: sum, text: state.text } });

/**
 * @param {{invoke(input: Channels, config: {recursionLimit: number}): Promise<Channels>}} graph
 * @returns {Run}
 */
const runner = (graph) => async (state) => (await graph.invoke({ state }, { recursionLimit: 1e6 })).state;

/** @param {number} length */
export function chain(length) {
  const graph = draft({ state: state() });
  let last = /** @type {string} */ (START);
  for (let i = 0; i < length; i++) {
    graph.addNode(`c${i}`, step).addEdge(last, `c${i}`);
    last = `c${i}`;
  }
  return runner(graph.addEdge(last, END).compile());
}

/** @param {number} width */
export function fan(width) {
  const graph = draft({ state: state(), sum: sum() });
  graph.addNode("source", step).addEdge(START, "source").addNode("total", total).addEdge("total", END);
  for (let i = 0; i < width; i++) {
    graph.addNode(`c${i}`, ({ state }) => ({ sum: state.n + 1 }));
    graph.addEdge("source", `c${i}`).addEdge(`c${i}`, "total");
  }
  return runner(graph.compile());
}

/** @param {string[]} labels */
export function triage(labels) {
  const graph = draft({ state: state(), label: /** @type {LastValue<string>} */ (Annotation()) });
  graph.addNode("route", ({ state }) => ({ label: labels[state.n % labels.length] })).addEdge(START, "route");
  graph.addNode("result", ({ state }) => ({ state })).addEdge("result", END);
  labels.forEach((label, i) => {
    graph.addNode(label, ({ state }) => ({ state: add(state, i + 1) })).addEdge(label, "result");
  });
  return runner(graph.addConditionalEdges("route", ({ label }) => label, labels).compile());
}

/** @param {number[][]} naps milliseconds, by lane and step */
export function staggered(naps) {
  const graph = draft({ state: state(), sum: sum() });
  graph.addNode("total", total).addEdge("total", END);
  naps.forEach((lengths, lane) => {
    let last = /** @type {string} */ (START);
    lengths.forEach((length, i) => {
      // The lanes share their channels, so the first node of each brings in the argument.
      const name = `c${lane}-${i}`;
      graph.addNode(name, ({ state }) => sleep(length, { sum: (i === 0 ? state.n : 0) + 1 })).addEdge(last, name);
      last = name;
    });
    graph.addEdge(last, "total");
  });
  return runner(graph.compile());
}
