"use strict";

// Conveniences only: every page works without this file.

document.addEventListener("keydown", (event) => {
  const box = document.querySelector("#find input");
  if (box && event.key === "/" && !event.target.closest("input, textarea, select")) {
    event.preventDefault();
    box.focus();
  }
});

// On a phone the menu is one line that scrolls.
const section = document.querySelector("#sections [aria-current]");
section?.parentNode.scrollTo({ left: section.offsetLeft - innerWidth / 3 });

// There, too, a list with many columns becomes cards, in which each cell names its column.
const headings = [...document.querySelectorAll("#result_list thead th")];
if (headings.length > 3 && !document.body.matches(".model-chatlog, .model-thread")) {
  document.getElementById("result_list").classList.add("cards");
  for (const cell of document.querySelectorAll("#result_list tbody td:not(.action-checkbox)")) {
    cell.dataset.column = headings[cell.cellIndex].querySelector(".text").textContent.trim();
  }
}

for (const panel of document.querySelectorAll(".record .panel[id]")) {
  const link = Object.assign(document.createElement("a"), {
    href: `#${panel.id}`,
    textContent: panel.querySelector("h2").textContent,
  });
  document.getElementById("contents")?.append(link);
}

async function refreshWhilePending(wait = 1000) {
  if (!document.querySelector("[data-refreshes] :is(.pending, .busy)")) return;
  await new Promise((resume) => setTimeout(resume, wait));
  try {
    const response = await fetch(location.href);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    for (const shown of document.querySelectorAll("[data-refreshes]:has(.pending, .busy)")) {
      const fresh = page.getElementById(shown.id);
      if (fresh && fresh.innerHTML !== shown.innerHTML) shown.replaceWith(fresh);
    }
  } finally {
    refreshWhilePending(Math.min(wait * 1.2, 15000));
  }
}
refreshWhilePending();
