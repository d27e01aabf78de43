// Makes the DOM match a page that was fetched, and keeps what a person has done to it.
// Elements match by id, or else by place. Attributes tell it more:
//
//   data-keep     never changed, once it is there
//   data-hold     not changed for now: a script sets this, as during a drag
//   data-own      lists the attributes that a script manages
//   data-bound    a field that follows its value on the server, unless it is being used
//   data-vars     custom properties; see Vars in parts.go
//   data-version  a part that the server need not send again; see Part in parts.go

/** @param {Node} node */
const idOf = (node) => (node instanceof Element && node.getAttribute("id")) || "";

/** @type {Map<string, Element>} the parts that the server did not send, by id */
let unsent = new Map();

/**
 * Lists the parts under an element, for the server.
 * @param {Element} root
 */
export const versions = (root) => Array.from(root.querySelectorAll("[data-version]"), (part) => part.getAttribute("data-version")).join(" ");

/**
 * Has the next update send all that holds an element, which a script has changed ahead of the server.
 * @param {Element} element
 */
export function outdate(element) {
  for (let part; (part = element.closest("[data-version]")); ) part.removeAttribute("data-version");
}

/**
 * @param {Element} element
 * @param {string | null} [before] what its data-vars was
 */
export function applyVars(element, before) {
  const now = element.getAttribute("data-vars");
  if (now === (before ?? null) || !(element instanceof HTMLElement || element instanceof SVGElement)) return;
  /** @type {string[][]} */
  const [dropped, set] = [before, now].map((pairs) => JSON.parse(pairs ?? "[]"));
  for (let i = 0; i < dropped.length; i += 2) element.style.removeProperty(dropped[i]);
  for (let i = 0; i < set.length; i += 2) element.style.setProperty(set[i], set[i + 1]);
}

/**
 * @param {Element} old
 * @param {Element} fresh
 */
export function patch(old, fresh) {
  unsent = new Map();
  for (const { id } of fresh.querySelectorAll("[data-same]")) {
    const part = document.getElementById(id);
    if (part) unsent.set(id, part);
  }
  const focused = document.activeElement;
  match(old, fresh);
  if (focused && idOf(focused) && document.activeElement === document.body) refocus(focused);
}

/**
 * Gives the focus, and what was being typed, to the element that took another's place.
 * @param {Element} lost
 */
function refocus(lost) {
  const heir = document.getElementById(idOf(lost));
  heir?.focus({ preventScroll: true });
  if (heir !== lost && isTextField(heir) && isTextField(lost)) {
    heir.value = lost.value;
    heir.setSelectionRange(lost.selectionStart, lost.selectionEnd);
  }
}

/**
 * @param {Element | null} element
 * @returns {element is HTMLInputElement | HTMLTextAreaElement}
 */
const isTextField = (element) => (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) && element.selectionStart !== null;

/**
 * @param {Node} old
 * @param {Node} fresh of the same kind
 */
function match(old, fresh) {
  if (!(old instanceof Element && fresh instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (fresh.hasAttribute("data-same") || (old.hasAttribute("data-keep") && fresh.hasAttribute("data-keep"))) return;
  if (old.hasAttribute("data-hold")) return outdate(old);
  if (fresh.hasAttribute("data-shelve")) return old.setAttribute("hidden", ""); // until a later page has it again
  const follow = follower(old, fresh);
  matchAttributes(old, fresh);
  matchChildren(old, fresh);
  follow?.();
}

/**
 * @param {Element} old
 * @param {Element} fresh
 */
function matchAttributes(old, fresh) {
  const vars = old.getAttribute("data-vars");
  const own = ["style", "aria-invalid", ...(fresh.getAttribute("data-own")?.split(" ") ?? [])];
  if (old instanceof HTMLDetailsElement || old instanceof HTMLDialogElement) own.push("open");
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && !own.includes(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value && !own.includes(name)) old.setAttribute(name, value);
  }
  applyVars(old, vars);
}

/**
 * Returns what gives a field the server's value, if it is to have it.
 * @param {Element} old
 * @param {Element} fresh
 * @returns {(() => void) | undefined}
 */
function follower(old, fresh) {
  if (!(old instanceof HTMLInputElement || old instanceof HTMLTextAreaElement || old instanceof HTMLSelectElement)) return;
  const { value, defaultValue, checked } = /** @type {HTMLInputElement} */ (fresh);
  const isBound = fresh.hasAttribute("data-bound");
  if (old instanceof HTMLInputElement && ["checkbox", "radio"].includes(old.type)) return isBound ? () => (old.checked = checked) : undefined;
  const followsURL = old instanceof HTMLInputElement && old.form?.hasAttribute("data-swap");
  const isInUse = isTextField(old) || followsURL ? old === document.activeElement : old.matches(":active");
  const isNews = !isTextField(old) || old.defaultValue !== defaultValue;
  return !isInUse && (followsURL || (isBound && isNews)) ? () => (old.value = value) : undefined;
}

/**
 * @param {Element} old
 * @param {Element} fresh
 */
function matchChildren(old, fresh) {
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
    const id = idOf(child);
    const twin = id ? (byID.get(id) ?? unsent.get(id)) : next && !idOf(next) ? next : undefined;
    if (twin?.nodeName !== child.nodeName) {
      if (id || next === null || idOf(next)) old.insertBefore(child, next);
      else {
        next.replaceWith(child);
        next = child.nextSibling;
      }
      if (child instanceof Element) furnish(child);
      continue;
    }
    // Moving an element would take its focus away, so what is in its way goes.
    while (next && next !== twin && !idOf(next)) {
      const after = next.nextSibling;
      next.remove();
      next = after;
    }
    if (twin === next) next = next.nextSibling;
    else old.insertBefore(twin, next);
    match(twin, child);
  }
  while (next) {
    const after = next.nextSibling;
    next.remove();
    next = after;
  }
}

/**
 * Completes an element that is new to the page.
 * @param {Element} element
 */
function furnish(element) {
  applyVars(element);
  for (const styled of element.querySelectorAll("[data-vars]")) applyVars(styled);
  for (const gap of element.querySelectorAll("[data-same]")) gap.replaceWith(unsent.get(gap.id) ?? "");
}

furnish(document.documentElement);
