// The thread's state, and what changes it: asking, stopping, retrying and starting again.

import { askServer } from "./client.js";
import { Composer } from "./composer.js";
import { blankThread, blankTurn, loadThread, onThreadSavedElsewhere, saveThread } from "./storage.js";
import { Transcript } from "./transcript.js";

// The quota starts again with each UTC day.
const today = () => new Date().toISOString().slice(0, 10);

/** What each event adds to its turn. */
const CHANGES = {
  start: ({ trace_id }) => ({ traceId: trace_id ?? "" }),
  agent_step: (step, turn) => ({ steps: [...turn.steps, step] }),
  token: ({ text, html }) => ({ text, html }),
  related: (related) => ({ related }),
  sources: (sources) => ({ sources }),
  done: ({ trace_id, cached, outcome }) => ({ traceId: trace_id, cached, outcome }),
  error: ({ trace_id, type }) => ({ traceId: trace_id, error: { code: type } }),
};

export class Conversation {
  #thread = loadThread();
  #running = null;

  composer = new Composer({ onAsk: (question) => this.ask(question), onStop: () => this.#stop("stopped") });
  transcript = new Transcript({
    onAsk: (question) => this.ask(question),
    onRetry: (turn) => this.#retry(turn),
    onChange: () => saveThread(this.#thread),
  });

  constructor() {
    onThreadSavedElsewhere((thread) => this.#adopt(thread));
    addEventListener("pagehide", () => this.#stop("cut"));
    this.#show();
  }

  async ask(question) {
    if (this.#running) return;
    const run = (this.#running = { turn: blankTurn(question), controller: new AbortController() });
    this.#show();
    this.transcript.scrollToLatest();
    this.composer.focus();
    try {
      for await (const [name, data] of askServer(question, this.#thread.id, run.controller)) {
        if (this.#running === run) this.#receive(run.turn, name, data);
      }
    } catch (failure) {
      if (this.#running === run) this.#fail(run.turn, failure);
    }
    if (this.#running === run) this.#finish();
  }

  startOver() {
    this.#stop("stopped");
    this.#thread = blankThread(this.#thread.quota);
    saveThread(this.#thread);
    this.#show();
    this.composer.focus();
  }

  #receive(turn, name, data) {
    Object.assign(turn, CHANGES[name]?.(data, turn));
    if (name === "agent_step") this.#show();
    if (name !== "done") return;
    this.#thread.id = data.thread_id;
    this.#thread.quota = { remaining: data.remaining, day: data.remaining === null ? "" : today() };
  }

  #fail(turn, { code = "unknown", detail, retryAt, cause }) {
    turn.error = { code, detail, retryAt };
    if (cause) console.warn("Ask AI:", cause);
  }

  #stop(code) {
    if (!this.#running) return;
    this.#running.turn.error = { code };
    this.#running.controller.abort();
    this.#finish();
  }

  #finish() {
    this.#thread.turns.push(this.#running.turn);
    this.#running = null;
    saveThread(this.#thread);
    this.#show();
    this.transcript.scrollToLatest();
    this.transcript.announceLatest();
  }

  #retry(failed) {
    if (this.#running) return;
    this.#thread.turns = this.#thread.turns.filter((turn) => turn !== failed);
    this.ask(failed.question);
  }

  /** A running turn belongs to the thread that it was asked in, whatever another tab has moved on to. */
  #adopt(thread) {
    if (this.#running && thread.id !== this.#thread.id) return;
    this.#thread = thread;
    this.#show();
    this.transcript.scrollToLatest();
  }

  #show() {
    const { id, turns, quota } = this.#thread;
    const remaining = quota.day === today() ? quota.remaining : null;
    this.transcript.show(turns, this.#running?.turn);
    this.composer.show({ running: Boolean(this.#running), continuing: Boolean(id), remaining });
  }
}
