import json
from dataclasses import replace

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from chat.corpus.documents import Chunk
from chat.corpus.fixes import matching
from chat.models import CacheEntry, ChatLog, RagSettings
from chat.runtime import db
from observability import investigations, tasks
from observability.models import Doubt, Fix, Investigation
from tests.support.chat import PAGES, SITE
from tests.support.staff import staff_client

pytestmark = pytest.mark.usefixtures("site")
ETF, DOCKER, OVEN = "What is an ETF?", "How do I install Docker?", "Which temperature suits a loaf?"
BREAD, REFUND = f"{SITE}/sourdough/", "Is there a refund policy?"
FIXER = ("view_chatlog", "view_recording", "add_fix")


@pytest.fixture
def command(capsys):
    def run(*arguments):
        capsys.readouterr()
        call_command(*map(str, arguments))
        printed = capsys.readouterr().out
        return json.loads(printed) if "--json" in arguments else printed

    return run


@pytest.fixture
def fix(command):
    return lambda reply, *options: command("fix", reply.log.trace_id, *options, "--json")


def cited(reply):
    return [page["url"] for page in reply.log.sources]


def states(command):
    return [each["state"] for each in command("fixes", "--json")["fixes"]]


def test_trying_remedies_shows_their_answers_and_saves_nothing(visitor, fix):
    asked = visitor.ask(ETF)
    offered = fix(asked)["remedies"]
    assert [f"{SITE}/leveraged/"] in [each["sources"] for each in offered if each["kind"] == "page"]
    assert all(each["answer"] != asked.text for each in offered)
    assert fix(asked, "--page", BREAD, "--dry-run")["id"] is None
    assert not Fix.objects.exists()
    assert visitor.ask(ETF).cached


def test_a_preferred_page_answers_the_question_and_its_typos_until_it_is_undone(visitor, fix, command):
    declined, other = visitor.ask(OVEN), visitor.ask(DOCKER)
    assert declined.outcome == "declined"
    saved = fix(declined, "--page", "Baking sourdough")

    assert [change["question"] for change in saved["backtest"]["changes"]] == [OVEN]
    assert visitor.ask(OVEN).text == saved["answer"]
    assert cited(visitor.ask("which temperture suits a loaf")) == [BREAD]
    assert visitor.ask(OVEN).cached
    assert (again := visitor.ask(DOCKER)).cached
    assert again.text == other.text
    assert Doubt.objects.get(turn=declined.log).state == "mended"

    command("fixes", "--undo", saved["id"])
    assert visitor.ask(OVEN).outcome == "declined"
    assert Doubt.objects.get(turn=declined.log).state == "open"
    with pytest.raises(CommandError, match="already undone"):
        command("fixes", "--undo", saved["id"])


def test_an_anchor_narrows_the_page_to_a_passage_and_retires_the_cached_answer(visitor, fix):
    fix(visitor.ask(ETF), "--page", f"{SITE}/etf/#part-2")
    reply = visitor.ask(ETF)
    assert not reply.cached
    assert "dividends" in reply.text
    assert "exchange" not in reply.text


def test_a_written_answer_needs_no_model_and_replays_after_its_undoing(visitor, with_model, fix, command):
    saved = fix(visitor.ask(REFUND), "--answer", "Yes: see [the fees](/etf/). <b>Soon</b>")
    with_model.reset()
    reply = visitor.ask(REFUND, "t")
    assert reply.text == f"Yes: see [the fees]({SITE}/etf/). \\<b>Soon\\</b>"
    assert (cited(reply), with_model.calls) == ([f"{SITE}/etf/"], [])
    assert reply.log.recording.load().fixes == [saved["id"]]
    assert "Soon" not in visitor.http.get("/api/search", params={"q": REFUND}).text

    command("fixes", "--undo", saved["id"])
    assert command("replay_thread", "t", "--json")["turns"][0]["verdict"] == "identical"


