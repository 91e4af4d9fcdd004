// Buttons that copy.

import { announce, icon, iconButton } from "./dom.js";
import { say } from "./strings.js";

const CONFIRM_MS = 1500;

async function copyText(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // A site served over plain http has no Clipboard API.
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill, true);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill, true);
  if (!copied) throw new Error("The copy command was refused");
}

export function copyButton(label, text) {
  const button = iconButton("copy", label, async () => {
    try {
      await copyText(text);
    } catch (error) {
      console.warn("Ask AI could not copy:", error);
      return announce(say.notCopied);
    }
    announce(say.copied);
    button.replaceChildren(icon("check"));
    setTimeout(() => button.replaceChildren(icon("copy")), CONFIRM_MS);
  });
  return button;
}
