// The composer. The browser has the say over a draft; the server keeps a copy for the next start.

import { tabOf } from "../draw/events.js";
import { act, post, show } from "./act.js";
import { step } from "./menus.js";

/** @typedef {{text: string, epoch: number, staged?: string, saving?: number}} Draft which has `saving` until the server is sent it */

/** @type {Map<string, Draft>} by tab */
const drafts = new Map();
const saveDelay = 300;

/** @param {string} tab */
const fieldOf = (tab) => /** @type {HTMLTextAreaElement | null} */ (document.getElementById(`prompt-${tab}`));

/** @param {EventTarget | null} target */
const asPrompt = (target) => (target instanceof HTMLTextAreaElement && target.matches(".ws-prompt") ? target : undefined);

/** @param {string} tab */
export function draftOf(tab) {
  const draft = drafts.get(tab) ?? { text: document.getElementById(`draft-${tab}`)?.getAttribute("value") ?? "", epoch: 0 };
  drafts.set(tab, draft);
  return draft;
}

/**
 * Changes a draft, and leaves the focus where it is.
 * @param {string} tab
 * @param {string} text
 */
export function write(tab, text) {
  const draft = draftOf(tab);
  const field = fieldOf(tab);
  draft.text = text;
  if (field && field.value !== text) field.value = text;
  if (field) suggest(field);
  clearTimeout(draft.saving);
  draft.saving = setTimeout(() => {
    draft.saving = undefined;
    post("draft", { tab, arg: draft.text });
  }, saveDelay);
  document.dispatchEvent(new CustomEvent("workspace:composer", { detail: { tab } }));
}

/**
 * @param {string} tab
 * @param {string} text
 */
function replace(tab, text) {
  draftOf(tab).epoch++;
  write(tab, text);
}

/**
 * Places a prompt, after anything that was typed. An offer goes only into an empty composer.
 * @param {string} tab
 * @param {string} text
 * @param {boolean} [isOffer]
 */
export function stage(tab, text, isOffer) {
  const draft = draftOf(tab);
  const isEmpty = draft.text.trim() === "";
  if (isOffer && !isEmpty) return;
  const isUntouched = isEmpty || draft.text === draft.staged;
  draft.staged = text;
  replace(tab, isUntouched ? text : `${draft.text.trimEnd()}\n\n${text}`);
}

/** @param {string} tab */
export const focusComposer = (tab) => fieldOf(tab)?.focus();

/** @param {string} tab */
async function send(tab) {
  const { text } = draftOf(tab);
  if (text.trim() === "" && !document.querySelector(`#attached-${CSS.escape(tab)} .ws-attachment`)) return;
  replace(tab, "");
  const reply = await post("send", { tab, arg: text });
  if (reply.refusal) replace(tab, [text, draftOf(tab).text].filter(Boolean).join("\n\n"));
  await show(reply);
}

/** @param {HTMLTextAreaElement} field */
const menuOf = (field) => /** @type {HTMLElement} */ (field.form?.querySelector(".ws-suggestions"));

/**
 * Lists the commands that begin with what is typed.
 * @param {HTMLTextAreaElement} field
 */
function suggest(field) {
  const typed = /^\/\S*$/.test(field.value) ? field.value.toLowerCase() : undefined;
  const rows = [...document.querySelectorAll("#commands [data-command]")]
    .filter((row) => typed && row.getAttribute("data-command")?.toLowerCase().startsWith(typed))
    .map((row) => /** @type {HTMLElement} */ (row.cloneNode(true)));
  (rows.find((row) => row.dataset.command === typed) ?? rows[0])?.setAttribute("aria-selected", "true");
  menuOf(field).replaceChildren(...rows);
}

/**
 * @param {HTMLElement} row
 * @param {boolean} mayRun
 */
function choose(row, mayRun) {
  const [tab, command] = [tabOf(row), row.dataset.command ?? ""];
  const runs = mayRun && (draftOf(tab).text === command || !row.hasAttribute("data-takes"));
  write(tab, runs ? command : `${command} `);
  focusComposer(tab);
  if (runs) send(tab);
}

document.addEventListener("input", ({ target }) => {
  const field = asPrompt(target);
  if (field) write(tabOf(field), field.value);
});

document.addEventListener(
  "keydown",
  (event) => {
    const field = asPrompt(event.target);
    if (!field || event.isComposing) return;
    const menu = menuOf(field);
    const row = menu.querySelector("[aria-selected]");
    const isEnter = event.key === "Enter" && !event.shiftKey && !event.altKey;
    if (row instanceof HTMLElement && (isEnter || event.key === "Tab")) choose(row, isEnter);
    else if (row && event.key === "Escape") menu.replaceChildren();
    else if (isEnter) send(tabOf(field));
    else if (!row || !step(menu, event.key)) return;
    event.preventDefault();
  },
  { capture: true },
);

document.addEventListener("click", ({ target }) => {
  const row = target instanceof Element && target.closest(".ws-suggestions [data-command]");
  if (row instanceof HTMLElement) choose(row, true);
  // These buttons go once they are pressed, and would take the focus with them.
  const passing = target instanceof Element && target.closest(":is(.ws-composer, .ws-question) button[data-do], [data-do=resume]");
  if (passing) focusComposer(tabOf(passing));
});

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (!form.matches(".ws-composer")) return;
  event.preventDefault();
  send(tabOf(form));
  focusComposer(tabOf(form));
});

/**
 * @param {Event} event
 * @param {FileList | null | undefined} files
 */
async function attach(event, files) {
  const form = event.target instanceof Element && event.target.closest(".ws-composer");
  if (!form || !files?.length) return;
  event.preventDefault();
  for (const image of [...files]) await act("attach", { tab: tabOf(form), image });
  if (event.target instanceof HTMLInputElement) event.target.value = "";
}

document.addEventListener("paste", (event) => event.clipboardData?.types.includes("text/plain") || attach(event, event.clipboardData?.files));
document.addEventListener("drop", (event) => attach(event, event.dataTransfer?.files));
document.addEventListener("change", (event) => event.target instanceof HTMLInputElement && attach(event, event.target.files));
document.addEventListener("dragover", (event) => {
  if (event.target instanceof Element && event.target.closest(".ws-composer")) event.preventDefault();
});

function fill() {
  for (const field of document.querySelectorAll("textarea.ws-prompt")) {
    const { text } = draftOf(tabOf(field));
    if (field instanceof HTMLTextAreaElement && field.value !== text) field.value = text;
  }
}

document.addEventListener("studio:updated", fill);
queueMicrotask(fill);

addEventListener("pagehide", () => {
  for (const [tab, { text, saving }] of drafts) {
    if (saving) navigator.sendBeacon("/workspace/draft", new URLSearchParams({ tab, arg: text }));
  }
});