def test_a_fix_for_a_follow_up_holds_only_after_the_same_subject(visitor, fix, command):
    visitor.ask(DOCKER, "a")
    fix(visitor.ask("How much does it cost?", "a"), "--answer", "Nothing.")
    assert visitor.ask(DOCKER, "b").text != "Nothing."
    assert visitor.ask("how much does it cost", "b").text == "Nothing."
    visitor.ask(ETF, "c")
    assert visitor.ask("How much does it cost?", "c").text != "Nothing."
    assert visitor.ask("How much does it cost?").text != "Nothing."
    assert states(command) == ["holds"]


def test_a_fix_for_an_unmarked_follow_up_stays_out_of_other_subjects(visitor, fix, command):
    def after(subject, thread):
        visitor.ask(subject, thread)
        return visitor.ask("mine needs a login", thread)

    fix(after(DOCKER, "a"), "--answer", "Run docker login.")

    assert after(DOCKER, "b").text == "Run docker login."
    assert after(ETF, "c").text != "Run docker login."
    assert states(command) == ["holds"]


def test_a_pages_opening_can_be_preferred(visitor, fix):
    fix(visitor.ask(OVEN), "--page", f"{SITE}/etf/#top")

    text = visitor.ask(OVEN).text
    assert "trades on an exchange" in text
    assert "expense ratio" not in text


def test_the_page_given_to_a_diagnosis_is_the_first_remedy(visitor, fix, command):
    wrong = visitor.ask(OVEN)
    command("diagnose", wrong.log.trace_id, "--expect-page", "docker")

    assert next(each for each in fix(wrong)["remedies"] if each["kind"] == "page")["sources"] == [
        f"{SITE}/docker/"
    ]


@pytest.fixture
def manual(site):
    """One section of three passages, of which any two can be quoted together."""
    texts = (f"Set the {name} dial first. " + "Then wait. " * 70 for name in ("flour", "water", "salt"))
    chunks = (Chunk((), "", "A mixer kneads."), *(Chunk(("Dials",), "dials", text.strip()) for text in texts))
    site.store(replace(site.document("mixer", "The mixer", "A mixer kneads."), chunks=chunks))
    return f"{SITE}/mixer/"


def test_the_best_passages_of_a_long_section_are_quoted_in_page_order(manual, visitor, fix):
    answer = fix(visitor.ask("salt, salt and flour"), "--page", f"{manual}#dials")["answer"]

    assert answer.index("flour dial") < answer.index("salt dial")
    assert "water dial" not in answer


@pytest.mark.parametrize("fragment", ["dials:~:text=the%20water", ":~:text=Set-,the%20Water,first"])
def test_a_link_to_highlighted_words_prefers_their_passage(manual, visitor, fix, fragment):
    answer = fix(visitor.ask("salt and flour"), "--page", f"{manual}#{fragment}")["answer"]

    assert [name for name in ("flour", "water", "salt") if name in answer] == ["water"]


def test_every_passage_of_a_diagnosed_page_can_be_chosen(manual, visitor, fix, command):
    wrong = visitor.ask(OVEN)
    offered = command("diagnose", wrong.log.trace_id, "--expect-page", "mixer", "--json")["passages"]
    assert [hit["page"]["url"] for hit in offered] == [manual] * 4

    for number, hit in enumerate(offered, 1):
        place = command("diagnose", wrong.log.trace_id, "--pick", number, "--json")["page"]
        assert hit["text"] in fix(wrong, "--page", place, "--dry-run")["answer"]
    answers = [each["answer"] for each in fix(wrong)["remedies"]]
    assert all(any(hit["text"] in answer for answer in answers) for hit in offered)


