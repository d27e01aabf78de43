// Keeps a served page current. A page is a function of its URL, so following a
// change, a link or a search are all the same: fetch it, and make the DOM match.

import "./handover.js";
import { applyVars, patch, versions } from "./patch.js";

const main = /** @type {HTMLElement} */ (document.getElementById("main"));
const offline = /** @type {HTMLElement} */ (document.getElementById("offline"));

/** @param {HTMLElement} fresh */
function showTheme(fresh) {
  const root = document.documentElement;
  const before = root.dataset.vars;
  for (const name of ["data-theme", "data-fixed", "data-vars"]) {
    const value = fresh.getAttribute(name);
    if (value === null) root.removeAttribute(name);
    else if (value !== root.getAttribute(name)) root.setAttribute(name, value);
  }
  applyVars(root, before);
}

/** @param {HTMLHeadElement} fresh */
function showAssets(fresh) {
  /** @type {(head: HTMLHeadElement, asset: Element) => boolean} */
  const has = (head, asset) => [...head.children].some((other) => other.isEqualNode(asset));
  // Two pages may give one class different looks.
  for (const sheet of document.head.querySelectorAll("link[rel=stylesheet]")) {
    if (!has(fresh, sheet)) sheet.remove();
  }
  for (const asset of fresh.querySelectorAll("link[rel=stylesheet], script")) {
    if (has(document.head, asset)) continue;
    const copy = document.createElement(asset.tagName); // a parsed script would never run
    for (const { name, value } of asset.attributes) copy.setAttribute(name, value);
    document.head.append(copy);
  }
}

/** @param {Document} page */
function show(page) {
  const content = page.getElementById("main");
  if (!content) return;
  // A document keeps its shell and its security policy.
  if ([".app", ".confined"].some((kind) => content.matches(kind) !== main.matches(kind))) return location.reload();
  showAssets(page.head);
  document.title = page.title;
  showTheme(page.documentElement);
  patch(main, content);
  listen();
  document.dispatchEvent(new Event("studio:updated"));
}

/**
 * Returns a function that runs a task: one at a time, and once more if it was
 * called meanwhile. It then rests, so that a busy run cannot keep it spinning.
 * Its promise is of a run that began after the call.
 * @param {() => Promise<void>} task
 */
function coalesced(task) {
  /** @type {Promise<void> | undefined} */
  let next;
  let rested = Promise.resolve();
  return () =>
    (next ??= rested.then(() => {
      next = undefined;
      const start = performance.now();
      const run = task().catch((error) => {
        if (!(error instanceof Unreachable)) reportError(error);
      });
      rested = run.then(() => next && new Promise((done) => setTimeout(done, (performance.now() - start) / 2)));
      return run;
    }));
}

/** The server did not answer. */
export class Unreachable extends Error {}

/**
 * @param {string} url
 * @param {RequestInit} [options]
 */
export async function request(url, options) {
  try {
    const response = await fetch(url, options);
    return { response, text: await response.text() };
  } catch {
    throw new Unreachable("The studio is not running. Start “morphogen serve” again, and this page will reconnect.");
  }
}

/** Brings the page up to date. */
export const reload = coalesced(async () => {
  const url = location.href;
  const { response, text } = await request(url, { headers: { "Studio-Has": versions(main) } });
  if (document.querySelector("form[aria-busy]")) return; // its reply comes first
  if (url !== location.href && location.pathname !== new URL(url).pathname) return;
  if (response.redirected && url === location.href) history.replaceState(null, "", response.url);
  show(new DOMParser().parseFromString(text, "text/html"));
});

/**
 * Goes to another address, in place.
 * @param {string | URL} url
 */
export function visit(url) {
  if (new URL(url, location.href).href !== location.href) history.pushState(null, "", url);
  return reload();
}

const recount = coalesced(async () => {
  for (const badge of document.querySelectorAll("[data-count]")) {
    const { response, text } = await request(badge.getAttribute("data-count") ?? "");
    badge.textContent = response.ok && text !== "0" ? text : "";
  }
});

/** @type {EventSource | undefined} */
let events;
let seen = document.body.dataset.seen ?? "0";

let staysAwake = false;

/** Has the page follow changes while it is hidden too. */
export function stayAwake() {
  staysAwake = true;
  listen();
}

