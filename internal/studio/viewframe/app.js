// The host's side of the MCP Apps protocol, which is JSON-RPC over the bridge.

import { confirm } from "../workspace/host.js";
import { Frame } from "./frame.js";

/** @import { Json } from "./protocol.d.ts" */
/** @typedef {{name?: string, arguments?: Json, url?: string, height?: number, text?: string, content?: {text?: string}[]}} Params */

const protocolVersion = "2026-01-26";

const styleVariables = {
  "--color-background-primary": "--surface",
  "--color-background-secondary": "--bg",
  "--color-background-tertiary": "--sunken",
  "--color-background-info": "--info-soft",
  "--color-background-danger": "--bad-soft",
  "--color-background-success": "--ok-soft",
  "--color-background-warning": "--warn-soft",
  "--color-text-primary": "--text",
  "--color-text-secondary": "--muted",
  "--color-text-info": "--info",
  "--color-text-danger": "--bad",
  "--color-text-success": "--ok",
  "--color-text-warning": "--warn",
  "--color-border-primary": "--border-strong",
  "--color-border-secondary": "--border",
  "--color-ring-primary": "--morph-accent",
  "--font-sans": "--sans",
  "--font-mono": "--mono",
  "--border-radius-md": "--radius",
};

class UnknownMethod extends Error {}

export class App extends Frame {
  #told = "";
  #isAsking = false;

  get #context() {
    const { scheme, tokens } = this.theme;
    const variables = Object.fromEntries(Object.entries(styleVariables).map(([name, ours]) => [name, tokens[ours]]));
    const { locale, timeZone } = Intl.DateTimeFormat().resolvedOptions();
    return { theme: scheme, styles: { variables }, displayMode: "inline", availableDisplayModes: ["inline"], locale, timeZone, platform: "web" };
  }

  update() {
    const [before, params] = [this.#told, this.#context];
    if (!before || before === (this.#told = JSON.stringify(params))) return;
    this.post({ jsonrpc: "2.0", method: "ui/notifications/host-context-changed", params }, params.theme);
  }

  close() {}

  /**
   * @param {{id?: Json, method?: string, params?: Params}} message
   * @param {boolean} byHand
   */
  async hear({ id, method, params = {} }, byHand) {
    if (method === "ui/notifications/size-changed") return this.resize(params.height);
    if (method === "ui/notifications/initialized") return this.post({ jsonrpc: "2.0", method: "ui/notifications/tool-input", params: { arguments: {} } });
    if (method === "morphogen/fault") return this.showFault(String(params.text).slice(0, 500), true);
    if (id === undefined || !method) return;
    const outcome = await this.#answer(method, JSON.parse(JSON.stringify(params)), byHand).then(
      (result) => ({ result }),
      (error) => ({ error: { code: error instanceof UnknownMethod ? -32601 : -32000, message: error.message } }),
    );
    this.post({ jsonrpc: "2.0", id, ...outcome }, this.theme.scheme);
  }

  /**
   * @param {string} method
   * @param {Params} params
   * @param {boolean} byHand
   */
  async #answer(method, params, byHand) {
    switch (method) {
      case "ui/initialize": {
        this.#told = JSON.stringify(this.#context);
        this.showFault("");
        const hostCapabilities = { openLinks: {}, serverTools: {}, serverResources: {}, message: { text: {} } };
        return { protocolVersion, hostInfo: { name: "morphogen", version: "1" }, hostCapabilities, hostContext: this.#context };
      }
      case "ping":
        return {};
      case "ui/request-display-mode":
        return { mode: "inline" };
      case "ui/open-link":
        return { isError: !(byHand && this.open(String(params.url))) };
      case "ui/message": {
        const text = (params.content ?? []).flatMap((part) => part.text ?? []).join("\n");
        if (text) this.send({ type: "ask", effect: { stage: { text, offer: !byHand } } });
        return { isError: !text };
      }
      case "tools/call":
        if (await this.#forward("tools/writes", params)) await this.#confirm(params, byHand);
        return this.#forward(method, params);
      case "tools/list":
      case "resources/list":
      case "resources/read":
        return this.#forward(method, params);
    }
    throw new UnknownMethod(`this host has no ${method}`);
  }

  /**
   * @param {Params} call
   * @param {boolean} byHand
   */
  async #confirm(call, byHand) {
    if (this.#isAsking || !this.isVisible) throw new Error("the user cannot be asked now");
    if (!byHand) throw new Error(`${call.name} may write, so it is called only after a click; if it only reads, give it "effect: read" in morphogen.yaml`);
    this.#isAsking = true;
    const isConfirmed = await confirm(`${this.box.dataset.name} asks to call a tool`, `${call.name} ${JSON.stringify(call.arguments ?? {}, null, 2)}`);
    this.#isAsking = false;
    if (!isConfirmed) throw new Error("the user declined");
  }

  /**
   * @param {string} name
   * @param {Params} args
   */
  async #forward(name, args) {
    const result = await this.ask("mcp", { src: this.box.dataset.src, name, args: /** @type {Json} */ (args) });
    if (result.status === "ok") return result.data;
    throw new Error(result.status === "error" ? result.error : "the studio is not running");
  }
}