@pytest.mark.parametrize(
    ("more", "quoted"), [((), "室溫"), ((Chunk(("其他",), "其他", "沒有了。"),), "cupboard")]
)
def test_a_section_is_carried_to_a_translation_with_the_same_outline(site, visitor, fix, more, quoted):
    english = (
        Chunk(("Feeding",), "feeding", "Feed it daily."),
        Chunk(("Storing",), "storing", "Use a cupboard."),
    )
    chinese = Chunk(("餵養",), "餵養", "每天都要餵。"), Chunk(("保存",), "保存", "放在室溫。"), *more
    site.store(
        replace(site.document("starter", "Starter", "A starter."), chunks=english),
        replace(site.document("starter-zh", "酵種", "這是酵種。"), chunks=chinese, translation_key="starter"),
    )

    answer = fix(visitor.ask("麵種該擺哪裡"), "--page", f"{SITE}/starter/#storing")["answer"]

    assert quoted in answer
    assert "每天" not in answer


class TestPulls:
    """The scripted embedding counts shared words, so these rewordings keep most of theirs."""

    FIXED, ALIKE = "which heat suits a crusty rye loaf", "which heat suits a crusty rye bread in winter"

    @pytest.fixture(autouse=True)
    def _measured_model(self, monkeypatch):
        monkeypatch.setattr(matching, "has_known_scale", lambda: True)

    def test_a_page_reaches_a_rewording_that_a_written_answer_does_not(self, visitor, fix, command):
        assert visitor.ask(self.ALIKE).outcome == "declined"
        written = fix(visitor.ask(self.FIXED), "--answer", "Hot.")
        assert visitor.ask(self.ALIKE).outcome == "declined"
        command("fixes", "--undo", written["id"])

        saved = fix(visitor.ask(self.FIXED), "--page", BREAD)

        assert self.ALIKE in [change["question"] for change in saved["backtest"]["changes"]]
        assert "230 degrees" in (reply := visitor.ask(self.ALIKE)).text
        assert reply.log.recording.load().fixes == [saved["id"]]
        command("fixes", "--undo", saved["id"])
        assert visitor.ask(self.ALIKE).outcome == "declined"

    def test_a_cached_answer_goes_even_if_the_pull_leaves_its_evidence_the_same(self, site, visitor, fix):
        site.write("oven", "Oven", f"{self.ALIKE}: a high one. " + "Steam helps the crust as well. " * 25)
        assert cited(before := visitor.ask(self.ALIKE)) == [f"{SITE}/oven/"]

        fix(visitor.ask(self.FIXED), "--page", "oven")
        after = visitor.ask(self.ALIKE)

        assert (after.cached, after.text == before.text) == (False, False)

    def test_a_diagnosis_blames_the_pull(self, visitor, fix, command):
        fix(visitor.ask(self.FIXED), "--page", BREAD)

        found = command("diagnose", visitor.ask(self.ALIKE).log.trace_id, "--expect-page", "docker", "--json")

        assert found["cause"] == "fix"

    def test_a_question_with_a_far_closer_passage_of_its_own_is_left_alone(self, site, visitor, fix):
        site.write("winter", "Winter", f"{self.ALIKE}: a low one.")
        fix(visitor.ask(self.FIXED), "--page", BREAD)

        assert cited(visitor.ask(self.ALIKE)) == [f"{SITE}/winter/"]

    def test_what_search_was_sure_of_is_still_quoted(self, site, visitor, fix):
        site.write("oven", "Oven", "Pick a high heat, which suits a crusty one.")
        site.write(
            "winter", "Winter", "In winter, crusty rye bread needs more heat, and more time to rise too."
        )
        fix(visitor.ask(self.FIXED), "--page", "oven")

        assert cited(visitor.ask(self.ALIKE)) == [f"{SITE}/oven/", f"{SITE}/winter/"]

    def test_a_fix_for_a_follow_up_pulls_only_on_its_subject(self, visitor, fix):
        def after(subject, question, thread):
            visitor.ask(subject, thread)
            return visitor.ask(question, thread)

        fix(after(DOCKER, "does it suit a crusty loaf", "a"), "--page", BREAD)

        assert BREAD in cited(after(DOCKER, "does it suit a crusty bun", "b"))
        assert BREAD not in cited(after(ETF, "does it suit a crusty bun", "c"))


