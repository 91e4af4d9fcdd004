import pytest

from chat.corpus.queries import PageRef
from chat.models import Page
from observability.expectations import Expectation
from observability.matching import contains
from observability.pages import PageNames
from shadow.evaluation import scoring


@pytest.mark.parametrize(
    ("text", "wanted", "found"),
    [
        ("It scored 308.", "30", False),
        ("It scored 308.", "308", True),
        ("It is 30.5 kg", "30", False),
        ("It is 0.30 kg", "30", False),
        ("It is 10.25%", "0.2", False),
        ("It costs 30,000", "30", False),
        ("It costs 30,000", "30000", True),
        ("It costs 30000", "30,000", True),
        ("共有 12，300 人是其中之一", "300", True),
        ("Steps 1 2", "12", False),
        ("Steps 12", "1 2", False),
        ("每週重設", "每周", True),
        ("每周重设", "每週", True),
        ("正2是ETF嗎", "正2 是 ETF", True),
        ("Brew at 88 °C.", "88°C", True),
        ("Brew at 88℃.", "88 °C", True),
        ("Brew at 188°C.", "88°C", False),
        ("I know.", "no", False),
        ("No, it is not.", "no", True),
        ("We give refunds.", "refund", True),
        ("It was Refunded.", "refund", True),
        ("We are refunding it.", "refund", True),
        ("It is refundable.", "refund", False),
        ("One refund", "refunds", False),
        ("Our refund policies", "refund policy", True),
        ("Two taxes", "tax", True),
        ("Charging stopped", "charge stop", True),
        ("It was cancelled", "cancel", True),
        ("It was canceled", "cancel", True),
        ("Two planes", "plan", False),
        ("As noted in the notes", "not", False),
        ("It is used", "us", False),
        ("You can't.", "can", False),
        ("The therapist", "the rapist", False),
        ("Docker's daemon", "docker", True),
        ("Use C++ or {x}", "c++ or {x}", True),
        ("Read [the guide](/fees_(2)) now", "the guide now", True),
        ("Read [the guide](/fees)", "fees", False),
        ("It is cheap. [[1]](https://a.example/)", "1", False),
        ("Call `handlers[0](event)`.", "event", True),
    ],
)
def test_diagnosis_and_evaluation_find_the_same_words(text, wanted, found):
    assert contains(text, wanted) is found
    assert scoring.found([wanted], text) == [found]


TEA, RICE = "https://www.blog.example/posts/%E8%8C%B6/", "https://blog.example/rice/"
NAMES = PageNames(
    Page(url=TEA, location="posts/green.md", slug="tea", title="每週的茶, Again?"),
    Page(url=RICE, location="rice.md", slug="rice", title="Tea"),
)


@pytest.mark.parametrize(
    ("name", "urls"),
    [
        ("http://blog.example/posts/茶", {TEA}),
        ("blog.example/posts/%E8%8C%B6/index.html#top", {TEA}),
        ("https://WWW.blog.example/rice/?utm_source=feed", {RICE}),
        ("/posts/茶/", {TEA}),
        ("green", {TEA}),
        ("每周的茶, again?", {TEA}),
        ("Tea", {TEA}),
        ("green, rice", {TEA, RICE}),
        ("https://other.example/rice/", set()),
        ("posts", set()),
    ],
)
def test_a_page_is_known_by_its_most_exact_name(name, urls):
    assert NAMES.urls([name]) == urls


def test_diagnosis_knows_a_page_by_its_title_even_once_it_is_removed(site):
    page = PageRef("Installing Docker", Page.objects.get(slug="docker").url, "docker", "", "en", "")
    assert Expectation("installing docker").urls == {page.url}
    site.delete("docker")
    assert Expectation("installing docker").is_page(page)
    assert not Expectation("Baking sourdough").is_page(page)
