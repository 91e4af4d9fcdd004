import pytest

from chat.models import ChatLog, Counter

QUESTION = "How does sourdough bread rise?"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("{", "not valid JSON"),
        (b'{"message": "\xff"}', "not valid JSON"),
        ("[" * 30_000, "not valid JSON"),
        ("[]", "Expected `object`"),
        ("{}", "`message`"),
        ('{"message": 5}', "$.message"),
        ('{"message": " \\n"}', "message is empty"),
        ('{"message": "%s"}' % ("x" * 4001), "too long"),
        ('{"message": "a\\u0000b"}', "NUL"),
        ('{"message": "a\\ud800b"}', "lone surrogate"),
        ('{"message": "a", "thread_id": "\\udc00"}', "thread_id contains a lone surrogate"),
        ('{"message": "a", "thread_id": 7}', "$.thread_id"),
        ('{"message": "a", "thread_id": "%s"}' % ("x" * 129), "thread_id is too long"),
        ('{"message": "a", "cacheMode": "never"}', "$.cacheMode"),
        ('{"message": "a", "cacheMode": "\\ud800"}', "surrogate"),
        ('{"message": "a", "traceScope": "mine"}', "$.traceScope"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_is_refused_by_its_cause_and_costs_nothing(visitor, body, cause):
    reply = visitor.post(body)

    assert reply.refusal == (400, "invalid_request")
    assert cause in reply.response.json()["message"]
    assert not Counter.objects.exists()
    assert not ChatLog.objects.exists()


def test_other_content_types_methods_hosts_and_sizes_are_refused(visitor):
    assert visitor.post('{"message": "a"}', "text/plain").refusal == (415, "invalid_request")
    assert visitor.post(" " * 70_000).refusal == (413, "too_large")
    assert visitor.http.get("/api/chat").status_code == 405
    assert visitor.ask("a", headers={"Host": "rebound.example"}).refusal == (400, "invalid_request")


def test_the_longest_message_is_answered(visitor, site):
    assert visitor.ask("😀" * 4000).outcome == "declined"


def test_public_bypass_is_refused_before_quota(visitor):
    assert visitor.ask(QUESTION, cacheMode="bypass").refusal == (403, "cache_bypass_forbidden")
    assert not Counter.objects.exists()


def test_public_traffic_is_production_whatever_it_asks_for(visitor):
    assert visitor.ask(QUESTION, traceScope="eval").log.scope == "production"


def test_staff_choose_their_scope_and_have_no_quota(staff, configure):
    configure(visitor_daily_limit=0)

    plain, chosen = staff.ask(QUESTION), staff.ask(QUESTION, traceScope="eval", cacheMode="bypass")

    assert (plain.log.scope, plain.done["remaining"]) == ("admin", None)
    assert (chosen.log.scope, chosen.log.cache_mode) == ("eval", "bypass")


def test_the_staff_cookie_counts_only_from_the_servers_own_origin(staff, site, server):
    assert staff.ask(QUESTION, headers={"Origin": server}).log.scope == "admin"
    assert staff.ask(QUESTION, headers={"Origin": "https://blog.example"}).log.scope == "production"


@pytest.mark.parametrize("flag", ["is_staff", "is_active"])
def test_a_session_of_someone_who_is_no_longer_staff_is_public(staff, admin_user, flag):
    setattr(admin_user, flag, False)
    admin_user.save()

    assert staff.ask(QUESTION, cacheMode="bypass").refusal == (403, "cache_bypass_forbidden")


@pytest.mark.parametrize("value", ["abcdef0123456789", "eyJ1c2VyIjoxfQ.Zx.y"])
def test_the_host_sites_own_session_cookie_is_left_alone(visitor, value):
    reply = visitor.ask(QUESTION, headers={"Cookie": f"session={value}"})

    assert reply.done["remaining"] == 49
    assert "Set-Cookie" not in reply.response.headers


def test_indexed_sites_and_their_www_twins_may_embed_the_widget(visitor, site):
    for origin in ("https://blog.example", "https://www.blog.example"):
        preflight = visitor.http.options("/api/chat", headers={"Origin": origin})
        assert (preflight.status_code, preflight.headers["Access-Control-Allow-Origin"]) == (204, origin)
    for origin in ("https://blog.example.org", "http://blog.example", "null"):
        assert visitor.ask(QUESTION, headers={"Origin": origin}).refusal == (403, "origin_forbidden")


def test_listed_origins_add_to_the_indexed_ones(visitor, site, settings):
    settings.ASKAI_ALLOWED_ORIGINS = ["https://Other.example/"]

    assert visitor.ask(QUESTION, headers={"Origin": "https://other.example"}).outcome == "quoted"
    assert visitor.ask(QUESTION, headers={"Origin": "https://blog.example"}).outcome == "quoted"
    assert visitor.ask(QUESTION, headers={"Origin": "https://third.example"}).refusal[0] == 403