def test_a_follow_up_to_a_fixed_question_does_not_get_its_answer_again(visitor, fix):
    fix(visitor.ask(REFUND), "--answer", "Yes.")
    assert visitor.ask(REFUND, "t").text == "Yes."
    assert visitor.ask("Tell me more", "t").text != "Yes."


def test_a_fix_for_a_question_about_the_page_holds_only_on_that_page(visitor, fix, command):
    fix(visitor.ask("Summarize this page", page_url=BREAD), "--answer", "Bread.")
    assert visitor.ask("Summarize this page", page_url=BREAD).text == "Bread."
    assert visitor.ask("Summarize this page", page_url=f"{SITE}/etf/").text != "Bread."
    assert states(command) == ["holds"]


@pytest.mark.parametrize("pair", ["loaf=sourdough", "sourdough=loaf"])
def test_a_synonym_serves_every_question_with_the_word(visitor, fix, pair):
    fix(visitor.ask(OVEN), "--synonym", pair)
    assert cited(visitor.ask("How do I bake a Loaf?")) == [BREAD]
    assert visitor.http.get("/api/search", params={"q": "loaf"}).json()["results"][0]["url"] == BREAD


@pytest.mark.parametrize("name", [f"{SITE}/leveraged/", "/leveraged/*"])
def test_an_excluded_page_is_nowhere(visitor, fix, name):
    page, question = f"{SITE}/leveraged/", "What is a leveraged ETF?"
    nearby = "Does an ETF track an index?"
    asks = [(question, ""), (nearby, ""), ("List the newest posts", ""), ("Summarize this page", page)]

    def seen():
        logs = [visitor.ask(text, page_url=url).log for text, url in asks]
        found = visitor.http.get("/api/search", params={"q": question}).text
        return [page in text for text in (*(f"{log.sources} {log.related}" for log in logs), found)]

    assert all(seen())
    saved = fix(visitor.ask(question), "--exclude", name)
    assert question in [change["question"] for change in saved["backtest"]["changes"]]
    assert not any(seen())


def test_an_excluded_section_leaves_the_rest_of_its_page(visitor, fix):
    fee = visitor.ask("What is the expense ratio?")
    fix(fee, "--exclude", f"{SITE}/etf/#part-1")
    assert "yearly fee" in fee.text
    assert "yearly fee" not in visitor.ask("What is the expense ratio?").text
    assert "yearly fee" not in visitor.ask("Summarize this page", page_url=f"{SITE}/etf/").text
    assert cited(visitor.ask(ETF))[0] == f"{SITE}/etf/"


def test_a_setting_is_put_back_by_its_undoing(visitor, fix, command):
    saved = fix(visitor.ask(OVEN), "--set", "decline_message=No idea.")
    assert saved["backtest"]["changed"] == 1
    assert visitor.ask(OVEN).text.startswith("No idea.")
    command("fixes", "--undo", saved["id"])
    assert "decline_message" not in RagSettings.objects.get().values


def test_evicting_takes_the_entry_out(visitor, fix):
    fix(visitor.ask(ETF), "--evict")
    assert not CacheEntry.objects.exists()


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        (("--page", "/nowhere/"), "No indexed page"),
        (("--page", f"{SITE}/etf/#nope"), "has no section #nope. It has: part-1, part-2"),
        (("--page", f"{SITE}/etf/#:~:text=yeast"), "has the words 'yeast'"),
        (("--exclude", "/*"), "every page"),
        (("--exclude", "http://["), "not a valid URL"),
        (("--synonym", "loaf"), "is not A=B"),
        (("--answer", " "), "is empty"),
        (("--answer", "a\0b"), "control characters"),
        (("--answer", "[x](ftp://example.com)"), "http, https or mailto"),
        (("--set", "nope=1"), "not a setting"),
    ],
)
def test_a_bad_remedy_is_refused_with_its_cause(visitor, fix, options, problem):
    with pytest.raises(CommandError, match=problem):
        fix(visitor.ask(ETF), *options)
    assert not Fix.objects.exists()


