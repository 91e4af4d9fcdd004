from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.management import call_command

from chat.corpus.ingest import sync
from chat.models import Page, Source
from observability.models import Fix
from shadow import deploys_api, tasks
from shadow.models import Deploy, SavedDataset, SavedEvaluation
from tests.support.chat import eventually
from tests.support.keys import bearer, new_key, staff_key

SYNC = "/api/sources/docs/sync"


@pytest.fixture
def docs(tmp_path, configure):
    (folder := tmp_path / "docs").mkdir()
    (folder / "tea.md").write_text("# Green tea\n\nBrew green tea at 80 degrees for two minutes.")
    (folder / "bread.md").write_text("# Bread\n\nBake bread at 230 degrees.")
    sync.sync_source(Source.at(str(folder), "https://site.example"))
    return folder


@pytest.fixture
def ci(new_visitor, docs):
    return new_visitor(**bearer(new_key("ci", "--sync"))).http


def finished(ci, query=""):
    location = ci.post(SYNC + query).headers["Location"]
    tasks.run_deploys()
    return ci.get(location)


def test_a_request_queues_one_sync_and_says_where_its_result_will_be(ci, docs):
    (docs / "rice.md").write_text("# Rice\n\nRinse rice twice.")
    asked, again = ci.post(SYNC), ci.post(SYNC)
    assert (asked.status_code, asked.json()["status"], again.json()["id"]) == (
        202,
        "pending",
        asked.json()["id"],
    )
    tasks.run_deploys()
    done = ci.get(asked.headers["Location"])
    assert (done.status_code, done.json()["cases"]) == (200, None)
    assert done.json()["pages"] == {"added": 1, "updated": 0, "unchanged": 2, "removed": 0, "unreadable": []}
    assert Page.objects.filter(title="Rice").exists()
    assert ci.post(SYNC).json()["id"] != asked.json()["id"]


def test_a_wait_goes_on_by_redirect_until_the_sync_has_ended(ci, monkeypatch):
    monkeypatch.setattr(deploys_api, "HOLD_SECONDS", 0.5)
    statuses = []
    ci.event_hooks["response"] = [lambda response: statuses.append(response.status_code)]
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(ci.post, f"{SYNC}?wait=true", follow_redirects=True)
        eventually(lambda: statuses)
        tasks.run_deploys()
    assert (statuses[0], statuses[-1], waiting.result().json()["status"]) == (303, 200, "done")


def test_a_source_that_cannot_be_read_fails_the_request(ci, docs):
    docs.rename(docs.with_name("moved"))
    reply = finished(ci)
    assert (reply.status_code, reply.json()["status"]) == (409, "failed")
    assert str(docs) in reply.json()["error"]


def test_a_change_that_breaks_a_case_or_a_fix_fails_the_request_and_quotes_no_visitor(ci, docs, visitor):
    question = "How hot should I brew green tea?"
    SavedDataset.objects.create(name="empty")
    SavedDataset.objects.create(name="faq").cases.create(question=question, required_text=["80 degrees"])
    call_command("fix", visitor.ask("What about loaves?").trace_id, "--page", "Bread")
    assert [each["passed"] for each in finished(ci, "?cases=true").json()["cases"]] == [True, True]

    (docs / "tea.md").write_text("# Green tea\n\nBrew green tea at 70 degrees for two minutes.")
    (docs / "bread.md").unlink()
    assert finished(ci).status_code == 200
    reply = finished(ci, "?cases=true")
    fix, dataset = reply.json()["cases"]
    assert (reply.status_code, fix["passed"], dataset["passed"]) == (409, False, False)
    assert "no longer in the index" in fix["detail"]
    assert "Dataset faq" in reply.json()["error"]
    assert not any(words in reply.text for words in (question, "loaves"))
    assert SavedEvaluation.objects.filter(requested_by="key:ci").count() == 2


def test_a_providers_error_is_not_quoted_to_a_deploy(ci, visitor, with_model):
    call_command("fix", visitor.ask("How is bread baked?").trace_id, "--page", "Bread")
    SavedDataset.objects.create(name="faq").cases.create(question="How hot should I brew green tea?")
    Fix.objects.update(state=Fix.State.UNCHECKED, checked_under="", model_calls=[])
    with_model.script(writer=[400] * 10)

    details = [each["detail"] for each in finished(ci, "?cases=true").json()["cases"]]

    assert details == ["It could not be checked", "Incomplete"]


def test_only_a_key_for_syncing_or_of_staff_who_may_sync_is_let_in(docs, new_visitor, visitor, staff):
    def status(key, query=""):
        return new_visitor(**bearer(key)).http.post(SYNC + query).status_code

    assert [each.http.post(SYNC).status_code for each in (visitor, staff)] == [401, 401]
    assert [status(key) for key in ("wrong", new_key("bot"), staff_key())] == [401, 403, 403]
    syncer = staff_key("change_source")
    assert status(syncer, "?cases=true") == 403
    assert not Deploy.objects.exists()
    assert (status(syncer), status(new_key("mine", "--staff"), "?cases=true")) == (202, 202)


def test_an_unknown_source_or_sync_is_not_found(ci):
    assert "The sources are: docs." in ci.post("/api/sources/blog%00/sync").json()["message"]
    assert ci.get(f"{SYNC}/{10**30}").status_code == 404