// A browser allows six connections to a server, so a hidden tab gives up its own.
function listen() {
  const followed = main.dataset.live?.split(" ") ?? [];
  const topics = ["store", ...["files", "app"].filter((topic) => followed.includes(topic))].map((topic) => `topic=${topic}`).join("&");
  const isAsleep = document.hidden && !staysAwake;
  if (events?.url.endsWith(topics) && !isAsleep) return;
  events?.close();
  events = undefined;
  if (isAsleep) return;
  events = new EventSource(`/events?seen=${seen}&${topics}`);
  events.onopen = () => {
    offline.hidden = true;
    recount();
  };
  events.onerror = () => {
    offline.hidden = false;
    reload(); // which finds out whether the server has been started again
  };
  events.onmessage = ({ data, lastEventId }) => {
    seen = lastEventId;
    if (main.dataset.live?.split(" ").includes(data)) reload();
    if (data === "store") recount();
  };
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} submitter
 */
function addressOf(form, submitter) {
  const url = new URL(form.getAttribute("action") ?? location.pathname, location.href);
  for (const [name, value] of new FormData(form, submitter)) {
    if (value !== "") url.searchParams.append(name, String(value));
  }
  return url;
}

/** @typedef {{next?: string, message?: string, field?: string}} Reply */

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} submitter
 * @returns {Promise<Reply>}
 */
async function post(form, submitter) {
  try {
    const body = new FormData(form, submitter);
    const headers = { Accept: "application/json" };
    const { response, text } = await request(form.getAttribute("action") ?? "", { method: "POST", body, headers });
    return response.ok ? JSON.parse(text) : { message: text };
  } catch (error) {
    if (error instanceof Unreachable) return { message: error.message };
    throw error;
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {Reply} reply
 */
function refuse(form, { message = "", field = "" }) {
  const refusal = /** @type {HTMLElement} */ (form.querySelector(".refusal"));
  const words = /** @type {HTMLElement} */ (refusal.lastElementChild);
  words.textContent = message;
  refusal.hidden = false;
  refusal.scrollIntoView({ block: "nearest" });
  for (const marked of form.querySelectorAll("[aria-invalid]")) marked.removeAttribute("aria-invalid");
  const culprit = form.querySelector(`[name="${CSS.escape(field)}"]:not(button)`);
  if (culprit instanceof HTMLElement) {
    culprit.setAttribute("aria-invalid", "true");
    culprit.focus();
  }
}

/**
 * The workspace is never loaded afresh, which would lose what is typed elsewhere in it.
 * @param {HTMLFormElement} form
 * @param {string} next
 */
async function accept(form, next) {
  form.querySelector(".refusal")?.setAttribute("hidden", "");
  await visit(next);
  form.reset();
}

document.addEventListener("submit", async (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (event.defaultPrevented) return;
  if (form.hasAttribute("data-swap")) {
    event.preventDefault();
    visit(addressOf(form, event.submitter));
  } else if (form.getAttribute("method") === "post") {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    const reply = await post(form, event.submitter);
    if (reply.next && !main.matches(".app")) return location.assign(reply.next);
    form.ariaBusy = null;
    if (reply.next) return accept(form, reply.next);
    refuse(form, reply);
    if (main.dataset.live) reload();
  }
});

/** @type {WeakSet<Element>} */
const edited = new WeakSet();

/** @param {Element} link which may switch a form between fields and JSON */
const dropsEdits = (link) => [...(link.closest("form")?.querySelectorAll(".fields [name], textarea.mono") ?? [])].some((field) => edited.has(field));

document.addEventListener("input", ({ target }) => {
  if (target instanceof Element) edited.add(target);
  const form = target instanceof Element && target.closest("form[data-swap]");
  if (!(form instanceof HTMLFormElement)) return;
  history.replaceState(null, "", addressOf(form, null));
  reload();
});

document.addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a[data-swap]");
  if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  if (dropsEdits(link) && !confirm("This starts again from the first value. Discard your changes?")) return;
  visit(link.getAttribute("href") ?? "");
});

setInterval(() => !document.hidden && offline.hidden && main.dataset.live?.includes("clock") && reload(), 1000);

// The second half of a double click may land on the next gate.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target instanceof Element && event.target.closest("form[method=post] button")) event.preventDefault();
});

document.addEventListener("studio:visit", (event) => visit(/** @type {CustomEvent<string>} */ (event).detail));

addEventListener("popstate", reload);
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
addEventListener("pagehide", () => events?.close());
document.addEventListener("visibilitychange", listen);
listen();
