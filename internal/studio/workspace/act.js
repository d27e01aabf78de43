// Tells the server what a person did. Its reply holds the cues that follow.

import { morphOf, tabOf } from "../draw/events.js";
import { reload, request, Unreachable } from "../ui/live.js";
import { outdate } from "../ui/patch.js";
import { play } from "./cues.js";
import { notify } from "./notices.js";

/** @typedef {Record<string, string | Blob | undefined>} Fields */

/** @typedef {{refusal?: string, cues?: import("./cues.js").Cue[]}} Reply */

/**
 * Posts an action, and leaves the page as it is.
 * @param {string} action
 * @param {Fields} [fields]
 * @returns {Promise<Reply>}
 */
export async function post(action, fields = {}) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) {
    if (value !== undefined) body.append(name, value);
  }
  try {
    const { response, text } = await request(`/workspace/${action}`, { method: "POST", body });
    return response.ok ? JSON.parse(text) : { refusal: text };
  } catch (error) {
    if (error instanceof Unreachable) return { refusal: error.message };
    throw error;
  }
}

/**
 * Posts an action, and shows what came of it.
 * @param {string} action
 * @param {Fields} [fields]
 */
export const act = (action, fields) => post(action, fields).then(show);

let presses = 0;
document.addEventListener("pointerdown", () => presses++, { capture: true });

/**
 * @param {Reply} reply
 * @returns {Promise<boolean>} whether the action was done
 */
export async function show({ refusal, cues = [] }) {
  if (refusal) notify({ text: refusal, tone: "bad" });
  const destination = cues.findLast((cue) => cue.visit)?.visit;
  if (destination && destination !== location.pathname + location.search) history.pushState(null, "", destination);
  const pressesBefore = presses;
  await reload();
  // Whoever has clicked elsewhere meanwhile keeps the focus there.
  for (const cue of cues) if (!cue.focus || presses === pressesBefore) play(cue);
  return !refusal;
}

document.addEventListener("click", (event) => {
  const control = event.target instanceof Element && event.target.closest("[data-do]:not(select, form)");
  if (!(control instanceof HTMLElement) || event.defaultPrevented) return;
  event.preventDefault();
  // The second half of a double click may land on the next question.
  if (event.detail > 1 && control.closest("[data-question]")) return;
  if (control.dataset.confirm && !confirm(control.dataset.confirm)) return;
  const note = control.closest("[data-question]")?.querySelector("input")?.value;
  act(control.dataset.do ?? "", { tab: tabOf(control), arg: control.dataset.arg, choice: control.dataset.choice, note });
});

document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLSelectElement && target.dataset.do)) return;
  outdate(target);
  act(target.dataset.do, { tab: tabOf(target), arg: target.value, morph: morphOf(target) });
});

// Enter sends the answer to an agent's question. It never approves a call.
document.addEventListener("keydown", ({ target, key, isComposing }) => {
  if (key !== "Enter" || isComposing || !(target instanceof Element && target.matches("[data-answers]"))) return;
  /** @type {HTMLElement | undefined} */ (target.parentElement?.querySelector("[data-choice=approve]"))?.click();
});

document.addEventListener("submit", async (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (!form.dataset.do) return;
  event.preventDefault();
  if (await act(form.dataset.do, { tab: tabOf(form), ...Object.fromEntries(new FormData(form)) })) form.reset();
});

let lastEvent = Promise.resolve(true);

// A morph's events go out one at a time, so that they arrive in the order in which they were made.
document.addEventListener("morph:event", (e) => {
  const { morph, tab, event, settled } = /** @type {CustomEvent<import("../draw/events.js").Delivery>} */ (e).detail;
  const source = e.target instanceof Element ? e.target : document.body;
  const fields = { morph, tab, event: JSON.stringify(event) };
  const send = () => {
    outdate(source);
    return act("event", fields);
  };
  lastEvent = lastEvent.then(send, send);
  settled(lastEvent);
});
