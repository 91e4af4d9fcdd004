// One question, and what became of it.

import { answerView } from "./answer.js";
import { copyButton } from "./copy.js";
import { h } from "./dom.js";
import { feedbackView } from "./feedback.js";
import { relatedView, sourcesView } from "./pages.js";
import { finishedProgress, liveProgress } from "./progress.js";
import { say } from "./strings.js";

function timeUntil(moment) {
  const minutes = Math.ceil((moment - Date.now()) / 60_000);
  const format = new Intl.RelativeTimeFormat(say.lang);
  return minutes < 90 ? format.format(minutes, "minute") : format.format(Math.round(minutes / 60), "hour");
}

function errorView({ code, detail, retryAt }, onRetry) {
  const waiting = retryAt > Date.now();
  const message = [
    say.errors[code] ?? say.errors.unknown,
    detail,
    waiting && say.retryWhen(timeUntil(retryAt)),
  ];
  return h(
    code === "stopped" ? "div.notice" : "div.notice.failure",
    {},
    h("p", {}, message.filter(Boolean).join(" ")),
    onRetry && !waiting && h("button.action", { type: "button", onclick: onRetry }, say.retry),
  );
}

function referenceView(traceId) {
  return h(
    "span.reference",
    {},
    say.reference,
    h("code", {}, traceId),
    copyButton(say.copyReference, traceId),
  );
}

function actionsView(turn, onChange) {
  const feedback = turn.text && turn.traceId ? feedbackView(turn, onChange) : {};
  const copy = turn.text && copyButton(say.copyAnswer, turn.text);
  const reference = turn.traceId && referenceView(turn.traceId);
  return [(copy || reference) && h("div.actions", {}, copy, feedback.thumbs, reference), feedback.area];
}

const exchange = (turn, ...parts) =>
  h("article.turn", {}, h("h3.question", { dir: "auto" }, turn.question), ...parts);

export const runningTurnView = (turn) => exchange(turn, liveProgress(turn.steps));

export function turnView(turn, { onChange, onRetry }) {
  const answer = turn.text && answerView(turn);
  // A greeting has no search to show, and nothing to rate.
  if (turn.outcome === "small_talk") return exchange(turn, answer);
  return exchange(
    turn,
    answer && [finishedProgress(turn), answer, sourcesView(turn.sources, answer), relatedView(turn)],
    turn.error.code && errorView(turn.error, !answer && onRetry),
    actionsView(turn, onChange),
  );
}
