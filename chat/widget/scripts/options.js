// What the site's owner set on the script tag.

const script = document.currentScript;
const { lang, theme, accent, title, suggestions = "", launcher, inline, pageQuery = "" } = script.dataset;

export const options = {
  script,
  server: new URL(".", script.src),
  lang,
  theme,
  accent,
  title,
  suggestions: suggestions
    .split("|")
    .map((text) => text.trim())
    .filter(Boolean),
  pageQuery: pageQuery.split(/[\s,]+/).filter(Boolean),
  launcher: launcher !== "false",
  inline: inline !== undefined,
};
