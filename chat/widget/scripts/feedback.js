// Thumbs, and an optional note.

import { postFeedback } from "./client.js";
import { announce, h, iconButton } from "./dom.js";
import { onEnter } from "./keys.js";
import { say } from "./strings.js";

const MAX_NOTE = 2000;

/** The two buttons, and the area below them where the note is written. */
export function feedbackView(turn, onChange) {
  const area = h("div.feedback");
  const note = h("textarea", {
    rows: "2",
    dir: "auto",
    enterkeyhint: "send",
    maxlength: MAX_NOTE,
    onkey: onEnter(() => form.requestSubmit()),
  });
  const form = h("form.note", { onsubmit: submitNote }, note, h("button.action", {}, say.sendNote));
  const thumbs = ["up", "down"].map((rating) =>
    Object.assign(
      // The second half of a double click would take the rating back.
      iconButton("thumb", say[rating], ({ detail: clicks }) => clicks > 1 || press(rating)),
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
  function deliver(opinion, then) {
    queue = queue.then(async () => {
      try {
        await postFeedback(turn.traceId, opinion.rating, opinion.note);
      } catch (error) {
        console.warn("Ask AI could not send feedback:", error);
        return report(say.feedbackFailed, ...area.querySelectorAll("form"));
      }
      Object.assign(turn, opinion);
      showRating();
      onChange();
      then();
    });
  }

  /** A note explains one rating, so it goes when that is changed or taken back. */
  function press(pressed) {
    const rating = pressed === turn.rating ? "" : pressed;
    deliver({ rating, note: "" }, () => {
      note.value = "";
      if (!rating) return report(say.ratingRemoved);
      note.placeholder = note.ariaLabel = say.note[rating];
      report(say.ratingSent, form);
    });
  }

  function submitNote(event) {
    event.preventDefault();
    const [{ rating }, text] = [turn, note.value.trim()];
    if (!text) return note.focus();
    deliver({ rating, note: text }, () => {
      thumbs.find(({ value }) => value === rating).focus();
      report(say.noteSent);
    });
  }

  showRating();
  return { thumbs, area };
}
