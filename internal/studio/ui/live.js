// Keeps a served page current. A page is a function of its URL, so following a
// change, a link or a search are all the same: fetch it, and make the DOM match.

const main = /** @type {HTMLElement} */ (document.getElementById("main"));
const offline = /** @type {HTMLElement} */ (document.getElementById("offline"));

/** @param {Node} node */
const idOf = (node) => (node instanceof Element && node.getAttribute("id")) || "";

/**
 * Makes one node like another of its kind, and keeps what a person has done to it.
 * @param {Node} old
 * @param {Node} fresh
 */
function morph(old, fresh) {
  if (!(old instanceof Element && fresh instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.hasAttribute("data-keep") && fresh.hasAttribute("data-keep")) return;
  if (fresh.hasAttribute("data-shelve")) return old.setAttribute("hidden", ""); // until a later page has it again
  if (old instanceof HTMLDetailsElement) fresh.toggleAttribute("open", old.open);
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && name !== "style" && name !== "aria-invalid") old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  const followsURL = old instanceof HTMLInputElement && old.form?.hasAttribute("data-swap") && old.type !== "checkbox";
  if (followsURL && old !== document.activeElement) old.value = old.defaultValue;
  morphChildren(old, fresh);
}

/**
 * @param {Element} old
 * @param {Element} fresh
 */
function morphChildren(old, fresh) {
  const children = [...fresh.childNodes];
  const wanted = new Set(children.map(idOf));
  /** @type {Map<string, Element>} */
  const byID = new Map();
  for (const child of [...old.children]) {
    if (idOf(child) && wanted.has(idOf(child))) byID.set(idOf(child), child);
    else if (idOf(child)) child.remove();
  }
  let next = old.firstChild;
  for (const child of children) {
    const match = idOf(child) ? byID.get(idOf(child)) : next && !idOf(next) ? next : undefined;
    if (match?.nodeName !== child.nodeName) {
      if (idOf(child) || next === null || idOf(next)) old.insertBefore(child, next);
      else {
        next.replaceWith(child);
        next = child.nextSibling;
      }
      continue;
    }
    // Moving an element would take its focus away, so what is in its way goes.
    while (next && next !== match && !idOf(next)) {
      const after = next.nextSibling;
      next.remove();
      next = after;
    }
    if (match === next) next = next.nextSibling;
    else old.insertBefore(match, next);
    morph(match, child);
  }
  while (next) {
    const after = next.nextSibling;
    next.remove();
    next = after;
  }
}

/** @param {Document} page */
function show(page) {
  const content = page.getElementById("main");
  if (!content) return;
  for (const asset of page.head.querySelectorAll("link[rel=stylesheet], script")) {
    if ([...document.head.children].some((loaded) => loaded.isEqualNode(asset))) continue;
    const copy = document.createElement(asset.tagName); // a parsed script would never run
    for (const { name, value } of asset.attributes) copy.setAttribute(name, value);
    document.head.append(copy);
  }
  document.title = page.title;
  morph(main, content);
  listen();
  document.dispatchEvent(new Event("studio:updated"));
}

/**
 * Returns a function that runs a task: one at a time, and once more if it was
 * called meanwhile. It then rests, so that a busy run cannot keep it spinning.
 * @param {() => Promise<void>} task
 */
function coalesced(task) {
  let running = false;
  let again = false;
  return async () => {
    again = true;
    if (running) return;
    running = true;
    while (again) {
      again = false;
      const start = performance.now();
      await task().catch((error) => {
        if (!(error instanceof Unreachable)) reportError(error);
      });
      if (again) await new Promise((done) => setTimeout(done, (performance.now() - start) / 2));
    }
    running = false;
  };
}

class Unreachable extends Error {}

/**
 * @param {string} url
 * @param {RequestInit} [options]
 */
async function request(url, options) {
  try {
    const response = await fetch(url, options);
    return { response, text: await response.text() };
  } catch {
    throw new Unreachable("The studio is not running. Start “morphogen serve” again; what you typed is still here.");
  }
}

const reload = coalesced(async () => {
  const url = location.href;
  const { response, text } = await request(url);
  if (document.querySelector("form[aria-busy]")) return; // its reply comes first
  if (url !== location.href && location.pathname !== new URL(url).pathname) return;
  if (response.redirected && url === location.href) history.replaceState(null, "", response.url);
  show(new DOMParser().parseFromString(text, "text/html"));
});

const recount = coalesced(async () => {
  for (const badge of document.querySelectorAll("[data-count]")) {
    const { response, text } = await request(badge.getAttribute("data-count") ?? "");
    badge.textContent = response.ok && text !== "0" ? text : "";
  }
});

/** @type {EventSource | undefined} */
let events;
let seen = document.body.dataset.seen ?? "0";

// A browser allows six connections to a server, so a hidden tab gives up its own.
function listen() {
  const followed = main.dataset.live?.split(" ") ?? [];
  const topics = followed.includes("files") ? "topic=store&topic=files" : "topic=store";
  if (events?.url.endsWith(topics) && !document.hidden) return;
  events?.close();
  events = undefined;
  if (document.hidden) return;
  events = new EventSource(`/events?seen=${seen}&${topics}`);
  events.onopen = () => {
    offline.hidden = true;
    recount();
  };
  events.onerror = () => (offline.hidden = false);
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

document.addEventListener("submit", async (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (event.defaultPrevented) return;
  if (form.hasAttribute("data-swap")) {
    event.preventDefault();
    history.pushState(null, "", addressOf(form, event.submitter));
    reload();
  } else if (form.getAttribute("method") === "post") {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    const reply = await post(form, event.submitter);
    if (reply.next) return location.assign(reply.next);
    form.ariaBusy = null;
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
  history.pushState(null, "", link.getAttribute("href"));
  reload();
});

setInterval(() => !document.hidden && offline.hidden && main.dataset.live?.includes("clock") && reload(), 1000);

// The second half of a double click may land on the next gate.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target instanceof Element && event.target.closest("form[method=post] button")) event.preventDefault();
});

document.addEventListener("studio:visit", (event) => {
  history.pushState(null, "", /** @type {CustomEvent<string>} */ (event).detail);
  reload();
});

addEventListener("popstate", reload);
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
addEventListener("pagehide", () => events?.close());
document.addEventListener("visibilitychange", listen);
listen();
