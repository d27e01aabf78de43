// Takes a page that was left open to the next start of its server. Anyone may hold
// the port meanwhile, so the page believes only answers that bear its server's mark,
// and gives up its pass only to whoever knows the sign.

const [mark, sign, pass] = document.body.dataset.handover?.split(" ") ?? [];

/** @type {Set<HTMLInputElement | HTMLTextAreaElement>} */
const typedIn = new Set();

document.addEventListener("input", ({ target }) => {
  if (target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement) typedIn.add(target);
});

function rejoin() {
  const address = new URL(location.href);
  address.hostname = "127.0.0.1"; // out of the reach of anything that a stranger has left at this host
  address.searchParams.set("token", pass);
  if (![...typedIn].some((field) => field.isConnected && field.value)) return location.replace(address);
  const link = Object.assign(document.createElement("a"), { href: address.href, textContent: "Reconnect" });
  const offline = /** @type {HTMLElement} */ (document.getElementById("offline"));
  offline.replaceChildren("Restarted. Copy what you have typed.", link);
  offline.hidden = false;
}

// Every script's fetch is checked, since one page from a stranger could take the pass.
const unchecked = fetch;
/**
 * @param {RequestInfo | URL} resource
 * @param {RequestInit} [options]
 */
globalThis.fetch = async (resource, options) => {
  const response = await unchecked(resource, options);
  if (response.headers.get("Studio-Mark") === mark) return response;
  if (response.headers.get("Studio-Follows") === sign) rejoin();
  throw new TypeError("Another server has the studio's port.");
};
