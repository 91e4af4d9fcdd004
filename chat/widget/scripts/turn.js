// One question, and what became of it.

import { answerView } from "./answer.js";
import { copyButton } from "./copy.js";
import { h } from "./dom.js";
import { feedbackView } from "./feedback.js";
import { errorView, notice, shortfallView } from "./notices.js";
import { relatedView, sourcesView } from "./pages.js";
import { finishedProgress, liveProgress } from "./progress.js";
import { say } from "./strings.js";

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

export function turnView(turn, { remark, onChange, onRetry }) {
  const answer = turn.text && answerView(turn);
  const aside = remark && notice(remark);
  // A greeting has no search to show, and nothing to rate.
  if (turn.outcome === "small_talk") return exchange(turn, answer, aside);
  return exchange(
    turn,
    answer && [finishedProgress(turn), shortfallView(turn, onRetry), answer],
    answer && [sourcesView(turn.sources, answer), relatedView(turn)],
    turn.error.code && errorView(turn, !answer && onRetry),
    actionsView(turn, onChange),
    aside,
  );
}
