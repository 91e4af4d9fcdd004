// Putting the widget on the page, out of reach of the page's styles and shortcuts.

import { Conversation } from "./conversation.js";
import { h } from "./dom.js";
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
  // The page cannot see that the focus is in a text box, and would take "/" or "s" for its own shortcuts.
  for (const type of ["keydown", "keypress", "keyup"])
    root.addEventListener(type, (event) => event.stopPropagation());
  return host;
}

/** The top layer is clear of the page's transforms, clipping and z-indexes. */
function float(host, root) {
  const attach = () => {
    if (host.isConnected) return;
    document.body.append(host);
    root.showPopover();
  };
  root.popover = "manual";
  attach();
  // Client-side routers replace the whole body.
  new MutationObserver(attach).observe(document.documentElement, { childList: true });
}

function mount() {
  if (document.querySelector("ask-ai")) return;
  const root = h("div.root", { lang: say.lang });
  const host = shadowHost(root);
  followTheme(root);
  if (options.inline) options.script.after(host);
  else float(host, root);
  const conversation = new Conversation();
  const { open, close } = (options.inline ? inlinePanel : floatingPanel)(root, conversation);
  const ask = (question) => {
    open();
    return conversation.ask(question);
  };
  window.AskAI = { open, close, ask };
  document.addEventListener("click", ({ target }) => target.closest?.("[data-askai-open]") && open());
}

if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", mount);
else mount();
