import pytest

from chat.pipeline import markdown
from chat.turn.saved_settings import SettingError

pytestmark = pytest.mark.usefixtures("site")
HOSTILE = "Hi {site} <img src=x> [here](https://else.example)"


def test_instructions_reach_the_writer_and_retire_cached_answers(visitor, with_model, configure):
    visitor.ask("What is an ETF?")
    configure(instructions="Be brief.\r\nSay $cheers.")
    reply = visitor.ask("What is an ETF?")
    writer, critic = (call.request.system for call in reply.log.recording.load().model_calls)
    assert "Be brief.\nSay $cheers." in writer
    assert "Be brief" not in critic


def test_the_welcome_is_the_greeting_and_opens_the_widget_as_text(visitor, configure):
    configure(welcome_message=HOSTILE)
    greeting = visitor.ask("hello").text
    assert greeting.startswith("Hi {site}")
    assert markdown.destinations(greeting) == []
    assert visitor.http.get("/widget.js").text.endswith(f', "{HOSTILE}");\n')


def test_a_decline_has_the_owners_words_and_no_link_but_the_contact(visitor, configure):
    configure(decline_message=HOSTILE, contact_url="mailto:help@blog.example")
    reply = visitor.ask("Who is Zeus?")
    assert (reply.outcome, reply.text[:9]) == ("declined", "Hi {site}")
    assert markdown.destinations(reply.text) == ["mailto:help@blog.example"]


@pytest.mark.parametrize(
    "url", ["javascript:alert(1)", "//a.example", "data:text/html,x", "https://", "a@b.c"]
)
def test_a_contact_that_is_no_web_or_mail_link_is_refused(configure, url):
    with pytest.raises(SettingError, match="http, https or mailto"):
        configure(contact_url=url)
