// The pipeline's stages: live while a turn runs, folded away afterwards.

import { h, icon } from "./dom.js";
import { say } from "./strings.js";

const NEXT = { Planner: "Research", Research: "Writer", Writer: "Validation", Validation: "Critic" };

function stepLabel({ agent, chunks_found: passages, sources_found: pages }) {
  return passages && pages ? say.found(passages, pages) : (say.finished[agent] ?? agent);
}

const stepRows = (steps) => steps.map((step) => h("li", {}, icon("check"), stepLabel(step)));

/** Steps are reported as they finish, so the one under way is the one that follows. */
export function currentActivity(steps) {
  return say.working[steps.length ? (NEXT[steps.at(-1).agent] ?? "Fallback") : "Planner"];
}

export function liveProgress(steps) {
  return h("ul.steps", {}, stepRows(steps), h("li.current", {}, h("span.spinner"), currentActivity(steps)));
}

export function finishedProgress({ steps, cached }) {
  if (cached) return h("p.trail", {}, icon("check"), say.cached);
  if (!steps.length) return null;
  const headline = steps.findLast(({ agent }) => agent === "Research") ?? steps.at(-1);
  return h(
    "details",
    {},
    h("summary.trail", {}, stepLabel(headline), icon("chevron")),
    h("ul.steps", {}, stepRows(steps)),
  );
}
