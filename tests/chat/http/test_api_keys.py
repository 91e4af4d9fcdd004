import re

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError

from chat.models import ApiKey, ChatLog
from tests.support.keys import bearer, new_key, staff_key
from tests.support.staff import staff_client

QUESTION = "What is an ETF?"
ADD = "/admin/chat/apikey/add/"


@pytest.fixture
def holder(new_visitor, site):
    return lambda *arguments: new_visitor(**bearer(new_key(*arguments)))


def test_each_key_has_its_own_quota_apart_from_its_address(holder, visitor, configure):
    configure(visitor_daily_limit=1)
    bot, other = holder("bot", "--daily-limit", "2"), holder("other")
    assert [bot.ask(QUESTION).done["remaining"] for _ in range(2)] == [1, 0]
    assert bot.ask(QUESTION).refusal == (429, "rate_limit")
    assert other.ask(QUESTION).done.items() >= {"remaining": 999, "limit": 1000, "cached": True}.items()
    assert visitor.ask(QUESTION).done["remaining"] == 0


def test_each_key_has_its_own_threads_even_on_a_public_server(holder, visitor, settings):
    settings.ASKAI_PUBLIC_URL = "https://ask.example"
    bot, other = holder("bot"), holder("other")
    first = bot.ask(QUESTION, "channel-7")
    assert bot.ask("And its fee?", "channel-7").log.input_turns == [first.trace_id]
    assert other.ask("And its fee?", "channel-7").log.input_turns == []
    assert bot.ask("And its fee?", visitor.ask(QUESTION).done["thread_id"]).log.input_turns == []


def test_a_revoked_key_is_refused_at_once_and_everywhere(holder):
    bot = holder("bot")
    trace_id = bot.ask(QUESTION).trace_id
    assert bot.http.get("/api/search?q=etf").status_code == 200
    assert new_key("bot", "--revoke") == ""
    for response in (
        bot.ask(QUESTION).response,
        bot.http.get("/api/search?q=etf"),
        bot.http.post("/api/feedback", json={"trace_id": trace_id, "rating": "up"}),
        bot.http.get("/api/runs"),
    ):
        assert (response.status_code, response.json()["error"]) == (401, "unauthorized")
        assert response.headers["WWW-Authenticate"] == "Bearer"
    assert ChatLog.objects.count() == 1


def test_the_password_of_a_proxy_is_not_taken_for_a_key(visitor, site):
    assert visitor.ask(QUESTION, headers={"Authorization": "Basic YTpi"}).log.api_key == ""


def test_a_key_does_only_what_its_scope_allows(holder):
    bot, deploys = holder("bot"), holder("ci", "--sync")
    assert bot.ask(QUESTION, cacheMode="bypass").refusal == (403, "cache_bypass_forbidden")
    assert bot.ask(QUESTION, traceScope="eval").log.scope == "production"
    assert deploys.ask(QUESTION).refusal == (403, "forbidden")
    assert deploys.http.get("/api/search?q=etf").status_code == 403
    assert [each.http.get("/api/runs").status_code for each in (bot, deploys)] == [403, 403]


def test_a_staff_key_has_its_owners_permissions_for_as_long_as_they_have_them(new_visitor, site):
    reader = new_visitor(**bearer(staff_key("view_chatlog")))
    reply = reader.ask(QUESTION, cacheMode="bypass")
    assert (reply.log.scope, reply.done["remaining"]) == ("admin", 999)
    run = reader.http.get(f"/api/runs/{reply.trace_id}").json()
    assert (run["question"], run["recording"], run["api_key"]) == (QUESTION, None, ApiKey.objects.get().name)
    assert reader.http.get("/admin/").status_code == 302

    User.objects.get().user_permissions.clear()
    assert reader.http.get("/api/runs").status_code == 403
    User.objects.update(is_active=False)
    assert reader.ask(QUESTION).refusal == (401, "unauthorized")
    User.objects.get().delete()
    assert reader.ask(QUESTION).refusal == (401, "unauthorized")


def test_the_admin_shows_a_key_once_and_stores_no_copy(admin_client, new_visitor, site):
    made = admin_client.post(ADD, {"name": "bot", "scope": "ask", "daily_limit": 5})
    secret = re.search(r"askai_[\w-]+", made.text)[0]
    assert "no-store" in made["Cache-Control"]
    bot, key = new_visitor(**bearer(secret)), ApiKey.objects.get()
    assert bot.ask(QUESTION).done["limit"] == 5
    listed = admin_client.get("/admin/chat/apikey/").text
    assert "1 of 5" in listed
    page = admin_client.get(f"/admin/chat/apikey/{key.pk}/change/").text
    assert secret not in f"{listed}{page}{list(ApiKey.objects.values())}"
    assert (
        "already called bot" in admin_client.post(ADD, {"name": "bot", "scope": "ask", "daily_limit": 5}).text
    )

    admin_client.post("/admin/chat/apikey/", {"action": "revoke", "_selected_action": key.pk})
    assert bot.ask(QUESTION).refusal == (401, "unauthorized")


def test_staff_cannot_make_a_key_that_does_more_than_they_may(admin_user):
    client = staff_client("add_apikey", "change_apikey")
    client.post(ADD, {"name": "ci", "scope": "sync", "daily_limit": 5})
    client.post(ADD, {"name": "mine", "scope": "ask", "daily_limit": 5, "owner": admin_user.pk})
    key = ApiKey.objects.get()
    client.post(f"/admin/chat/apikey/{key.pk}/change/", {"scope": "staff", "daily_limit": 7})
    key.refresh_from_db()
    assert (key.name, key.scope, key.daily_limit, key.owner.is_superuser) == ("mine", "ask", 7, False)


def test_the_console_tells_a_keys_traffic_apart(holder, visitor, admin_client):
    keyed, plain = holder("bot").ask(QUESTION), visitor.ask("How do I install Docker?")
    listed = admin_client.get("/admin/chat/chatlog/?key=bot").text
    assert keyed.trace_id[:8] in listed
    assert plain.trace_id[:8] not in listed
    for page in (f"chatlog/{keyed.log.pk}", f"thread/{keyed.log.thread_id}"):
        assert "API key <code>bot</code>" in admin_client.get(f"/admin/chat/{page}/change/").text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["bot"], "already called bot"),
        (["two words"], "letters, numbers"),
        (["x", "--daily-limit", "-1"], "daily_limit"),
        (["x", "--staff", "--owner", "nobody"], "no user named 'nobody'"),
        (["x", "--revoke"], "No key in force"),
        (["--staff"], "name"),
    ],
)
def test_the_command_names_what_is_wrong(db, arguments, cause):
    new_key("bot")
    with pytest.raises(CommandError, match=cause):
        new_key(*arguments)
    assert new_key().startswith("bot  ask  1,000 questions a day")
