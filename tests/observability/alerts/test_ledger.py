"""When the owner is told, on a clock that moves ten seconds a look."""

import pytest

from observability.alerts.conditions import Trouble
from observability.alerts.ledger import Ledger

BLOG = Trouble("Blog broke.", "Mend it.", "Blog works.", "/blog", error="a page's words")
DOCS = Trouble("Docs broke.", "Mend it.", "Docs work.")


class Owner:
    def __init__(self):
        self.ledger, self.now, self.tries = Ledger(), 1000, 0
        self.inboxes, self.down = {"mail": []}, set()

    def sees(self, *troubles, seconds=60, judged=True):
        """Returns the titles that came by mail meanwhile."""
        before = len(self.inboxes["mail"])
        for _ in range(seconds // 10):
            self.now += 10
            self.ledger.note({"source": list(troubles)} if judged else {}, self.inboxes, self.now)
            for name in self.inboxes:
                self.ledger.post(name, lambda message, name=name: self._take(name, message), self.now)
        return [message.title.removeprefix("Ask AI: ") for message in self.inboxes["mail"][before:]]

    def _take(self, name, message):
        if name in self.down:
            self.tries += 1
            return False
        self.inboxes[name].append(message)
        return True


@pytest.fixture
def owner():
    return Owner()


def test_each_trouble_is_told_once_when_it_breaks_and_once_when_it_recovers(owner, caplog):
    assert owner.sees(BLOG, seconds=200_000) == ["Blog broke."]
    assert owner.sees(BLOG, DOCS) == ["Docs broke."]
    assert owner.sees(DOCS) == ["Blog works."]
    assert owner.sees(seconds=7200) == ["Docs work."]
    assert len(caplog.records) == 4
    assert owner.ledger == Ledger()


def test_an_error_goes_to_the_log_alone(owner, caplog, settings):
    owner.sees(BLOG)
    assert owner.inboxes["mail"][0].body == f"Mend it.\n{settings.ASKAI_PUBLIC_URL}/blog"
    assert BLOG.error in caplog.text
    assert BLOG.error not in repr(owner.ledger)


def test_troubles_that_come_or_go_together_share_a_message(owner):
    assert owner.sees(BLOG, DOCS) == ["Blog broke."]
    assert owner.sees(DOCS, seconds=20) + owner.sees() == ["Blog works."]
    broke, recovered = owner.inboxes["mail"]
    assert "Docs broke." in broke.body
    assert "Docs work." in recovered.body


def test_a_blip_either_way_is_not_told(owner):
    assert owner.sees(BLOG, seconds=10) + owner.sees() == []
    assert owner.sees(BLOG) + owner.sees(seconds=20) + owner.sees(BLOG) == ["Blog broke."]


def test_a_trouble_that_keeps_coming_back_stops_being_news(owner):
    told = [title for _ in range(300) for title in owner.sees(BLOG) + owner.sees()]
    assert told == ["Blog broke.", "Blog works.", "Blog broke."]
    assert owner.sees(seconds=3600) == ["Blog works."]


def test_what_cannot_be_judged_does_not_recover(owner):
    assert owner.sees(BLOG) + owner.sees(judged=False, seconds=600) + owner.sees(BLOG) == ["Blog broke."]


def test_a_send_that_fails_is_tried_again_in_order_and_only_where_it_failed(owner):
    owner.inboxes["chat"], owner.down = [], {"mail"}
    assert owner.sees(BLOG) + owner.sees(seconds=3600) == []
    assert 5 < owner.tries < 20

    owner.down = set()
    assert owner.sees(seconds=610) == ["Blog broke.", "Blog works."]
    assert owner.inboxes["chat"] == owner.inboxes["mail"]


def test_a_new_destination_hears_of_what_is_already_broken(owner):
    owner.sees(BLOG)
    owner.inboxes["chat"] = []
    assert owner.sees(BLOG) == []
    assert owner.inboxes["chat"] == owner.inboxes["mail"]
