// The host site's storage: the thread follows the visitor from tab to tab, and the rest from page to page.

import { options } from "./options.js";
import { asThread, merged, shaped } from "./thread.js";

const KEY = `askai:${options.server}`;
// Someone who comes back after a week has a new subject, and may not be the same person.
const KEEP_MS = 7 * 24 * 3600 * 1000;

let wasRefused = false;

/** Where storage is blocked or full, the widget remembers only as long as the page lasts. */
function attempt(work) {
  try {
    return work();
  } catch (error) {
    if (!wasRefused) console.warn("Ask AI could not use this site's storage:", error);
    wasRefused = true;
  }
}

function readThread() {
  const thread = asThread(attempt(() => JSON.parse(localStorage.getItem(KEY))));
  if (Date.now() - thread.savedAt < KEEP_MS) return thread;
  attempt(() => localStorage.removeItem(KEY));
  return asThread();
}

function writeThread(thread) {
  attempt(() => {
    try {
      localStorage.setItem(KEY, JSON.stringify(thread));
    } catch (error) {
      localStorage.removeItem(KEY); // The older copy would continue a thread without showing all of it.
      throw error;
    }
  });
}

/**
 * This tab's copy of the thread. Storage has no lock, so tabs that write at the same moment overwrite each
 * other. Each then hears of the other's write, and puts back whatever that lacks.
 */
export class SharedThread {
  current = readThread();

  constructor(onChangedElsewhere) {
    const catchUp = () => {
      // Where storage has been cleared, the thread is forgotten here too.
      if (readThread().savedAt) this.#sync();
      else if (!wasRefused) this.current = asThread();
      onChangedElsewhere();
    };
    addEventListener("storage", ({ key }) => (key === KEY || key === null) && catchUp());
    // A page restored by the Back button has missed the events in between.
    addEventListener("pageshow", ({ persisted }) => persisted && catchUp());
  }

  /** Turns that are given join the others, or replace those with their ids. */
  save(changes) {
    this.current = merged({ ...this.current, ...changes, savedAt: Date.now() }, this.current);
    this.#sync();
  }

  #sync() {
    const stored = readThread();
    this.current = merged(this.current, stored);
    // Merged the other way round, ties go to the stored copy, so that two tabs never write by turns for ever.
    const whole = merged(stored, this.current);
    if (JSON.stringify(whole) !== JSON.stringify(stored)) writeThread(whole);
  }
}

/** What one tab remembers. `blank` gives the value's shape, and stands in for it if it is missing. */
export const tab = {
  get: (name, blank) =>
    shaped(
      attempt(() => JSON.parse(sessionStorage.getItem(`${KEY}:${name}`))),
      blank,
    ),
  set: (name, value) => attempt(() => sessionStorage.setItem(`${KEY}:${name}`, JSON.stringify(value))),
};
