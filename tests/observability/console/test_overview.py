import uuid
from datetime import timedelta

import pytest
from django.contrib import admin
from django.utils import timezone

from chat.models import Counter
from observability.console import deletion, plots
from shadow.models import SavedDataset
from tests.observability.console.pages import Page
from tests.support.logs import logged
from tests.support.staff import staff_client


@pytest.fixture
def traffic(transactional_db):
    for ms in (100, 200, 3000):
        logged("Ran", duration_ms=ms, input_tokens=1000, output_tokens=100)
    logged("Hit", duration_ms=1, cache_entry_id=uuid.uuid4(), cached_from_id=uuid.uuid4())
    logged("Broke", status="failed", outcome="", duration_ms=9000, provider_failures=2)
    logged("Old", outcome="declined", duration_ms=5, created_at=timezone.now() - timedelta(days=10))
    logged("Trial", scope="eval", duration_ms=50_000, input_tokens=7)


def test_figures_are_of_production_traffic_unless_another_is_chosen(traffic, admin_client):
    def tiles(**query):
        return Page(admin_client, "/admin/", **query).all(".tiles b")

    assert tiles() == tiles(scope="nonsense", period="\0") == ["5", "200 ms", "20%", "3,300", "2"]
    assert tiles(period="month")[0] == "6"
    assert tiles(scope="eval") == ["1", "50 s", "0%", "7", "0"]
    assert tiles(scope="admin") == ["0", "–", "–", "0", "0"]


def test_each_figure_leads_to_the_runs_behind_it(traffic, admin_client):
    page = Page(admin_client, "/admin/", period="month")

    def runs(links):
        return [Page(admin_client, link).all("#result_list .question") for link in links]

    assert page.all(".legend a") == ["answered 4", "declined 1", "failed 1"]
    assert runs(page.links(".legend")) == [["Hit", "Ran", "Ran", "Ran"], ["Old"], ["Broke"]]
    assert runs(page.links(".plot")[:1]) == [["Old"]]
    assert runs(page.links(".tiles")[2::2]) == [["Hit"], ["Broke"]]


def test_a_bar_leads_to_the_runs_that_it_counts_as_its_total_does(traffic, admin_client):
    page = Page(admin_client, "/admin/")
    counted = {
        "Latency": (1, ["Ran"] * 3),
        "Cache hits": (2, ["Hit"]),
        "Tokens": (3, ["Ran"] * 3),
        "Provider failures": (4, ["Broke"]),
    }

    for title, (tile, questions) in counted.items():
        for link in (page.links(f"svg[aria-label^='{title}']")[-1], page.links(".tiles")[tile]):
            assert Page(admin_client, link).all("#result_list .question") == questions


def test_a_run_without_a_time_is_not_the_slowest(traffic, admin_client):
    logged("Running", status="running", outcome="")

    assert Page(admin_client, "/admin/chat/chatlog/", o="-2").all(".question")[::7] == ["Trial", "Running"]
    slowest_first = Page(admin_client, Page(admin_client, "/admin/").links(".tiles")[1])
    assert slowest_first.all(".field-took") == ["3 s", "200 ms", "100 ms"]


def test_notices_appear_only_while_they_are_true(
    site, new_visitor, configure, with_model, admin_client, settings
):
    assert Page(admin_client, "/admin/").all(".notice strong") == []

    new_visitor(**{"X-Forwarded-For": "192.0.2.1"}).ask("What is an ETF?")
    Counter.objects.filter(name="tokens").update(used=10)
    settings.ASKAI_MODEL = ""
    configure(daily_token_budget=10)

    assert Page(admin_client, "/admin/").all(".notice strong") == [
        "Today’s token budget is spent.",
        "Visitors’ addresses are unreliable.",
        "No model is set.",
    ]


def test_the_backlog_counts_passages_that_await_a_vector(site, admin_client, settings):
    assert "Passages without a vector 0" in Page(admin_client, "/admin/").all(".lower tr")

    settings.ASKAI_EMBEDDING_MODEL = "another"

    assert "Passages without a vector 8" in Page(admin_client, "/admin/").all(".lower tr")


def test_staff_see_only_the_pages_and_figures_that_they_may(traffic):
    page = Page(staff_client("view_source"), "/admin/")

    assert page.all("#sections a") == ["Overview", "Sources"]
    assert not page.all(".tiles, .question, #find")


def test_the_menu_leads_to_every_page_and_none_loads_anything_from_elsewhere(traffic, admin_client):
    links = Page(admin_client, "/admin/").links("#sections")

    assert len(links) > len(admin.site._registry)
    for link in links:
        page = Page(admin_client, link)
        assert page.html.css_first("#sections [aria-current]").attributes["href"] == link
        assert not page.all("[src]:not([src^='/']), link:not([href^='/'])")


def test_a_deletion_too_large_to_confirm_is_refused(admin_client, monkeypatch):
    monkeypatch.setattr(deletion, "MAX_ROWS", 2)
    keys = [SavedDataset.objects.create(name=f"cases-{n}").pk for n in range(3)]

    def delete(keys):
        form = {"action": "delete_selected", "_selected_action": keys, "post": "yes"}
        return admin_client.post("/admin/shadow/saveddataset/", form, follow=True).text

    assert "Nothing was deleted" in delete(keys)
    assert "deleted 2 datasets" in delete(keys[:2])


@pytest.mark.parametrize(("value", "top"), [(0, "2"), (1, "2"), (3, "4"), (9, "10"), (2600, "3000")])
def test_an_axis_ends_on_a_round_number(value, top):
    assert plots.bars("Turns", ["all"], {plots.Slot("now", ""): [value]}, "{:g}".format).ticks[0] == top
