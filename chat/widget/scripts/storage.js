// The thread, kept in the host site's storage so that it follows the visitor from page to page and tab to tab.

import { options } from "./options.js";

const KEY = `askai:${options.server}`;
// Someone who comes back after a week has a new subject, and may not be the same person.
const KEEP_MS = 7 * 24 * 3600 * 1000;
const MAX_TURNS = 200;

const PAGE = { title: "", url: "", description: "" };
const TURN = {
  question: "",
  steps: [{ agent: "", chunks_found: 0, sources_found: 0 }],
  text: "",
  html: "",
  sources: [PAGE],
  related: [PAGE],
  traceId: "",
  cached: false,
  outcome: "",
  error: { code: "", detail: "", retryAt: 0 },
  rating: "",
  note: "",
};
const THREAD = { id: "", turns: [TURN], quota: { remaining: 0, day: "" }, savedAt: 0 };

/** The value in the template's shape, with a blank for anything missing or of another type. */
function shaped(value, template) {
  if (Array.isArray(template))
    return Array.isArray(value) ? value.map((item) => shaped(item, template[0])) : [];
  if (typeof template !== "object") return typeof value === typeof template ? value : template;
  return Object.fromEntries(
    Object.entries(template).map(([name, part]) => [name, shaped(value?.[name], part)]),
  );
}

/** Browsers refuse storage that is blocked or full. The widget then remembers only as long as the page lasts. */
function attempt(work) {
  try {
    return work();
  } catch (error) {
    console.warn("Ask AI could not use this site's storage:", error);
  }
}

export const blankTurn = (question) => shaped({ question }, TURN);
export const blankThread = (quota) => shaped({ quota }, THREAD);

export function loadThread() {
  const thread = shaped(
    attempt(() => JSON.parse(localStorage.getItem(KEY))),
    THREAD,
  );
  if (Date.now() - thread.savedAt < KEEP_MS) return thread;
  attempt(() => localStorage.removeItem(KEY));
  return blankThread();
}

export function saveThread(thread) {
  const saved = JSON.stringify({ ...thread, turns: thread.turns.slice(-MAX_TURNS), savedAt: Date.now() });
  attempt(() => {
    try {
      localStorage.setItem(KEY, saved);
    } catch (error) {
      localStorage.removeItem(KEY); // The older copy would continue a thread without showing all of it.
      throw error;
    }
  });
}

export function onThreadSavedElsewhere(listener) {
  addEventListener("storage", ({ key }) => (key === KEY || key === null) && listener(loadThread()));
  // A page restored by the Back button has missed the events in between.
  addEventListener("pageshow", ({ persisted }) => persisted && listener(loadThread()));
}

export const wasOpen = () => attempt(() => sessionStorage.getItem(`${KEY}:open`)) === "true";
export const rememberOpen = (open) => attempt(() => sessionStorage.setItem(`${KEY}:open`, open));
