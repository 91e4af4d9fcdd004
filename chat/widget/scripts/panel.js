// The frame around a conversation: in the page's flow, or floating behind a launcher.

import { addPanelEntry, isAtPanelEntry, leavePanelEntry, onHistoryMove } from "./back.js";
import { announcer, h, icon, iconButton } from "./dom.js";
import { options } from "./options.js";
import { giveRoomBack, makeRoom } from "./room.js";
import { tab } from "./storage.js";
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
    { "aria-label": NAME, tabindex: "-1" },
    contents(conversation, iconButton("close", say.close, close)),
  );
  const launcher = h(
    "button.launcher",
    { type: "button", "aria-haspopup": "dialog", onclick: open },
    icon("sparkle"),
    NAME,
  );

  function show() {
    // On a wide screen the page stays usable beside it.
    if (!dialog.open) dialog[PHONE.matches ? "showModal" : "show"]();
    dialog.focus(); // The browser would choose New thread.
    tab.set("open", true);
    conversation.transcript.scrollToLatest();
  }

  function open() {
    show();
    if (PHONE.matches) addPanelEntry();
    conversation.composer.focus();
  }

  function hide() {
    dialog.close();
    tab.set("open", false);
    tab.set("beside", false);
    giveRoomBack();
    // The browser gives the focus back to whatever opened the panel, unless that was on an earlier page.
    if (document.activeElement === document.body || dialog.matches(":focus-within")) launcher.focus();
  }

  function close() {
    if (!dialog.open) return;
    hide();
    leavePanelEntry();
  }

  /** A phone's entry in the history stays, so that Back returns from the cited text to the answer. */
  function standBeside(fragment) {
    if (!PHONE.matches && makeRoom(dialog, fragment)) tab.set("beside", true);
    else hide();
  }

  function followHistory() {
    if (isAtPanelEntry()) show();
    else if (dialog.open && (PHONE.matches || dialog.matches(":modal"))) hide();
  }

  dialog.addEventListener("cancel", close); // Android's Back button, which then leaves the history alone.
  dialog.addEventListener("key", ({ detail: { key } }) => key === "Escape" && close());
  dialog.addEventListener("click", ({ target, ctrlKey, metaKey, shiftKey }) => {
    const link = target.closest("a:not([target])");
    if (link && !(ctrlKey || metaKey || shiftKey)) standBeside(link.hash);
  });
  onHistoryMove(followHistory);
  stayAboveKeyboard(dialog);
  root.append(dialog, options.launcher ? launcher : "");
  if (tab.get("open", false) && !PHONE.matches) {
    dialog.open = true; // Unlike `show()`, this leaves the focus with the page.
    conversation.transcript.scrollToLatest();
    if (tab.get("beside", false)) standBeside(location.hash);
  }
  followHistory();
  return { open, close };
}
