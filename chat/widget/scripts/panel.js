// The frame around a conversation: in the page's flow, or floating behind a launcher.

import { belongsToInputMethod } from "./composer.js";
import { announcer, h, icon, iconButton } from "./dom.js";
import { options } from "./options.js";
import { rememberOpen, wasOpen } from "./storage.js";
import { say } from "./strings.js";

const PHONE = matchMedia("(max-width: 600px)");
const NAME = options.title || say.title;

function contents(conversation, ...tools) {
  const startOver = h("button.tool.labelled", { type: "button" }, icon("plus"), say.newThread);
  startOver.onclick = () => conversation.startOver();
  return [
    h("div.bar", {}, icon("sparkle"), h("h2", {}, NAME), startOver, tools),
    conversation.transcript.element,
    conversation.composer.element,
    announcer,
  ];
}

export function inlinePanel(root, conversation) {
  root.append(h("section.panel", { "aria-label": NAME }, contents(conversation)));
  conversation.transcript.scrollToLatest();
  return { open: () => conversation.composer.focus(), close() {} };
}

/** A phone's keyboard covers the page without resizing it. */
function stayAboveKeyboard(dialog) {
  const fit = () => {
    dialog.style.setProperty("--visible-top", `${visualViewport.offsetTop}px`);
    dialog.style.setProperty("--visible-height", `${visualViewport.height}px`);
  };
  for (const type of ["resize", "scroll"]) visualViewport.addEventListener(type, fit);
}

export function floatingPanel(root, conversation) {
  const dialog = h(
    "dialog.panel",
    { "aria-label": NAME },
    contents(conversation, iconButton("close", say.close, close)),
  );
  const launcher = h(
    "button.launcher",
    { type: "button", "aria-haspopup": "dialog", onclick: open },
    icon("sparkle"),
    NAME,
  );

  function open() {
    // On a wide screen the page stays usable beside it.
    if (!dialog.open) dialog[PHONE.matches ? "showModal" : "show"]();
    rememberOpen(true);
    conversation.transcript.scrollToLatest();
    conversation.composer.focus();
  }

  function close() {
    dialog.close();
    // The browser gives the focus back to whatever opened the panel, unless that was on an earlier page.
    if (document.activeElement === document.body || dialog.matches(":focus-within")) launcher.focus();
  }

  dialog.addEventListener("close", () => rememberOpen(false));
  dialog.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !belongsToInputMethod(event)) close();
  });
  dialog.addEventListener("click", ({ target }) => {
    // On a phone the panel would hide the heading that a citation leads to.
    if (PHONE.matches && target.closest("a:not([target])")) close();
  });
  stayAboveKeyboard(dialog);
  root.append(dialog, options.launcher ? launcher : "");
  if (wasOpen() && !PHONE.matches) {
    dialog.open = true; // Unlike `show()`, this leaves the focus with the page.
    conversation.transcript.scrollToLatest();
  }
  return { open, close };
}
