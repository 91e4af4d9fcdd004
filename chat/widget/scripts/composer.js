// Where the visitor types.

import { announce, h, icon } from "./dom.js";
import { onEnter } from "./keys.js";
import { tab } from "./storage.js";
import { say } from "./strings.js";

const MAX_QUESTION = 4000;

export class Composer {
  #input = h("textarea", {
    rows: "1",
    dir: "auto",
    enterkeyhint: "send",
    "aria-label": say.question,
    oninput: () => this.#edited(),
    onkey: onEnter(() => this.#enter()),
  });
  #button = h("button.send", { type: "button", onclick: (event) => this.#press(event) });
  #hint = h("span");
  #quota = h("span.quota");
  #ruler = h("div");
  #running = false;
  #handlers;

  element = h(
    "div.composer",
    {},
    this.#ruler,
    h("div.field", {}, this.#input, this.#button),
    h("p.small-print", {}, this.#hint, this.#quota),
  );

  constructor(handlers) {
    this.#handlers = handlers;
    // The box has no size to measure until its panel opens, and wraps anew when the screen turns.
    new ResizeObserver(() => this.#fit()).observe(this.#ruler);
    this.restoreDraft();
  }

  show({ running, continuing, remaining }) {
    this.#running = running;
    this.#input.placeholder = continuing ? say.followUp : say.ask;
    this.#quota.textContent = remaining === null ? "" : say.remaining(remaining);
    this.#button.title = this.#button.ariaLabel = running ? say.stop : say.send;
    this.#button.replaceChildren(icon(running ? "stop" : "send"));
    this.#refresh();
  }

  restoreDraft() {
    this.#input.value = tab.get("draft", "");
    this.#edited();
  }

  focus() {
    this.#input.focus({ preventScroll: true });
  }

  get #question() {
    return this.#input.value.trim();
  }

  // A `maxlength` would silently cut off the end of pasted text.
  get #tooLong() {
    return [...this.#question].length > MAX_QUESTION;
  }

  #edited() {
    tab.set("draft", this.#input.value);
    this.#refresh();
    this.#fit();
  }

  #refresh() {
    this.#button.disabled = !this.#running && (!this.#question || this.#tooLong);
    this.#hint.textContent = this.#tooLong ? say.tooLong(MAX_QUESTION) : say.caution;
    this.#input.ariaInvalid = this.#tooLong;
  }

  #fit() {
    this.#input.style.height = "";
    if (this.#input.value) this.#input.style.height = `${this.#input.scrollHeight}px`;
  }

  #enter() {
    if (this.#tooLong) announce(this.#hint.textContent);
    else if (this.#question && !this.#running) this.#send();
  }

  #press({ detail: clicks }) {
    if (clicks > 1) return; // The second half of a double click on Send would land on Stop.
    if (this.#running) this.#handlers.onStop();
    else this.#send();
    this.focus();
  }

  #send() {
    const question = this.#question;
    this.#input.value = "";
    this.#edited();
    this.#handlers.onAsk(question);
  }
}
