// The page's end of a view's bridge. It builds each event itself, from the few
// messages that it knows, so a view can do nothing that is not written here.

import { confirm, getComposer, getContext, setText } from "../workspace/host.js";
import { Frame } from "./frame.js";

/** @import { Facts, FromFrame, Question, Result, Row, ToFrame } from "./protocol.d.ts" */

/**
 * Returns a row's facts as texts, its named ones among them.
 * @param {Row} row
 * @returns {Record<string, string>}
 */
function factsOf(row) {
  const all = Object.entries({ ...Object(row?.fields), ...row });
  return Object.fromEntries(all.filter(([, fact]) => typeof fact !== "object").map(([name, fact]) => [name, String(fact)]));
}

/** @param {number} seconds */
const pause = (seconds) => new Promise((done) => setTimeout(done, seconds * 1000));

export class View extends Frame {
  /** @type {Map<string, string>} the facts that the frame has */
  #told = new Map();
  #writes = 0;
  #state = "";
  #isAsking = false;
  /** @type {WebSocket | undefined} */
  #events;

  /**
   * @override
   * @param {ToFrame} message
   * @param {string} [scheme]
   */
  post(message, scheme) {
    super.post(message, scheme);
  }

  /** Tells the frame what has changed. */
  update() {
    const { theme, tab, box } = this;
    /** @type {{[name in keyof Facts]: string}} */
    const facts = {
      cell: box.dataset.cell ?? "",
      theme: JSON.stringify(theme),
      context: JSON.stringify(getContext(tab)),
      composer: JSON.stringify({ now: getComposer(tab), writes: this.#writes }),
      visible: String(this.isVisible),
      fixed: String("fixed" in box.dataset),
    };
    const changed = Object.entries(facts).filter(([name, json]) => this.#told.get(name) !== json);
    for (const [name, json] of changed) this.#told.set(name, json);
    if (changed.length) this.post({ type: "facts", changed: Object.fromEntries(changed) }, theme.scheme);
  }

  close() {
    this.#events?.close();
  }

  /**
   * @param {FromFrame} message
   * @param {boolean} byHand whether the person has just clicked or typed in the view
   */
  async hear(message, byHand) {
    switch (message.type) {
      case "hello":
        [this.#told, this.#writes, this.#state] = [new Map(), 0, ""];
        this.showFault("");
        return this.update();
      case "shown":
        return this.#state || this.#report("");
      case "fault":
        return this.#fail(String(message.text).slice(0, 500), message.isFatal === true);
      case "size":
        return this.resize(message.height);
      case "listen":
        return this.#listen();
      case "write":
        this.#writes++;
        if (this.isVisible) setText(this.tab, String(message.text), message.expected);
        return this.update();
      case "read":
      case "act":
      case "icon":
        return this.post({ type: "reply", id: message.id, result: await this.#answer(message, byHand) });
    }
    if (this.isVisible) this.#carryOut(message, byHand);
  }

  /**
   * @param {FromFrame} message
   * @param {boolean} byHand
   */
  #carryOut(message, byHand) {
    /** @param {object} effect */
    const want = (effect) => this.send({ type: "ask", effect });
    switch (message.type) {
      case "state":
        return this.send({ type: "change", value: message.change });
      case "refresh":
        return this.send({ type: "refresh" });
      case "select": {
        const values = factsOf(message.row);
        return this.send({ type: "select", row: values.key, values });
      }
      case "notify":
        return want({ notice: { text: String(message.text) } });
      case "popup":
        return want({ open: String(message.text) });
      case "stage": {
        const text = String(message.text);
        return want({ stage: { text, send: byHand && Boolean(message.send), offer: !byHand } });
      }
      case "open":
        return this.#isByHand("open()", byHand) && this.open(String(message.text));
      case "desk": {
        const { key = "", id, text = String(message.name), detail, href, prompt, ...fields } = factsOf(message.row);
        const desk = { id: String(message.name), title: text, prompt, row: { key, id, text, detail, href, fields } };
        return this.#isByHand("desk()", byHand) && want({ desk });
      }
      case "intent": {
        const name = String(message.name);
        const isQuiet = JSON.parse(this.box.dataset.quiet ?? "[]").includes(name);
        return (isQuiet || this.#isByHand(`The intent “${name}”`, byHand)) && this.send({ type: "intent", name, values: { ...factsOf(message.row), ...message.row } });
      }
    }
  }

  /**
   * @param {string} what
   * @param {boolean} byHand
   */
  #isByHand(what, byHand) {
    if (!byHand) this.#fail(`${what} was not carried out, since it did not follow a click or a key in the view.`, false);
    return byHand;
  }

  /**
   * @param {Question} question
   * @param {boolean} byHand
   * @returns {Promise<Result>}
   */
  async #answer(question, byHand) {
    const name = String(question.name);
    if (question.type === "icon") return this.#icon(name);
    if (!this.isVisible) return { status: "unavailable" };
    const call = { name, args: JSON.parse(JSON.stringify(question.args ?? {})) }; // what is shown is what is sent
    if (question.type === "read") return this.ask("read", call);
    const checked = await this.ask("check", call);
    if (checked.status !== "ok") return checked;
    if (!byHand || this.#isAsking) return { status: "unavailable" };
    this.#isAsking = true;
    const isConfirmed = await confirm(`${this.box.dataset.name} asks to ${checked.data}`, `${name} ${JSON.stringify(call.args, null, 2)}`);
    this.#isAsking = false;
    if (!isConfirmed) return { status: "cancelled" };
    return this.isVisible ? this.ask("act", call) : { status: "unavailable" };
  }

  /**
   * The server may still be fetching the whole set.
   * @param {string} name
   */
  async #icon(name) {
    let result = await this.ask("icon", { name });
    for (const seconds of [2, 8, 30]) {
      if (result.status === "ok" || !this.element.isConnected) break;
      await pause(seconds);
      result = await this.ask("icon", { name });
    }
    return result;
  }

  /**
   * @param {string} text
   * @param {boolean} isFatal
   */
  #fail(text, isFatal) {
    if (this.#state === "failed" && (!isFatal || this.box.hasAttribute("data-broken"))) return; // the first is the cause
    this.showFault(text, isFatal);
    this.#report(text);
  }

  /** @param {string} fault */
  #report(fault) {
    this.#state = fault ? "failed" : "shown";
    this.box.dataset.state = this.#state;
    this.ask("report", { name: this.box.dataset.block, fault });
  }

  // A socket is not among the six connections that a browser allows to a server.
  #listen() {
    if (this.#events || !this.element.isConnected) return;
    this.#events = new WebSocket(`ws://${location.host}/frames/${encodeURIComponent(this.morph)}/events`);
    this.#events.onmessage = ({ data }) => {
      const { name, event } = JSON.parse(data);
      if (this.isVisible) this.post({ type: "event", name, event, isOwnTab: !event.tabId || event.tabId === this.tab });
    };
    this.#events.onclose = async () => {
      await pause(5);
      this.#events = undefined;
      this.#listen();
    };
  }
}
