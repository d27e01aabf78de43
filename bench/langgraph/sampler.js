// Usage: node sampler.js WORKLOAD SHAPE
//
// Each line of input is a list of arguments. For each, this prints a line with
// their results and the time that they took, so that the pipe is not timed.
import { setMaxListeners } from "node:events";
import { createInterface } from "node:readline";
import { chain, fan, staggered, triage } from "./graphs.js";

/** @import {Run, State} from "./graphs.js" */
/** @typedef {(states: State[]) => Promise<{elapsedNs: number, results: State[]}>} Sampler */

/** @param {bigint} start */
const since = (start) => Number(process.hrtime.bigint() - start);

/** @param {Run} run @returns {Sampler} */
const inTurn = (run) => async (states) => {
  const results = [];
  const start = process.hrtime.bigint();
  for (const state of states) results.push(await run(state));
  return { elapsedNs: since(start), results };
};

/**
 * Compiles once for each argument, and gives the result only of the last.
 * @param {() => Run} compile
 * @returns {Sampler}
 */
const compiling = (compile) => async (states) => {
  const start = process.hrtime.bigint();
  let run = compile();
  for (let i = 1; i < states.length; i++) run = compile();
  const elapsedNs = since(start);
  return { elapsedNs, results: [await run(states[states.length - 1])] };
};

const workload = process.argv[2];
const shape = JSON.parse(process.argv[3]);

/** @type {Record<string, () => Sampler>} */
const samplers = {
  chain: () => inTurn(chain(shape)),
  fan: () => inTurn(fan(shape)),
  triage: () => inTurn(triage(shape)),
  staggered: () => inTurn(staggered(shape)),
  compile: () => compiling(() => chain(shape)),
};

setMaxListeners(0); // every node of a fan listens to one signal, which is no leak
const sample = samplers[workload]();
for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await sample(JSON.parse(line))));
}
