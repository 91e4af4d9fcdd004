// What a thread holds, and how two tabs' copies of it become one.

const MAX_TURNS = 200;

const PAGE = { title: "", url: "", description: "" };
const TURN = {
  id: "",
  question: "",
  pageUrl: "",
  steps: [{ agent: "", chunks_found: 0, sources_found: 0 }],
  text: "",
  html: "",
  sources: [PAGE],
  related: [PAGE],
  traceId: "",
  cached: false,
  outcome: "",
  modelUnavailable: false,
  error: { code: "", detail: "", retryAt: 0 },
  rating: "",
  note: "",
  endedAt: 0,
  changedAt: 0,
};
const QUOTA = { remaining: 0, day: "", changedAt: 0 };
const THREAD = { id: "", startedAt: 0, turns: [TURN], quota: QUOTA, savedAt: 0 };

/** The value in the template's shape, with a blank for anything missing or of another type. */
export function shaped(value, template) {
  if (Array.isArray(template))
    return Array.isArray(value) ? value.map((item) => shaped(item, template[0])) : [];
  if (typeof template !== "object") return typeof value === typeof template ? value : template;
  return Object.fromEntries(
    Object.entries(template).map(([name, part]) => [name, shaped(value?.[name], part)]),
  );
}

/** 128 random bits, which the server takes for a UUID. A site on plain http has no `crypto.randomUUID`. */
export function randomId() {
  const bytes = [...crypto.getRandomValues(new Uint8Array(16))];
  return bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** The time of a change, which is later than that of the one before even if the clock has been set back. */
export const after = (moment) => Math.max(Date.now(), moment + 1);

export const asTurn = (value) => shaped(value, TURN);

export function asThread(value) {
  const thread = shaped(value, THREAD);
  // Release 0.1.0 stored turns without ids.
  thread.turns.forEach((turn, place) => (turn.id ||= String(place).padStart(3, "0")));
  return thread;
}

const latest = (ours, theirs) => (!theirs || ours.changedAt >= theirs.changedAt ? ours : theirs);
const inOrder = (one, other) => one.endedAt - other.endedAt || (one.id < other.id ? -1 : 1);

/** A newer thread replaces an older one. Copies of the same thread pool their turns, each at its latest. */
export function merged(ours, theirs) {
  const quota = latest(ours.quota, theirs.quota);
  const savedAt = Math.max(ours.savedAt, theirs.savedAt);
  if (ours.startedAt !== theirs.startedAt)
    return { ...(ours.startedAt > theirs.startedAt ? ours : theirs), quota, savedAt };
  const turns = new Map(theirs.turns.map((turn) => [turn.id, turn]));
  for (const turn of ours.turns) turns.set(turn.id, latest(turn, turns.get(turn.id)));
  const id = [ours.id, theirs.id].sort().at(-1);
  return { ...ours, id, turns: [...turns.values()].sort(inOrder).slice(-MAX_TURNS), quota, savedAt };
}
