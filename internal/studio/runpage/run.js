// The page of a run, and that of two. The address says what is being looked at:
// #cell=PATH&step=N. What a page does not hold at first is in parts, which come
// from the studio, or from the archive in a file.

/** @typedef {HTMLElement & {load(key: string): Promise<Element | null>, reveal(path: string, trail: string[]): Promise<void>, refresh(): Promise<void>}} Graph */
/** @typedef {{cells: {path: string, status: string}[], steps: {cell: number, what: string, time?: string, place: number}[]}} Index */

/** @param {string} selector @param {ParentNode} [parent] */
const all = (selector, parent = document) => /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);
/** @param {string} selector @param {ParentNode} [parent] @returns {HTMLElement | undefined} */
const one = (selector, parent = document) => all(selector, parent)[0];
/** @param {HTMLElement} pane */
const graphOf = (pane) => /** @type {Graph | undefined} */ (one("cell-graph", pane));
const range = () => /** @type {HTMLInputElement | undefined} */ (one("#replay input"));

/** @param {string} tag @param {string} className @param {string} text */
const element = (tag, className, text) => Object.assign(document.createElement(tag), { className, textContent: text });
/** @param {string} path */
const cellLink = (path) => Object.assign(element("a", "mono", path), { href: `#${new URLSearchParams({ cell: path })}` });
const missing = () => element("p", "details muted", one("#archive") ? "This file does not hold that." : "That could not be loaded.");

// Parts

/** @type {Promise<Record<string, string>> | undefined} */
let archive;

/** @param {HTMLElement} pane @param {string} key @returns {Promise<string>} nothing if it cannot be had */
async function part(pane, key) {
  if (pane.dataset.source) {
    return fetch(pane.dataset.source + encodeURIComponent(key)).then((response) => (response.ok ? response.text() : ""), () => "");
  }
  const unpack = () => {
    const bytes = Uint8Array.from(atob(one("#archive")?.textContent ?? ""), (c) => c.charCodeAt(0));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  };
  return (await (archive ??= unpack()))[key] ?? "";
}

/** @param {string} text */
const parse = (text) => /** @type {HTMLElement | null} */ (new DOMParser().parseFromString(text, "text/html").body.firstElementChild);

/** @type {Promise<Index> | undefined} */
let index;
/** @returns {Promise<Index>} */
const indexOfRun = () =>
  (index ??= part(/** @type {HTMLElement} */ (one(".pane")), "index").then((text) => (text ? JSON.parse(text) : { cells: [], steps: [] })));

// The address

const state = { cell: "", step: Infinity };
let writing = 0;

/** @param {string} address */
function readAddress(address) {
  const query = new URLSearchParams(new URL(address).hash.slice(1));
  const step = Number.parseInt(query.get("step") ?? "");
  choose(query.get("cell") ?? "");
  seek(step >= 0 ? step : Infinity);
}

// Browsers limit how often the address may change, and a slider changes it often.
function writeAddress() {
  clearTimeout(writing);
  writing = window.setTimeout(() => {
    const query = new URLSearchParams();
    if (state.cell) query.set("cell", state.cell);
    if (state.step < Infinity) query.set("step", String(state.step));
    const hash = String(query).replaceAll("%2F", "/");
    history.replaceState(null, "", hash ? `#${hash}` : location.href.split("#")[0]);
  }, 100);
}

// A cell

/** @type {WeakMap<Element, string>} what each inspector was last filled with */
const shown = new WeakMap();

/** @param {string} path */
async function choose(path) {
  state.cell = path;
  writeAddress();
  await Promise.all(all(".pane").map(async (pane) => {
    await inspect(pane);
    const trail = one("[data-trail]", pane)?.dataset.trail?.split(" ") ?? [];
    if (state.cell === path) await graphOf(pane)?.reveal(path, trail);
  }));
}

/** @param {HTMLElement} pane */
async function inspect(pane) {
  const path = state.cell;
  const text = path && (await part(pane, `cell:${path}`));
  const inspector = /** @type {HTMLElement} */ (one(".inspector", pane));
  if (path !== state.cell || (text && shown.get(inspector) === text)) return;
  shown.set(inspector, text);
  const isSameCell = one("[data-cell]", inspector)?.dataset.cell === path;
  const wasOpen = new Map(all(".call", inspector).map((call) => [call.dataset.call, call.hasAttribute("open")]));
  const hadFocus = inspector.contains(document.activeElement);
  inspector.replaceChildren(...(path ? [parse(text) ?? missing()] : []));
  for (const call of isSameCell ? all(".call", inspector) : []) call.toggleAttribute("open", wasOpen.get(call.dataset.call) ?? false);
  if (!isSameCell) inspector.closest(".side")?.scrollTo(0, 0);
  if (hadFocus) (path ? inspector : one(".head[tabindex='0']", pane))?.focus({ preventScroll: true });
  paint();
}

/** @param {HTMLElement} call */
async function fill(call) {
  const text = await part(/** @type {HTMLElement} */ (call.closest(".pane")), `call:${call.dataset.call}`);
  call.querySelector("summary + *")?.remove();
  call.append(parse(text) ?? missing());
  paint();
}

// The replay

const stepCount = () => Number(one(".pane")?.dataset.steps ?? 0);
let playing = 0;

