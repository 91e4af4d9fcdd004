// An answer's HTML, rebuilt from an allow-list: saved history lives in the host's storage and is not trusted.
//
// The server writes a small, regular subset of HTML. Reading it here, not with DOMParser, means that the
// widget also works where the host enforces Trusted Types.

import { codeBlock } from "./code.js";
import { h, link } from "./dom.js";
import { say } from "./strings.js";

const PLAIN = new Set("p br hr em strong s code blockquote ul li thead tbody tr".split(" "));
const VOID = new Set(["br", "hr", "img"]);
const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"' };
const PIECE = /<(?<closing>\/?)(?<tag>[a-z][a-z0-9]*)(?<attributes>\s[^<>]*)?>|[^<]+|</g;
const MAX_DEPTH = 100;

const unescaped = (text) => text.replace(/&(amp|lt|gt|quot);/g, (_, name) => ENTITIES[name]);
const attribute = (node, name) => unescaped(node?.attributes?.match(`\\s${name}="([^"]*)"`)?.[1] ?? "");
const textOf = (node) => node.children?.map(textOf).join("") ?? node;

/** A tree of strings and `{tag, attributes, children}`. */
function parse(html) {
  const open = [{ children: [] }];
  for (const { 0: piece, groups } of html.matchAll(PIECE)) {
    if (groups.closing) {
      if (open.at(-1).tag === groups.tag) open.pop();
      continue;
    }
    const node = groups.tag ? { ...groups, children: [] } : unescaped(piece);
    open.at(-1).children.push(node);
    if (groups.tag && !VOID.has(groups.tag) && open.length < MAX_DEPTH) open.push(node);
  }
  return open[0].children;
}

function linkOrCitation(node, children) {
  const [href, title] = [attribute(node, "href"), attribute(node, "title")];
  const number = textOf(node).match(/^\[(\d+)\]$/)?.[1];
  if (!number) return link(href, { title }, children);
  const label = [say.source(number), title].filter(Boolean).join(": ");
  return link(href, { class: "citation", title, "aria-label": label }, number);
}

/** The element for a node. Whatever is not allowed leaves only its text. */
function rebuild(node) {
  if (typeof node === "string") return node;
  if (node.tag === "pre") {
    const language = attribute(node.children[0], "class").replace("language-", "");
    return codeBlock(textOf(node).trimEnd(), language);
  }
  const children = node.children.flatMap(rebuild);
  if (node.tag === "a") return linkOrCitation(node, children) ?? children;
  if (node.tag === "ol") return h("ol", { start: attribute(node, "start") }, children);
  if (node.tag === "table") return h("div.table", { tabindex: "0" }, h("table", {}, children));
  if (node.tag === "th" || node.tag === "td")
    return h(node.tag, { class: attribute(node, "style").match(/center|right/)?.[0] }, children);
  if (/^h[1-6]$/.test(node.tag)) return h("h4", {}, children);
  return PLAIN.has(node.tag) ? h(node.tag, {}, children) : children;
}

export function answerView({ html, text }) {
  return h("div.answer", {}, html ? parse(html).flatMap(rebuild) : h("p.verbatim", {}, text));
}
