import pytest

from tests.support.model_server import GOOD_CRITIQUE


@pytest.fixture
def retried(site, visitor, with_model):
    """A turn whose first two drafts were rejected, one by each gate."""
    doubted = GOOD_CRITIQUE | {"ungrounded_claims": ["ETFs never lose money"]}
    with_model.script(
        writer=["A stray citation. [9]", "ETFs never lose money. [1]", "An ETF trades like a share. [1]"],
        critic=[doubted, GOOD_CRITIQUE],
    )
    return visitor.ask("What is an ETF?", "chat-1").log
