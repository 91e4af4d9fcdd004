import json

from hypothesis import example, given, seed
from hypothesis import strategies as st

from chat.http import events


@seed(1)
@given(st.text())
@example("a\n\nevent: done\r\ndata: {}\u2028\u2029\x85\x0b\x1c")
def test_any_text_is_one_event_that_reads_back_the_same(text):
    name, data, blank = events.frame("token", {"text": text}).decode().splitlines()

    assert (name, blank) == ("event: token", "")
    assert json.loads(data.removeprefix("data: ")) == {"text": text}
