// Keys, copying and the theme. None of it needs a server.

/** @param {Element} element */
const takesKeys = (element) =>
  element.matches("textarea, select, input:not([type=checkbox], [type=radio], [type=range])");

document.addEventListener("keydown", (event) => {
  const { target } = event;
  if (!(target instanceof HTMLElement || target instanceof SVGElement) || event.defaultPrevented) return;
  if (event.key === "Escape" && takesKeys(target)) return target.blur();
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    // Where there is a choice of buttons, no key makes it.
    const buttons = target.closest("form")?.querySelectorAll("button:not([type=button])");
    if (buttons?.length === 1 && buttons[0] instanceof HTMLElement) buttons[0].click();
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey || takesKeys(target)) return;

  const bound = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (bound instanceof HTMLElement) {
    event.preventDefault();
    if (takesKeys(bound)) bound.focus();
    else bound.click();
  } else if (event.key === "j" || event.key === "k") {
    const rows = [...document.querySelectorAll("[data-row]")];
    const next = rows[rows.indexOf(target) + (event.key === "j" ? 1 : -1)];
    if (next instanceof HTMLElement) next.focus();
  }
});

document.addEventListener("click", async ({ target }) => {
  if (!(target instanceof Element)) return;
  if (target.closest("#theme")) {
    const { dataset } = document.documentElement;
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    dataset.theme = (dataset.theme ?? system) === "dark" ? "light" : "dark";
    // The first part of the host's name is new at each start.
    document.cookie = `morphogen-theme=${dataset.theme}; domain=morphogen.localhost; path=/; max-age=31536000; samesite=lax`;
  }
  const copier = target.closest("[data-copy]");
  if (copier instanceof HTMLElement) {
    await navigator.clipboard.writeText(copier.dataset.copy ?? "");
    copier.classList.add("copied");
    setTimeout(() => copier.classList.remove("copied"), 1500);
  }
});