def test_a_backtest_asks_models_only_for_moved_prompts_and_only_when_told(visitor, with_model, site, command):
    visitor.ask(ETF), visitor.ask(DOCKER)
    site.write("docker", "Installing Docker", "Install Docker from its own repository.")
    with_model.reset()

    report = command("backtest", "--json")
    assert ([each["question"] for each in report["unasked"]], with_model.calls) == ([DOCKER], [])
    assert report["estimated_tokens"] > 0

    with_model.script(writer=["Use its repository. [1]"])
    report = command("backtest", "--yes", "--json")
    assert [each["after"]["answer"][:19] for each in report["changes"]] == ["Use its repository."]
    assert len(with_model.calls) == 2
    assert ChatLog.objects.count() == 2


def test_the_console_says_when_a_fix_breaks_or_its_page_changes(visitor, fix, site, command, admin_client):
    fix(visitor.ask(OVEN), "--page", BREAD)
    written = fix(visitor.ask(REFUND), "--answer", "Yes.", "--link", "/etf/")
    assert states(command) == ["holds", "holds"]
    assert "a look" not in admin_client.get("/admin/").text

    site.delete("sourdough")
    site.write("etf", *PAGES["etf"], "There are no refunds.")
    tasks.check_fixes()
    assert "2 fixes need a look" in admin_client.get("/admin/").text
    listed = admin_client.get(reverse("admin:observability_fix_changelist")).text
    assert "is no longer in the index" in listed
    assert "has changed since the answer was written" in listed

    site.write("sourdough", *PAGES["sourdough"])
    command("fixes", "--confirm", written["id"])
    assert states(command) == ["holds", "holds"]


def test_a_check_pays_a_model_only_when_its_prompt_has_moved(visitor, with_model, fix, site, command):
    fix(visitor.ask(OVEN), "--page", BREAD)
    assert states(command) == ["holds"]
    site.write("tea", "Tea", "Steep green tea briefly.")
    with_model.reset()
    assert (states(command), with_model.calls) == (["holds"], [])


def test_erasure_names_the_fix_that_keeps_a_wording_and_undoing_forgets_it(visitor, fix, command):
    personal = visitor.ask("I am Ada Quill. Is there a refund policy?", "t")
    assert "keeps its wording" in command("fix", personal.log.trace_id, "--page", BREAD)
    adopted = Fix.objects.get()
    fix(personal, "--answer", "Yes.", "--question", REFUND)

    assert f"askai fixes --undo {adopted.pk}" in command("erase_thread", "t")
    assert visitor.ask(REFUND).text == "Yes."
    command("fixes", "--undo", adopted.pk)
    assert "Quill" not in command("dumpdata", "chat.indexstate", "observability.fix", "chat.recording")


def test_the_console_tries_backtests_saves_and_undoes(visitor, admin_client):
    turn = visitor.ask(OVEN).log
    url = reverse("admin:observability_fix_run", args=[turn.trace_id])

    def press(**button):
        admin_client.post(url, button)
        investigations.run_pending()
        return admin_client.get(url).text

    assert url in admin_client.get(reverse("admin:chat_chatlog_change", args=[turn.pk])).text
    assert f'value="{BREAD}"' in admin_client.get(url, {"page": BREAD}).text
    assert "No indexed page" in admin_client.post(url, {"kind": "page", "page": "/nowhere/"}).text
    assert "Choose this" in press(suggest=1)
    assert "1 of the last 1 questions" in press(kind="page", page=BREAD, question=OVEN)
    trial = f"{Investigation.objects.first().pk}-0"
    press(save=trial), press(save=trial)
    saved = Fix.objects.get()
    assert saved.author == "admin"

    visitor.ask(OVEN)
    hit = visitor.ask(OVEN).log
    assert "was shaped by" in admin_client.get(reverse("admin:chat_chatlog_change", args=[hit.pk])).text
    assert "undone by" in press(undo=saved.pk)
    assert visitor.ask(OVEN).outcome == "declined"


