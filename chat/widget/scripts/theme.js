// Light or dark: as the script tag says, else as the host page's own switch does, else as the system does.

import { options } from "./options.js";

// MkDocs Material calls its schemes `slate` and `default`.
const SCHEMES = { dark: "dark", slate: "dark", light: "light", default: "light" };

function pageScheme() {
  const words = [document.documentElement, document.body]
    .flatMap((element) => [...element.attributes])
    .filter(({ name }) => /^class$|theme|scheme|mode/.test(name))
    .flatMap(({ value }) => value.split(/\s+/))
    .map((word) => word.replace(/^(theme|colorscheme)-|-(theme|mode)$/, ""));
  return SCHEMES[Object.keys(SCHEMES).find((word) => words.includes(word))];
}

export function followTheme(root) {
  const observer = new MutationObserver(apply);
  function apply() {
    root.style.colorScheme = SCHEMES[options.theme] ?? pageScheme() ?? "light dark";
    observer.observe(document.body, { attributes: true }); // A router may have put in a new one.
  }
  observer.observe(document.documentElement, { attributes: true, childList: true });
  apply();
  if (options.accent && CSS.supports("color", options.accent))
    root.style.setProperty("--accent", options.accent);
}
