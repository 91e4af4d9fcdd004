// The scrolling list of turns, or the welcome that stands in for it.

import { announce, h, icon } from "./dom.js";
import { options } from "./options.js";
import { currentActivity } from "./progress.js";
import { minutesToWait } from "./quota.js";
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
  #welcome = welcomeView((text) => this.#handlers.onAsk(text));
  #arrival;
  #handlers;

  constructor(handlers) {
    this.#handlers = handlers;
  }

  /** Turns that are already on show stay as they are, with their focus, selection and half-written notes. */
  show(turns, running, setAside) {
    const views = turns.map((turn) => this.#view(turn, minutesToWait(turn), () => this.#ended(turn)));
    if (setAside) views.push(this.#view(setAside, 0, () => this.#ended(setAside, say.setAside)));
    if (running) views.push(this.#view(running, running.steps.length, () => this.#underWay(running)));
    if (!views.length) views.push(this.#welcome);
    if (views.length === this.element.children.length && views.every((view) => view.parentNode)) return;
    const { scrollTop } = this.element;
    for (const child of [...this.element.children]) if (!views.includes(child)) child.remove();
    views.forEach((view, place) => {
      if (this.element.children[place] !== view) this.element.insertBefore(view, this.element.children[place]);
    });
    const latest = running ?? setAside ?? turns.at(-1);
    const arrival = latest && `${latest.id} ${latest.endedAt}`;
    if (arrival === this.#arrival) this.element.scrollTop = scrollTop;
    else this.scrollToLatest();
    this.#arrival = arrival;
  }

  /** Put the latest question at the top, so that a long answer is read from its start. */
  scrollToLatest() {
    this.element.scrollTop = this.element.lastElementChild.offsetTop;
  }

  announceLatest() {
    const parts = this.element.lastElementChild.querySelectorAll(".answer, .notice p");
    announce([...parts].map((part) => part.textContent).join(" "));
  }

  /** A turn is drawn again only when its `stage` has changed. */
  #view(turn, stage, draw) {
    if (this.#views.get(turn)?.stage !== stage) this.#views.set(turn, { stage, view: draw() });
    return this.#views.get(turn).view;
  }

  #ended(turn, remark) {
    const { onChange, onRetry } = this.#handlers;
    return turnView(turn, { remark, onChange: () => onChange(turn), onRetry: () => onRetry(turn) });
  }

  #underWay(turn) {
    announce(currentActivity(turn.steps));
    return runningTurnView(turn);
  }
}