/** Says of each shape whether the replay has come to it. */
function paint() {
  for (const shape of all("[data-from]")) {
    if (shape.closest(".sheets")) continue;
    const { from, to } = shape.dataset;
    const phase = state.step < Number(from) ? "before" : state.step < Number(to ?? Infinity) ? "during" : "";
    if (phase) shape.dataset.phase = phase;
    else delete shape.dataset.phase;
  }
}

/** @param {number} step */
async function seek(step) {
  const slider = range();
  const caption = one("#replay .caption");
  if (!slider || !caption) return;
  const count = stepCount();
  state.step = step = step >= count ? Infinity : Math.max(0, step); // the end moves on with a live run
  slider.max = String(count);
  slider.value = String(Math.min(step, count));
  writeAddress();
  paint();
  const { cells, steps } = step > 0 && step < count ? await indexOfRun() : { cells: [], steps: [] };
  if (state.step !== step) return;
  const now = steps[step - 1];
  const total = count.toLocaleString("en");
  const where = step < count ? `Step ${step.toLocaleString("en")} of ${total}` : `${total} ${count === 1 ? "step" : "steps"}`;
  caption.replaceChildren(element("span", "muted", where + (now?.time ? ` · ${now.time}` : "")));
  if (now) caption.append(" ", cellLink(cells[now.cell].path), ` ${now.what}`);
  slider.ariaValueText = caption.textContent;
  one("#timeline")?.style.setProperty("--playhead", step < count ? `${now?.place ?? 0}%` : "");
}

/** @param {boolean} on */
function play(on) {
  clearInterval(playing);
  one("#play")?.setAttribute("aria-pressed", String(on));
  playing = 0;
  if (!on) return;
  if (state.step === Infinity) seek(0);
  const stride = Math.ceil(stepCount() / 150);
  const pause = Math.max(100, Math.min(600, 8000 / stepCount()));
  playing = window.setInterval(() => (state.step === Infinity ? play(false) : seek(state.step + stride)), pause);
}

// Finding a cell

/** @param {HTMLInputElement} field */
async function find(field) {
  const { cells } = await indexOfRun();
  const words = field.value.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = words.length ? cells.filter((c) => words.every((word) => c.path.toLowerCase().includes(word) || c.status === word)) : [];
  const most = 30;
  const rows = matches.sort((a, b) => Number(b.path === words[0]) - Number(a.path === words[0])).slice(0, most).map(({ path, status }) => {
    const link = cellLink(path);
    link.append(element("span", "muted", status));
    return link;
  });
  const rest = matches.length > most ? `and ${(matches.length - most).toLocaleString("en")} more` : words.length && !rows.length ? "No cell has that path or status." : "";
  one("#finder .found")?.replaceChildren(...rows, ...(rest ? [element("p", "muted", rest)] : []));
}

// Events

/** @param {string} path */
async function chooseAndShow(path) {
  await choose(path);
  const header = one(".inspector header");
  const { top = 0, bottom = 0 } = header?.getBoundingClientRect() ?? {};
  if (header && (top < 0 || bottom > innerHeight)) header.scrollIntoView({ block: "center" });
}

document.addEventListener("choose", (event) => chooseAndShow(/** @type {CustomEvent<string>} */ (event).detail));
document.addEventListener("drawn", paint);
addEventListener("hashchange", ({ newURL }) => newURL.endsWith("#main") || readAddress(newURL));

document.addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target);
  const link = /** @type {HTMLAnchorElement | null} */ (target.closest("a[href^='#cell=']"));
  const button = target.closest("#replay button")?.id;
  if (link && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
    event.preventDefault();
    if (link.closest("#finder")) one(".inspector")?.focus({ preventScroll: true });
    chooseAndShow(new URLSearchParams(link.hash.slice(1)).get("cell") ?? "");
  } else if (button) {
    play(button === "play" && !playing);
    if (button !== "play") seek(Math.min(state.step, stepCount()) + (button === "on" ? 1 : -1));
  }
});

document.addEventListener("input", ({ target }) => {
  if (!(target instanceof HTMLInputElement)) return;
  if (target.closest("#finder")) find(target);
  else if (target === range()) {
    play(false);
    seek(target.valueAsNumber);
  }
});

one("#finder")?.addEventListener("keydown", (event) => {
  const stops = all("#finder :is(input, a)");
  const at = stops.indexOf(/** @type {HTMLElement} */ (event.target));
  if (event.key === "Enter" && at === 0) stops[1]?.click();
  else if (event.key === "ArrowDown" || event.key === "ArrowUp") stops[at + (event.key === "ArrowDown" ? 1 : -1)]?.focus();
  else return;
  event.preventDefault();
});
one("#finder .found")?.addEventListener("mousedown", (event) => event.preventDefault()); // some browsers would hide the list before the click

document.addEventListener("toggle", ({ target }) => {
  if (target instanceof HTMLDetailsElement && target.open && target.matches(".call:not(:has(.exchange))")) fill(target);
}, true);

function connect() {
  for (const pane of all(".pane")) {
    const graph = graphOf(pane);
    if (graph) graph.load = async (key) => parse(await part(pane, `sheet:${key}`))?.firstElementChild ?? null;
  }
}

document.addEventListener("studio:updated", () => {
  index = undefined;
  connect();
  for (const pane of all(".pane")) {
    graphOf(pane)?.refresh();
    inspect(pane);
  }
  seek(state.step);
});

connect();
readAddress(location.href);
