// Thumbs, and an optional note.

import { postFeedback } from "./client.js";
import { announce, h, iconButton } from "./dom.js";
import { say } from "./strings.js";

const MAX_NOTE = 2000;

/** The two buttons, and the area below them where the note is written. */
export function feedbackView(turn, onChange) {
  const area = h("div.feedback");
  const note = h("textarea", { rows: "2", maxlength: MAX_NOTE }, turn.note);
  const form = h("form.note", { onsubmit: submitNote }, note, h("button.action", {}, say.sendNote));
  const thumbs = ["up", "down"].map((rating) =>
    Object.assign(
      iconButton("thumb", say[rating], () => rate(rating)),
      { value: rating },
    ),
  );
  let queue = Promise.resolve();

  function showRating() {
    for (const thumb of thumbs) thumb.setAttribute("aria-pressed", thumb.value === turn.rating);
  }

  function report(message, ...rest) {
    area.replaceChildren(h("p", {}, message), ...rest);
    area.scrollIntoView({ block: "nearest" });
    announce(message);
  }

  /** One request at a time, so that the server ends with the visitor's last choice. */
  function deliver(change, then) {
    queue = queue.then(async () => {
      const { traceId, rating, note } = { ...turn, ...change };
      try {
        await postFeedback(traceId, rating, note);
      } catch (error) {
        console.warn("Ask AI could not send feedback:", error);
        return report(say.feedbackFailed, ...area.querySelectorAll("form"));
      }
      Object.assign(turn, change);
      showRating();
      onChange();
      then();
    });
  }

  function rate(rating) {
    deliver({ rating }, () => {
      note.placeholder = note.ariaLabel = say.note[rating];
      report(say.thanks, form);
    });
  }

  function submitNote(event) {
    event.preventDefault();
    deliver({ note: note.value.trim() }, () => {
      thumbs.find(({ value }) => value === turn.rating).focus();
      report(say.thanks);
    });
  }

  showRating();
  return { thumbs, area };
}
