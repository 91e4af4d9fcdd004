// Building elements. Nothing in the widget hands a string to the browser's HTML parser.

const ICONS = {
  sparkle:
    "M10 4l1.9 5.6a2 2 0 0 0 1.3 1.3L19 13l-5.8 2.1a2 2 0 0 0-1.3 1.3L10 22l-1.9-5.6a2 2 0 0 0-1.3-1.3L1 13l5.8-2.1a2 2 0 0 0 1.3-1.3zM19 2v5M16.5 4.5h5",
  close: "M6 6l12 12M18 6L6 18",
  plus: "M12 5v14M5 12h14",
  send: "M12 19V5M6 11l6-6 6 6",
  stop: "M8 8h8v8H8z",
  check: "M5 12.5l4.5 4.5L19 7.5",
  chevron: "M9 6l6 6-6 6",
  copy: "M10 8h9a1 1 0 0 1 1 1v10a1 1 0 0 1-1 1h-9a1 1 0 0 1-1-1V9a1 1 0 0 1 1-1zM5 15V6a2 2 0 0 1 2-2h8",
  thumb: "M8 10v10H4V10zM8 10l4-7c2 0 2.8 1.5 2.4 3.2L13.7 9H18a2 2 0 0 1 2 2.4l-1.4 7A2 2 0 0 1 16.6 20H8",
  page: "M7 3h7l5 5v11a2 2 0 0 1-2 2H7a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2zM14 3v5h5M9 13h6M9 17h4",
};

/** `h("p.note", {title}, "text", child)`. Attributes named `on…` are listeners; empty values are left out. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("class", `icon icon-${name}`);
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

export function iconButton(name, label, onclick) {
  return h("button.tool", { type: "button", title: label, "aria-label": label, onclick }, icon(name));
}

/** A link, or null unless the address is absolute http(s). Other sites open in a new tab. */
export function link(address, attributes, ...children) {
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) return null;
  const url = new URL(address);
  const target = url.origin !== location.origin && "_blank";
  return h("a", { ...attributes, href: url.href, target, rel: "noopener" }, ...children);
}

export const announcer = h("div.unseen", { role: "status" });

/** Tell a screen reader. */
export function announce(text) {
  announcer.textContent = text;
}
