// Code blocks, coloured by what most languages have in common.

import { copyButton } from "./copy.js";
import { h } from "./dom.js";
import { say } from "./strings.js";

const KEYWORDS = `and as async await break case catch class const continue def elif else except export false
  False finally fn for from func function if import in let new None not null or raise return struct throw
  true True try var while with yield`.split(/\s+/);
const KINDS = {
  comment: /(?<!\S)(?:#|\/\/) .*/,
  string: /"(?:[^"\\\n]|\\.)*"|(?<!\w)'(?:[^'\\\n]|\\.)*'/,
  number: /(?<![\w.-])\d+(?:\.\d+)?(?![\w.])/,
  keyword: new RegExp(`(?<![\\w./-])(?:${KEYWORDS.join("|")})(?![\\w/-])`),
};
const TOKEN = new RegExp(
  Object.entries(KINDS)
    .map(([kind, { source }]) => `(?<${kind}>${source})`)
    .join("|"),
  "g",
);
const PROSE = ["", "text", "txt", "plain", "plaintext", "console", "markdown", "md", "html"];

function coloured(text) {
  const parts = [];
  let end = 0;
  for (const match of text.matchAll(TOKEN)) {
    const kind = Object.keys(KINDS).find((name) => match.groups[name]);
    parts.push(text.slice(end, match.index), h(`span.${kind}`, {}, match[0]));
    end = match.index + match[0].length;
  }
  return [...parts, text.slice(end)];
}

export function codeBlock(text, language) {
  const code = h("code", {}, PROSE.includes(language.toLowerCase()) ? text : coloured(text));
  return h(
    "div.code",
    {},
    h("div.code-bar", {}, h("span", {}, language), copyButton(say.copyCode, text)),
    h("pre", { tabindex: "0" }, code),
  );
}