def test_each_step_in_the_console_needs_its_permission(visitor, fix):
    asked = visitor.ask(OVEN)
    url, saved = (
        reverse("admin:observability_fix_run", args=[asked.log.trace_id]),
        fix(asked, "--page", BREAD),
    )
    reader, fixer = staff_client("view_chatlog", "view_recording", "view_fix"), staff_client(*FIXER)
    listing = reverse("admin:observability_fix_changelist")
    assert [client.get(url).status_code for client in (reader, fixer)] == [403, 200]
    assert [client.get(listing).status_code for client in (reader, fixer)] == [200, 403]
    assert reader.post(listing, {"undo": saved["id"]}).status_code == 403
    assert fixer.post(url, {"kind": "setting", "setting": "critic_enabled=false"}).status_code == 403


def test_erasing_any_thread_takes_the_backtests_that_may_quote_it(visitor, admin_client, command):
    visitor.ask("Leveraged ETF, asks Ada Quill", "t")
    url = reverse("admin:observability_fix_run", args=[visitor.ask(ETF).log.trace_id])
    admin_client.post(url, {"kind": "exclude", "exclude": "/leveraged/"})
    investigations.run_pending()
    assert "Quill" in admin_client.get(url).text
    command("erase_thread", "t")
    assert "Quill" not in command("dumpdata", "observability.investigation")


@pytest.mark.parametrize("remedy", [("--answer", "A fund."), ("--page", BREAD), ("--exclude", "/etf/")])
def test_a_diagnosis_blames_the_fix_that_made_an_answer_wrong(visitor, fix, command, remedy):
    fix(visitor.ask(ETF), *remedy)
    found = command("diagnose", visitor.ask(ETF).log.trace_id, "--expect-page", f"{SITE}/etf/", "--json")
    assert found["cause"] == "fix"


def test_a_fix_saved_since_is_not_taken_for_a_change_of_content(visitor, fix, command):
    fix(declined := visitor.ask(OVEN), "--page", BREAD)
    found = command("diagnose", declined.log.trace_id, "--expect-page", BREAD, "--json")
    assert found["cause"] != "content_changed"


def test_a_sync_is_offered_for_an_edit_and_gives_its_answer(configure, visitor, fix, command, tmp_path):
    (page := tmp_path / "kefir.md").write_text("# Kefir\n\nKefir ferments for one day.")
    command("ingest", tmp_path)
    stale = visitor.ask("How long does kefir ferment?")
    assert "sync" not in [each["kind"] for each in fix(stale)["remedies"]]
    page.write_text("# Kefir\n\nKefir ferments for two whole days.")
    assert "sync" in [each["kind"] for each in fix(stale)["remedies"]]
    assert "two whole days" in fix(stale, "--sync")["answer"]


def test_a_fix_for_another_question_costs_a_turn_no_round_trip(visitor, fix, configure, monkeypatch):
    configure(semantic_cache_enabled=False)
    statements, fetch = [], db.fetch

    async def counted(statement, *params):
        statements.append(statement)
        return await fetch(statement, *params)

    def searching():
        statements.clear()
        visitor.ask(DOCKER)
        return [each for each in statements if '"fixes"' in each or "passages" in each]

    monkeypatch.setattr(db, "fetch", counted)
    without = searching()
    fix(visitor.ask(REFUND), "--answer", "Yes.")
    assert searching() == without
    assert sum('"fixes"' in each for each in without) == 1
