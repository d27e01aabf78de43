// Ticking two runs, on any pages of the list's search, offers to compare them.

/** @type {string[]} */
let ticked = [];

function showTicks() {
  for (const box of document.querySelectorAll(".tick input")) {
    if (box instanceof HTMLInputElement) box.checked = ticked.includes(box.value);
  }
  const form = document.getElementById("compare");
  form?.querySelectorAll("input").forEach((input, i) => (input.value = ticked[i] ?? ""));
  form?.querySelector("button")?.toggleAttribute("disabled", ticked.length < 2);
}

document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement && target.closest(".tick"))) return;
  ticked = target.checked ? [...ticked, target.value].slice(-2) : ticked.filter((id) => id !== target.value);
  showTicks();
});
document.addEventListener("studio:updated", showTicks);
showTicks();
