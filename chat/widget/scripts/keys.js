// Keys pressed in the widget. The page cannot see that the focus is in a text box, and would take "/" or "s"
// for its own shortcuts.

/** Safari ends the composition before the key that ended it arrives, and marks that key only with code 229. */
const belongsToInputMethod = (event) => event.isComposing || event.keyCode === 229;

/**
 * Stops each key at the window, before the page's listeners in either phase. The widget's own listeners miss
 * it too, so they get a `key` event, which stays in the shadow root and has the original as its `detail`.
 */
export function keepKeys(host) {
  const keep = (event) => {
    if (event.target !== host) return;
    event.stopImmediatePropagation();
    if (event.type === "keydown" && !belongsToInputMethod(event))
      event.composedPath()[0].dispatchEvent(new CustomEvent("key", { bubbles: true, detail: event }));
  };
  for (const type of ["keydown", "keypress", "keyup"]) addEventListener(type, keep, true);
  // A listener that reached the window first cannot be stopped, but this is how most tell that one is typing.
  Object.defineProperty(host, "isContentEditable", { value: true });
}

/** A `key` listener for a text box, where Enter sends and Shift+Enter starts a new line. */
export function onEnter(send) {
  return ({ detail: event }) => {
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    send();
  };
}
