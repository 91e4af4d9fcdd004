// The page that the visitor is on, told as sparingly as will still identify it.

import { options } from "./options.js";

const MAX_LENGTH = 2000; // No indexed URL is longer.

/** A query can hold a search, a token or an email address, so only the parameters that name a page are kept. */
function identifyingQuery() {
  const canonical = document.querySelector("link[rel=canonical]")?.href ?? "";
  const declared = URL.canParse(canonical) ? new URL(canonical).searchParams.keys() : [];
  const names = [...options.pageQuery, ...declared];
  const parameters = location.search.slice(1).split("&");
  const kept = parameters.filter((parameter) => names.some((name) => new URLSearchParams(parameter).has(name)));
  return kept.length ? `?${kept.join("&")}` : "";
}

/** Read for each question, since a single-page router changes it without loading the widget again. */
export function currentAddress() {
  const page = location.origin + location.pathname;
  const address = page + identifyingQuery();
  // Under a router that works in the fragment, the rest of the address would name the wrong page.
  const isUnknown = /^#!?\/[^?]/.test(location.hash) || address.length > MAX_LENGTH;
  return isUnknown || page === options.server.href ? undefined : address;
}
