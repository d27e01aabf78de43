// Makes modules of the cargo, and starts the view.

(async () => {
  /** @type {import("../protocol.d.ts").Cargo} */
  const cargo = JSON.parse(document.getElementById("cargo")?.textContent ?? "");
  if (cargo.fault) throw new Error(cargo.fault);
  /** @type {Map<string, string>} */
  const urls = new Map();
  for (const { name, text } of cargo.modules) {
    const linked = name === "view.js" ? text : text.replace(/ from ["']\.\/([\w.]+)["']/g, (whole, file) => (urls.has(file) ? ` from "${urls.get(file)}"` : whole));
    urls.set(name, URL.createObjectURL(new Blob([`${linked}\n//# sourceURL=${name}`], { type: "text/javascript" })));
  }
  /** @type {import("../protocol.d.ts").Load} */
  const load = async (name) => (urls.has(name) ? import(urls.get(name) ?? "") : undefined);
  await load("react.production.min.js");
  await load("react-dom.production.min.js");
  await /** @type {typeof import("./start.js")} */ (await load("start.js")).start(cargo, load);
})().catch((error) => parent.postMessage({ type: "fault", text: String(error?.message ?? error), isFatal: true }, "*"));
