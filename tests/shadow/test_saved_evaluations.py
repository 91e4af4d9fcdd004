import pytest

from chat.models import ChatLog
from observability import erasure
from shadow.evaluation import saved
from shadow.models import SavedDataset, SavedEvaluation
from shadow.tasks import run_evaluations
from tests.observability.console.pages import Page
from tests.shadow.test_evaluate import BREAD, UNHELPFUL
from tests.support.staff import staff_client
from tests.support.tables import tables_holding

LIST = "/admin/shadow/savedevaluation/"


@pytest.fixture
def dataset(site):
    dataset = SavedDataset.objects.create(name="bread")
    dataset.cases.create(**BREAD)
    return dataset


@pytest.fixture
def start(admin_client, dataset):
    def post(client=admin_client, **form):
        return client.post(f"{LIST}add/", {"dataset": dataset.pk, "against": "previous"} | form)

    return post


@pytest.fixture
def report(start, admin_client):
    def run(**form):
        url = start(**form).url
        run_evaluations()
        return Page(admin_client, url)

    return run


def test_an_evaluation_waits_for_the_worker_and_is_then_read_in_the_admin(start, admin_client):
    url = start().url
    assert "Queued" in Page(admin_client, url).text(".pending")
    assert not ChatLog.objects.exists()

    run_evaluations()

    page = Page(admin_client, url)
    assert "1 of 1 cases passed" in page.text(".notice")
    assert BREAD["question"] in Page(admin_client, page.links("small")[0]).text("h1")
    assert "1 of 1 cases passed" in Page(admin_client, LIST).text()


def test_it_is_compared_with_the_previous_one_and_a_broken_case_stays_broken(report, site):
    report()
    site.write("sourdough", "Baking sourdough", "Bake sourdough bread at 250 degrees.")

    first, second = report(), report()

    assert all("Passed before, and now fail" in page.all("h2") for page in (first, second))
    assert ["230" in side for side in first.all(".columns .answer")] == [True, False]


def test_settings_can_be_tried_by_those_who_may_change_them(report, start):
    assert "now failed twice" in report(changes=UNHELPFUL, against="current").text(".notice")
    assert "Did you mean hyde_enabled" in start(changes="hyde_enable=true").text

    start(staff_client("view_savedcase", "view_savedevaluation", "add_savedevaluation"), changes=UNHELPFUL)
    assert SavedEvaluation.objects.get(status="pending").changes == []
    assert start(staff_client("view_savedcase", "view_savedevaluation")).status_code == 403
    assert staff_client("view_savedevaluation").get(LIST).status_code == 403


def test_the_commands_evaluations_are_kept_too_up_to_a_limit(dataset, evaluate, monkeypatch):
    monkeypatch.setattr(saved, "KEPT", 2)
    document = [evaluate("bread", "--against", "baseline", "--json") for _ in range(3)][-1].json

    _, latest = map(saved.load, SavedEvaluation.objects.order_by("pk"))
    assert latest.results[0].trace_id == document["results"][0]["trace_id"]
    assert latest.comparison.reference.results[0].passed


def test_erasing_a_thread_takes_its_case_out_of_stored_evaluations(dataset, report, visitor, admin_client):
    turn = visitor.ask("What is an ETF, asks Zebulon?").log
    dataset.cases.create(question=turn.question, required_text=["fund"], turn=turn, thread=turn.thread)
    report(), report()
    assert "evaluation_results" in tables_holding("Zebulon")

    erasure.erase(turn.thread)

    assert tables_holding("Zebulon") == set()
    assert Page(admin_client, SavedEvaluation.objects.last()).all("summary") == [BREAD["question"]]


def test_an_evaluation_that_cannot_run_says_why(start, dataset, admin_client):
    killed, emptied = start().url, start().url
    SavedEvaluation.objects.filter(pk=SavedEvaluation.objects.first().pk).update(attempts=saved.MAX_ATTEMPTS)
    dataset.cases.all().delete()

    run_evaluations()

    assert "The worker stopped" in Page(admin_client, killed).text(".notice.error")
    assert "has no cases yet" in Page(admin_client, emptied).text(".notice.error")
    assert "has no cases yet" in start().text
