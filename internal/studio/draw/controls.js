// Buttons, fields, boxes, sliders, tabs and a panel's chrome.

import { keyOf, on, send, whenDrawn } from "./events.js";

/**
 * Works the control of the block around an element.
 * @param {Element} element
 * @param {unknown} [value]
 * @param {string} [verb]
 */
export const work = (element, value, verb = keyOf(element, "verb")) =>
  send(element, { type: "press", control: keyOf(element, "control"), note: keyOf(element, "note"), verb, value });

on("click", "button[data-m-press]", (button, { detail }) => {
  if (detail > 1 && button.matches("[data-m-runs]")) return; // a double click starts one run
  send(button, { type: "press", control: keyOf(button, "press"), row: keyOf(button, "row") ?? keyOf(button, "of-row") });
});

on("click", "button[data-m-verb]", (button) => work(button));

on("change", "[data-m-control] input:is([type=checkbox], [type=range])", (input) => {
  if (input instanceof HTMLInputElement) work(input, input.type === "range" ? input.valueAsNumber : input.checked);
});

/** @param {Element} slider */
function showValue(slider) {
  const [input, reading] = [slider.querySelector("input"), slider.querySelector("output")];
  if (!input || !reading) return;
  if (reading.value !== input.value) reading.value = input.value;
  input.style.setProperty("--filled", `${(100 * (input.valueAsNumber - Number(input.min))) / (Number(input.max) - Number(input.min))}%`);
}

on("input", ".m-slider", showValue);
whenDrawn(() => document.querySelectorAll(".m-slider").forEach(showValue));

on("change", ".m-field select", (select) => {
  if (!(select instanceof HTMLSelectElement)) return;
  const option = select.selectedOptions[0];
  if (!option.dataset.mHref) return send(select, { type: "press", control: keyOf(option, "option") });
  open(option.dataset.mHref, "_blank", "noopener,noreferrer");
  select.selectedIndex = [...select.options].findIndex((other) => other.defaultSelected);
});

/** @type {Map<Element, number>} the fields whose text is about to be stored */
const unstored = new Map();
const pauseInTyping = 400;

/**
 * @param {Element} field
 * @returns {boolean} whether its text was about to be stored
 */
function cancelStoring(field) {
  clearTimeout(unstored.get(field));
  return unstored.delete(field);
}

/** @param {Element} field */
function store(field) {
  if (cancelStoring(field) && "value" in field) work(field, field.value, "store");
}

on("input", "[data-m-stores]", (field) => {
  cancelStoring(field);
  unstored.set(field, setTimeout(store, pauseInTyping, field));
});
on("focusout", "[data-m-stores]", store);
addEventListener("pagehide", () => [...unstored.keys()].forEach(store));

on("submit", "form.m-field, .m-notes form", async (form, event) => {
  event.preventDefault();
  const field = form.querySelector("[name=value]");
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return;
  const stores = field.matches("[data-m-stores]");
  if (!stores && field.value.trim() === "") return;
  cancelStoring(field);
  const text = field.value;
  if (!stores) field.value = "";
  const isTaken = await work(form, text);
  if (!isTaken && !stores) field.value = [text, field.value].filter(Boolean).join(" ");
});

/** @param {Element} tab */
function openTab(tab) {
  for (const other of tab.parentElement?.querySelectorAll("button") ?? []) {
    other.ariaSelected = String(other === tab);
    other.tabIndex = other === tab ? 0 : -1;
    document.getElementById(other.getAttribute("aria-controls") ?? "")?.toggleAttribute("hidden", other !== tab);
  }
}

on("click", ".m-tabs [role=tab]", openTab);

on("keydown", ".m-tabs [role=tab]", (tab, event) => {
  const tabs = [...(tab.parentElement?.querySelectorAll("button") ?? [])];
  const at = tabs.findIndex((other) => other === tab);
  const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[event.key];
  const next = to === undefined ? undefined : tabs.at(to);
  if (!next) return;
  event.preventDefault();
  next.focus();
  openTab(next);
});

on("click", "[data-m-fold]", (button) => {
  button.ariaExpanded = String(!button.closest(".m-panel")?.toggleAttribute("data-folded"));
});

on("click", "[data-m-refresh]", (button) => {
  if (matchMedia("(prefers-reduced-motion: no-preference)").matches) button.firstElementChild?.animate({ rotate: ["0turn", "1turn"] }, { duration: 600, easing: "ease-in-out" });
  send(button, { type: "refresh" });
});
