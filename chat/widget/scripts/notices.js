// Lines that say why a turn has no answer, or a lesser one.

import { h } from "./dom.js";
import { minutesToWait } from "./quota.js";
import { say } from "./strings.js";

const NO_FAULT = ["stopped", "left"];

export function notice(message, onRetry, selector = "div.notice") {
  const retry = onRetry && h("button.action", { type: "button", onclick: onRetry }, say.retry);
  return h(selector, {}, h("p", {}, message), retry);
}

export function errorView(turn, onRetry) {
  const { code, detail, retryAt } = turn.error;
  const minutes = minutesToWait(turn);
  if (retryAt && !minutes) return notice(say.limitOver, onRetry);
  const message = [
    say.errors[code] ?? say.errors.unknown,
    detail && ` ${detail}`,
    minutes && h("span.wait", {}, say.retryIn(Math.floor(minutes / 60), minutes % 60)),
  ];
  return notice(message, !minutes && onRetry, NO_FAULT.includes(code) ? "div.notice" : "div.notice.failure");
}

/** For quotes or a decline that stand in for a model's answer. */
export function shortfallView({ outcome, modelUnavailable }, onRetry) {
  const { unavailable, unchecked, unsearched } = say.shortfalls;
  if (outcome === "degraded") return notice(modelUnavailable ? unavailable : unchecked, onRetry);
  return modelUnavailable && notice(unsearched, onRetry);
}
