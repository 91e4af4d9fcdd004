// Where the visitor types.

import { announce, h, icon } from "./dom.js";
import { say } from "./strings.js";

const MAX_QUESTION = 4000;

/** Safari ends the composition before the key that ended it arrives, and marks that key only with code 229. */
export const belongsToInputMethod = (event) => event.isComposing || event.keyCode === 229;

export class Composer {
  #input = h("textarea", {
    rows: "1",
    dir: "auto",
    enterkeyhint: "send",
    "aria-label": say.question,
    oninput: () => this.#refresh(),
    onkeydown: (event) => this.#sendOnEnter(event),
  });
  #button = h("button.send", { type: "button", onclick: (event) => this.#press(event) });
  #hint = h("span");
  #quota = h("span.quota");
  #running = false;
  #handlers;

  element = h(
    "div.composer",
    {},
    h("div.field", {}, this.#input, this.#button),
    h("p.small-print", {}, this.#hint, this.#quota),
  );

  constructor(handlers) {
    this.#handlers = handlers;
  }

  show({ running, continuing, remaining }) {
    this.#running = running;
    this.#input.placeholder = continuing ? say.followUp : say.ask;
    this.#quota.textContent = remaining === null ? "" : say.remaining(remaining);
    this.#button.title = this.#button.ariaLabel = running ? say.stop : say.send;
    this.#button.replaceChildren(icon(running ? "stop" : "send"));
    this.#refresh();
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

  #refresh() {
    this.#button.disabled = !this.#running && (!this.#question || this.#tooLong);
    this.#hint.textContent = this.#tooLong ? say.tooLong(MAX_QUESTION) : say.caution;
    this.#input.ariaInvalid = this.#tooLong;
    this.#input.style.height = "";
    if (this.#input.value) this.#input.style.height = `${this.#input.scrollHeight}px`;
  }

  #sendOnEnter(event) {
    if (event.key !== "Enter" || event.shiftKey || belongsToInputMethod(event)) return;
    event.preventDefault();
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
    this.#handlers.onAsk(question);
  }
}
