// Timers and countdowns. The server gives the deadline, and the seconds pass here.

import { whenDrawn } from "./events.js";

const day = 86_400_000;

/** @param {number} ms */
function clockText(ms) {
  const seconds = Math.ceil(ms / 1000);
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const two = (/** @type {number} */ n) => String(n).padStart(2, "0");
  if (ms >= 100 * day) return `${Math.floor(hours / 24).toLocaleString("en")} days`;
  if (ms >= day) return `${Math.floor(hours / 24)}d ${hours % 24}h ${minutes}m`;
  return `${hours > 0 ? `${hours}:` : ""}${two(minutes)}:${two(seconds % 60)}`;
}

/**
 * @param {HTMLElement} clock
 * @param {string} text
 * @param {string} phase
 */
function show(clock, text, phase) {
  const time = clock.querySelector(".m-time");
  if (time && time.textContent !== text) time.textContent = text;
  if (clock.dataset.phase !== phase) clock.dataset.phase = phase;
}

/**
 * @param {HTMLElement} timer
 * @returns {number} the milliseconds that it has yet to run, if it is running
 */
function showTimer(timer) {
  const endsAt = Number(timer.dataset.mEnds);
  const left = Math.max(0, endsAt ? endsAt - Date.now() : Number(timer.dataset.mLeft));
  show(timer, clockText(left), left === 0 ? "ended" : endsAt ? "running" : "still");
  timer.style.setProperty("--left", String(left / 1000 / Number(timer.dataset.mSeconds)));
  return endsAt ? left : 0;
}

/**
 * @param {HTMLElement} countdown
 * @returns {number} likewise
 */
function showCountdown(countdown) {
  const until = countdown.dataset.mUntil ?? "";
  const left = Date.parse(/^\d{4}-\d\d-\d\d$/.test(until) ? `${until}T00:00` : until) - Date.now(); // a date alone is the user's, and not UTC's
  if (Number.isNaN(left)) show(countdown, "–", "still");
  else show(countdown, clockText(Math.max(0, left)), left <= 0 ? "ended" : left < day ? "near" : "running");
  return left;
}

let next = 0;

function tick() {
  clearTimeout(next);
  /** @type {NodeListOf<HTMLElement>} */
  const clocks = document.querySelectorAll(".m-timer, .m-countdown");
  const running = Array.from(clocks, (clock) => (clock.matches(".m-timer") ? showTimer(clock) : showCountdown(clock))).filter((left) => left > 0);
  if (running.length > 0) next = setTimeout(tick, Math.min(...running.map((left) => left % 1000 || 1000)));
}

whenDrawn(tick);
