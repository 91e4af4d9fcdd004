import pytest
from django.urls import reverse

from chat.models import ChatLog
from tests.observability.console.pages import Page
from tests.support.chat import SITE


@pytest.fixture
def ask(site, admin_client):
    return lambda q, **more: Page(admin_client, reverse("admin:chat_playground_changelist"), q=q, **more)


def test_it_shows_staff_the_scores_the_quotes_a_list_and_a_decline(site, ask, client):
    site.write("html", "Scripts <b>", "A <script>alert(1)</script> element runs code.")
    page = ask("script element", explain="html")

    assert "<script>alert(1)" in page.text("#answer")
    assert not page.all("main script")
    assert "Keyword" in page.all(".ranking th")
    assert ask("volcano").text("#answer .badge") == "declined"
    assert "list of pages, on “ETF”" in ask("What ETF articles do you have?").text("#understood")
    assert not ChatLog.objects.exists()
    assert client.get(reverse("admin:chat_playground_changelist")).status_code == 302


@pytest.mark.parametrize("question", ["hello", "What is sourdugh?", "Docker vs sourdough", "正2 是什麼？"])
def test_it_answers_as_a_visitor_is_answered(ask, visitor, admin_client, question):
    received = Page(admin_client, visitor.ask(question).log).text("#answer .answer")

    assert ask(question).text("#answer .answer") == received


def test_it_calls_the_model(ask, with_model):
    with_model.script(writer=["It trades like a share. [1]"])

    assert ask("What is an ETF?").text("#answer .answer") == "It trades like a share. [1]"


@pytest.mark.parametrize(
    "context", [{"earlier": "hi\nHow is sourdough baked?"}, {"page": f"{SITE}/sourdough/"}]
)
def test_it_takes_earlier_questions_and_the_current_page(ask, context):
    page = ask("How hot should it be?", **context)

    assert "230 degrees" in page.text("#answer")
    assert "Lean 2, towards" in " ".join(page.all("#evidence .rows > *"))


def test_it_says_which_field_is_wrong(ask):
    assert "No indexed page" in ask("Why?", page="nowhere").text(".problem")
    assert "at most 5" in ask("Why?", earlier="a\n" * 6).text(".problem")


def test_it_explains_one_page(site, ask):
    site.store(*(site.document(f"d{n}", f"Docker {n}", f"Install Docker, take {n}.") for n in range(30)))

    used = ask("How is sourdough baked?", explain="Baking sourdough").text("#standing")
    assert "evidence [1], and is cited" in used
    assert "at rank 1" in used
    missed = ask("How do I install Docker?", explain="sourdough")
    assert missed.text("#standing .cause") == "retrieval"
    assert "Baking sourdough keyword 0.00" in missed.all("#standing .passage summary")[0]
    assert "No indexed page is called nowhere" in ask("What is an ETF?", explain="nowhere").text("#standing")
