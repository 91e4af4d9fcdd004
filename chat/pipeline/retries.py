"""What to do after two rejected drafts, when asking the Writer again would only make the visitor wait."""

from collections.abc import Sequence

from chat.corpus.queries import Hit
from chat.pipeline import attribution, critic, echoes, validation
from chat.pipeline.run import Draft


def cited_by_rule(rejected: Sequence[Draft], evidence: Sequence[Hit]) -> str | None:
    """A draft that lacked only its citations, once telling the Writer so has not brought a valid one."""
    if len(rejected) < 2 or rejected[-1].rejected_by != "Validation":
        return None
    uncited = (draft.text for draft in rejected if draft.problems == (validation.NO_CITATION,))
    return next(filter(None, (attribution.cited(text, evidence) for text in uncited)), None)


def cannot_help(rejected: Sequence[Draft]) -> bool:
    """Whether the last two drafts show a model that is not up to its task.

    A draft that the Critic has scored too low is worth a third try even unchanged, since scores vary.
    """
    if len(rejected) < 2:
        return False
    both = before, last = rejected[-2:]
    if before.rejected_by == last.rejected_by == "Critic":
        return all(critic.is_blank(draft.critique) for draft in both)
    return before.text == last.text or all(echoes.PROBLEM in draft.problems for draft in both)
