// The scrolling list of turns, or the welcome that stands in for it.

import { announce, h, icon } from "./dom.js";
import { options } from "./options.js";
import { currentActivity } from "./progress.js";
import { say } from "./strings.js";
import { runningTurnView, turnView } from "./turn.js";

function welcomeView(onAsk) {
  const suggestion = (text) =>
    h("button", { type: "button", onclick: () => onAsk(text) }, text, icon("chevron"));
  return h(
    "div.welcome",
    {},
    h("span.emblem", {}, icon("sparkle")),
    h("h3", {}, WELCOME || say.welcome),
    h("p", {}, say.about),
    h("div.suggestions", {}, options.suggestions.map(suggestion)),
  );
}

export class Transcript {
  // The announcer speaks for it: as a live region it would read a turn again at every step.
  element = h("div.transcript", {
    role: "log",
    "aria-live": "off",
    "aria-label": say.conversation,
    tabindex: "0",
  });
  #views = new WeakMap();
  #handlers;

  constructor(handlers) {
    this.#handlers = handlers;
  }

  /** Turns that are already on show stay as they are, with their focus, selection and half-written notes. */
  show(turns, running) {
    const views = turns.map((turn) => this.#view(turn));
    if (running) views.push(runningTurnView(running));
    if (!views.length) views.push(welcomeView(this.#handlers.onAsk));
    for (const child of [...this.element.children]) if (!views.includes(child)) child.remove();
    this.element.append(...views.filter((view) => !view.parentNode));
    if (running) announce(currentActivity(running.steps));
  }

  /** Put the latest question at the top, so that a long answer is read from its start. */
  scrollToLatest() {
    this.element.scrollTop = this.element.lastElementChild.offsetTop;
  }

  announceLatest() {
    const parts = this.element.lastElementChild.querySelectorAll(".answer, .notice p");
    announce([...parts].map((part) => part.textContent).join(" "));
  }

  #view(turn) {
    const { onChange, onRetry } = this.#handlers;
    if (!this.#views.has(turn))
      this.#views.set(turn, turnView(turn, { onChange, onRetry: () => onRetry(turn) }));
    return this.#views.get(turn);
  }
}
