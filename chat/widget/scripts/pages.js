// The lists of pages under an answer: its sources, and related reading.

import { h, icon, link } from "./dom.js";
import { say } from "./strings.js";

const withoutAnchor = (url) => url.split("#")[0];

function pageList(name, heading, links) {
  const items = links.filter(Boolean).map((anchor) => h("li", {}, anchor));
  return items.length > 0 && h(`section.${name}`, {}, h("h4.label", {}, heading), h("ul", {}, items));
}

/** Built from the citations, since a cached answer comes with no list. Each opens the first place cited. */
function citedPages(answer) {
  const pages = [];
  for (const { textContent, title, href } of answer.querySelectorAll("a.citation")) {
    pages[textContent] ??= { number: textContent, title, url: href };
  }
  return Object.values(pages);
}

export function sourcesView(sources, answer) {
  const cited = citedPages(answer);
  const linked = new Set([...answer.querySelectorAll("a")].map((anchor) => withoutAnchor(anchor.href)));
  // A catalogue already links to each of its pages by name.
  const others = sources.filter(
    ({ url }) => URL.canParse(url) && !linked.has(withoutAnchor(new URL(url).href)),
  );
  const card = ({ number, title, url }) =>
    link(
      url,
      {},
      number ? h("span.citation", {}, number) : icon("page"),
      h("span.page-title", {}, title || sources[number - 1]?.title || url),
      icon("chevron"),
    );
  return pageList("sources", say.sources, [...cited, ...others].map(card));
}

export function relatedView({ related, outcome }) {
  const row = ({ title, url, description }) =>
    link(url, { title: description }, icon("page"), h("span.page-title", {}, title));
  return pageList("related", outcome === "declined" ? say.closest : say.related, related.map(row));
}
