// Cues are what happens once, and so cannot be part of a page. See cues.go.

import { stayAwake } from "../ui/live.js";
import { act } from "./act.js";
import { focusComposer, stage } from "./composer.js";
import { notify } from "./notices.js";

/**
 * @typedef {object} Cue
 * @property {import("./notices.js").Notice} [notice]
 * @property {string} [sound]
 * @property {{tab: string, text: string, offer?: boolean}} [stage]
 * @property {string} [link]
 * @property {string} [copy]
 * @property {string} [visit]
 * @property {string} [focus] the tab whose composer takes the focus
 */

/** @param {Cue} cue */
export function play(cue) {
  if (cue.notice) notify(cue.notice);
  if (cue.sound) sound(cue.sound);
  if (cue.stage) stage(cue.stage.tab, cue.stage.text, cue.stage.offer);
  if (cue.link) open(cue.link, "_blank", "noopener,noreferrer");
  if (cue.copy) copy(cue.copy);
  if (cue.focus) focusComposer(cue.focus);
}

/** @param {string} text */
function copy(text) {
  navigator.clipboard.writeText(text).then(
    () => notify({ text: "Copied", tone: "ok" }),
    (error) => notify({ text: "The browser did not allow copying", detail: error.message, tone: "bad" }),
  );
}

/** @type {Map<string, number[]>} each sound's notes, in hertz */
const tunes = new Map([
  ["chime", [880, 1319]],
  ["ping", [1568]],
  ["success", [523, 659, 784]],
  ["warn", [587, 587]],
  ["error", [311, 233]],
]);

/** @type {AudioContext | undefined} */
let audio;

/** @param {string} name */
function sound(name) {
  if (!navigator.userActivation.hasBeenActive) return; // a browser would hold it back, and play it late
  audio ??= new AudioContext();
  for (const [i, frequency] of (tunes.get(name) ?? tunes.get("chime") ?? []).entries()) {
    const start = audio.currentTime + i * 0.13;
    const [note, volume] = [new OscillatorNode(audio, { frequency }), new GainNode(audio)];
    volume.gain.setValueAtTime(0.15, start).exponentialRampToValueAtTime(0.001, start + 0.6);
    note.connect(volume).connect(audio.destination);
    note.start(start);
    note.stop(start + 0.6);
  }
}

// Of several windows, one gets each cue: that in front, if one is.
const headStart = 300;
let isCollecting = false;

async function collect() {
  if (isCollecting || !document.querySelector("[data-cued]")) return;
  isCollecting = true;
  if (!document.hasFocus()) await new Promise((done) => setTimeout(done, headStart));
  const isServed = await act("cues");
  isCollecting = false;
  if (isServed) collect();
}

document.addEventListener("studio:updated", collect);
queueMicrotask(collect);

// One window listens on while hidden, for sounds and the system's notifications.
navigator.locks.request("awake", () => new Promise(stayAwake));
