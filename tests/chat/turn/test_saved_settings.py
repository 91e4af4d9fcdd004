from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from chat.models import ChatLog, RagSettings
from chat.pipeline.config import RagConfig
from chat.runtime import loop
from chat.turn import saved_settings
from tests.support.chat import eventually

SETTINGS_PAGE = "/admin/chat/ragsettings/1/change/"


def test_config_sets_shows_and_restores(transactional_db, capsys):
    call_command("config", "hyde_enabled=yes", "checkpoint_threshold_ratio=0.5", "visitor_daily_limit=7")
    call_command("config", "visitor_daily_limit=")
    capsys.readouterr()

    call_command("config")

    shown = set(capsys.readouterr().out.splitlines())
    assert {"hyde_enabled=true", "checkpoint_threshold_ratio=0.5", "visitor_daily_limit=50"} <= shown


@pytest.mark.parametrize(
    ("assignment", "cause"),
    [
        ("hyde_enable=true", "Did you mean hyde_enabled"),
        ("hyde_enabled", "not KEY=VALUE"),
        ("hyde_enabled=maybe", "must be true or false"),
        ("semantic_cache_threshold=1.5", "must be a number from 0 to 1"),
        ("semantic_cache_threshold=nan", "semantic_cache_threshold cannot be"),
        ("visitor_daily_limit=-1", "must be a whole number from 0 to 2,000,000,000"),
        ("run_timeout_seconds=0", "must be a number above 0, and at most 600"),
        ("model_reasoning_effort=some", "must be one of .*medium"),
        pytest.param("site_name=" + "x" * 501, "must be text of at most 500 characters", id="long"),
        *((f"pipeline_engine={path}", "full path") for path in (".foo.bar", "foo", "a..b", "a b.c", ":")),
        ("pipeline_engine=tests.support.broken_engine.answer", "importing it raised KeyError"),
        ("model=gpt", "provider:model"),
        ("pipeline_engine=no.such.engine", "No module named"),
    ],
)
def test_one_bad_value_changes_nothing(transactional_db, assignment, cause):
    with pytest.raises(CommandError, match=cause):
        call_command("config", "critic_enabled=false", assignment)

    assert loop.wait(saved_settings.current()) == RagConfig()


def test_a_running_server_follows_a_change_made_elsewhere(visitor):
    assert visitor.ask("Hello").done["limit"] == 50

    RagSettings.objects.update(values={"visitor_daily_limit": 1000, "reranker_enabled": False})

    eventually(lambda: loop.wait(saved_settings.current()).visitor_daily_limit == 1000)
    assert visitor.ask("Hello").done["limit"] == 1000


def test_the_admin_form_saves_only_what_was_changed_on_it(transactional_db, admin_client):
    form = admin_client.get("/admin/chat/ragsettings/", follow=True).context["adminform"].form
    shown = {f"initial-{name}": value for name, value in form.initial.items()} | form.initial
    saved_settings.save(shadow_daily_limit=9)

    refused = admin_client.post(SETTINGS_PAGE, shown | {"shadow_sample_rate": 2, "pipeline_engine": ".a.b"})
    admin_client.post(SETTINGS_PAGE, shown | {"hyde_enabled": "on"})

    assert "shadow_sample_rate cannot be 2" in refused.text
    assert "must be builtin, or a function" in refused.text
    assert RagSettings.objects.get().values == {"shadow_daily_limit": 9, "hyde_enabled": True}


def test_ask_answers_in_the_terminal_and_continues_a_thread(site, capsys):
    site.write("kefir", "Kefir \x1b[2J", "Kefir is fermented milk.")

    call_command("ask", "What is kefir?", "--thread", "t")
    call_command("ask", "tell me more", "--thread", "t")

    out = capsys.readouterr().out
    assert out.count("Kefir is fermented milk.") == 2
    assert "\x1b" not in out
    assert [(log.scope, log.position) for log in ChatLog.objects.order_by("position")] == [
        ("admin", 1),
        ("admin", 2),
    ]


def test_the_docs_explain_every_setting_as_it_is_declared(transactional_db, capsys):
    call_command("config", "--explain")

    assert capsys.readouterr().out in (Path(__file__).parents[3] / "docs/settings.md").read_text()
