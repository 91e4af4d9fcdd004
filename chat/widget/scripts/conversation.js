// The thread's state, and what changes it: asking, stopping, retrying, leaving the page and starting again.

import { currentAddress } from "./address.js";
import { askServer } from "./client.js";
import { Composer } from "./composer.js";
import { minutesToWait, questionsLeft, recounted } from "./quota.js";
import { SharedThread, tab } from "./storage.js";
import { after, asTurn, randomId } from "./thread.js";
import { Transcript } from "./transcript.js";

const TICK_MS = 10_000;
// Asking again counts against the quota, so it is done only for a visitor who is plainly still waiting.
const RESUME_WITHIN_MS = 60_000;
const MAX_RESUMES = 3;
const BROKEN_OFF = ["left", "cut", "unreachable"];
const NOTHING_ASKED = { id: "", resumes: 0 };

/** What each event adds to its turn. */
const CHANGES = {
  start: ({ trace_id }) => ({ traceId: trace_id ?? "" }),
  agent_step: (step, turn) => ({ steps: [...turn.steps, step] }),
  token: ({ text, html }) => ({ text, html }),
  related: (related) => ({ related }),
  sources: (sources) => ({ sources }),
  done: ({ trace_id, cached, outcome, model_unavailable }) => ({
    traceId: trace_id,
    cached,
    outcome,
    modelUnavailable: model_unavailable,
  }),
  error: ({ trace_id, type }) => ({ traceId: trace_id, error: { code: type } }),
};

export class Conversation {
  #shared = new SharedThread(() => this.#show());
  #running = null;
  #lastAsked = NOTHING_ASKED;
  /** A turn whose thread another tab ended while it ran. It is shown here, but does not join the new one. */
  #setAside = null;

  composer = new Composer({ onAsk: (question) => this.ask(question), onStop: () => this.#stop("stopped") });
  transcript = new Transcript({
    onAsk: (question) => this.ask(question),
    onRetry: (turn) => this.#retry(turn),
    onChange: (turn) => turn === this.#setAside || this.#keep(turn),
  });

  constructor() {
    addEventListener("pagehide", () => this.#leave());
    addEventListener("pageshow", ({ persisted }) => persisted && this.#arrive());
    setInterval(() => this.#show(), TICK_MS); // The wait for the limit runs down, and the day ends.
    this.#arrive();
  }

  get #thread() {
    return this.#shared.current;
  }

  async ask(question) {
    if (this.#running) return;
    this.composer.focus();
    await this.#run({ id: randomId(), question, pageUrl: currentAddress() });
  }

  startOver() {
    this.#stop("stopped");
    this.#setAside = null;
    this.#shared.save({ id: "", startedAt: after(this.#thread.startedAt), turns: [] });
    this.#show();
    this.composer.focus();
  }

  async #run({ id, question, pageUrl, changedAt }, resumes = 0) {
    // Named before the server has answered, so that a question in another tab joins the same thread.
    this.#shared.save({});
    if (!this.#thread.id) this.#shared.save({ id: randomId() });
    const turn = asTurn({ id, question, pageUrl, changedAt });
    const run = { turn, startedAt: this.#thread.startedAt, controller: new AbortController() };
    const body = { message: question, thread_id: this.#thread.id, page_url: pageUrl || undefined };
    // Firefox drops the request as soon as a link is followed, well before `pagehide`.
    addEventListener("beforeunload", () => (run.isLeaving = true), { signal: run.controller.signal });
    this.#running = run;
    this.#lastAsked = { id, resumes };
    this.#setAside = null;
    this.#show();
    this.transcript.scrollToLatest();
    try {
      for await (const [name, data] of askServer(body, run.controller)) {
        if (this.#running === run) this.#receive(turn, name, data);
      }
    } catch (failure) {
      if (this.#running === run) this.#fail(turn, run.isLeaving ? { code: "left" } : failure);
    }
    if (this.#running === run) this.#finish();
  }

  #receive(turn, name, data) {
    Object.assign(turn, CHANGES[name]?.(data, turn));
    if (name === "start") this.#count(data.remaining);
    if (name === "error") this.#count(null); // The server gives such a question back, if it still can.
    this.#show();
  }

  #fail(turn, { code = "unknown", detail, retryAt, cause }) {
    turn.error = { code, detail, retryAt };
    if (code === "rate_limit") this.#count(0);
    if (cause) console.warn("Ask AI:", cause);
  }

  #count(remaining) {
    this.#shared.save({ quota: recounted(this.#thread.quota, remaining) });
  }

  #stop(code) {
    if (!this.#running) return;
    this.#running.turn.error = { code };
    this.#finish();
  }

  #finish() {
    const { turn, startedAt, controller } = this.#running;
    controller.abort();
    const ended = asTurn({ ...turn, endedAt: after(this.#thread.turns.at(-1)?.endedAt ?? 0) });
    this.#running = null;
    if (startedAt === this.#thread.startedAt) this.#keep(ended);
    if (!this.#thread.turns.includes(ended)) this.#setAside = ended;
    this.#show();
    this.transcript.announceLatest();
  }

  #keep(turn) {
    turn.changedAt = after(turn.changedAt);
    this.#shared.save({ turns: [turn] });
  }

  /** The new turn takes the place of one with nothing to read. Quotes stay, in case it fails too. */
  #retry(turn) {
    if (this.#running) return;
    this.composer.focus();
    this.#run(turn.text ? { ...turn, id: randomId() } : turn);
  }

  #leave() {
    tab.set("asked", this.#lastAsked);
    this.#stop("left");
  }

  /** Take up what this tab was doing on the page before. */
  #arrive() {
    const { id, resumes } = tab.get("asked", NOTHING_ASKED);
    const turn = this.#thread.turns.find((turn) => turn.id === id && !turn.text);
    tab.set("asked", NOTHING_ASKED); // A tab that is opened from this one starts with a copy.
    this.composer.restoreDraft();
    this.#show();
    if (!BROKEN_OFF.includes(turn?.error.code)) return;
    if (Date.now() - turn.endedAt < RESUME_WITHIN_MS && resumes < MAX_RESUMES) this.#run(turn, resumes + 1);
  }

  #show() {
    const running = this.#running?.turn;
    const turns = this.#thread.turns.filter(({ id }) => id !== running?.id);
    this.transcript.show(turns, running, this.#setAside);
    const isLimitShown = !running && turns.length > 0 && minutesToWait(turns.at(-1)) > 0;
    this.composer.show({
      running: Boolean(running),
      continuing: turns.some(({ text }) => text),
      remaining: isLimitShown ? null : questionsLeft(this.#thread.quota),
    });
  }
}
