// Putting the widget on the page, out of reach of the page's styles and shortcuts.

import { Conversation } from "./conversation.js";
import { h } from "./dom.js";
import { keepKeys } from "./keys.js";
import { options } from "./options.js";
import { floatingPanel, inlinePanel } from "./panel.js";
import { say } from "./strings.js";
import { followTheme } from "./theme.js";

function shadowHost(root) {
  const host = h("ask-ai", { "data-inline": options.inline });
  const shadow = host.attachShadow({ mode: "open" });
  // Unlike a <style> element, a constructed sheet needs nothing from the host's Content-Security-Policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLES);
  shadow.adoptedStyleSheets = [sheet];
  shadow.append(root);
  return host;
}

/** The top layer is clear of the page's transforms, clipping and z-indexes. */
function float(host, root, conversation) {
  const attach = () => {
    if (host.isConnected) return;
    document.body.append(host);
    root.showPopover();
    conversation.transcript.scrollToLatest();
  };
  root.popover = "manual";
  attach();
  // Client-side routers replace the body, or all that is in it.
  new MutationObserver(attach).observe(document.documentElement, { childList: true, subtree: true });
}

function mount(host, root) {
  if (document.querySelector("ask-ai")) return;
  followTheme(root);
  const conversation = new Conversation();
  if (options.inline) options.script.after(host);
  else float(host, root, conversation);
  const { open, close } = (options.inline ? inlinePanel : floatingPanel)(root, conversation);
  const ask = (question) => {
    open();
    return conversation.ask(question);
  };
  window.AskAI = { open, close, ask };
  document.addEventListener("click", ({ target }) => target.closest?.("[data-askai-open]") && open());
}

function start() {
  const root = h("div.root", { lang: say.lang });
  const host = shadowHost(root);
  keepKeys(host); // At once, since the window's listeners are called in the order that they were added.
  if (document.readyState !== "loading") mount(host, root);
  else document.addEventListener("DOMContentLoaded", () => mount(host, root));
}

start();
