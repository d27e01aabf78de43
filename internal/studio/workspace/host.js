// What a morph's view may know of the workspace, and do to it, through its frame's bridge.

import { draftOf, write } from "./composer.js";

const maxDraft = 200_000;

/**
 * @typedef {{id: string, label: string, modelId: string, mode: string, turnId: string}} Tab
 * @typedef {{text: string, epoch: number, attachments: string[], busy: boolean}} Composer
 * @typedef {{ok: true} | {ok: false, reason: "unavailable" | "busy" | "conflict" | "too-large"}} Written
 */

/**
 * @param {string} tab
 * @returns {{tab: Tab, attachments: string[], busy: boolean} | null}
 */
const factsOf = (tab) => JSON.parse(document.getElementById(`draft-${tab}`)?.getAttribute("data-facts") ?? "null");

/** @param {string} tab */
export function getContext(tab) {
  const [facts, { folder = "", file = null }] = [factsOf(tab), document.getElementById("workspace")?.dataset ?? {}];
  return facts && { workspace: folder, tab: facts.tab, selectedFile: file };
}

/**
 * @param {string} tab
 * @returns {Composer | null}
 */
export function getComposer(tab) {
  const facts = factsOf(tab);
  return facts && { text: draftOf(tab).text, epoch: draftOf(tab).epoch, attachments: facts.attachments, busy: facts.busy };
}

/**
 * Replaces a draft, if it is as the caller last saw it.
 * @param {string} tab
 * @param {string} text
 * @param {{text?: unknown, epoch?: unknown}} [expected]
 * @returns {Written}
 */
export function setText(tab, text, expected) {
  const now = getComposer(tab);
  if (!now) return { ok: false, reason: "unavailable" };
  if (now.busy) return { ok: false, reason: "busy" };
  if (now.text !== expected?.text || now.epoch !== expected.epoch) return { ok: false, reason: "conflict" };
  if (text.length > maxDraft) return { ok: false, reason: "too-large" };
  write(tab, text);
  return { ok: true };
}

/**
 * Asks the user, in a dialog of the app's own.
 * @param {string} title
 * @param {string} detail
 * @returns {Promise<boolean>}
 */
export function confirm(title, detail) {
  const template = /** @type {HTMLTemplateElement} */ (document.getElementById("confirmation"));
  const dialog = /** @type {HTMLDialogElement} */ (template.content.firstElementChild?.cloneNode(true));
  const [heading, code] = dialog.querySelectorAll("h2, code");
  [heading.textContent, code.textContent] = [title, detail];
  document.body.append(dialog);
  dialog.showModal();
  dialog.focus(); // and no button, which a stray key would press
  return new Promise((answer) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      answer(dialog.returnValue === "yes");
    });
  });
}
