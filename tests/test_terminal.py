"""No command lets a visitor's or a page's words drive the owner's terminal."""

import json
import logging
from contextlib import suppress

import pytest
from django.core.management import call_command

from askai.logs import TracedFormatter
from chat.terminal import as_json, inert
from shadow.evaluation import files
from shadow.evaluation.cases import Case

ACTIVE = "\x1b\x9b\u202e\u2066\u200f"
QUESTION = f"How long does kombucha ferment? {ACTIVE}"


@pytest.fixture
def turn(site, visitor):
    site.write("kombucha", f"Kombucha {ACTIVE}", f"Kombucha {ACTIVE} ferments for ten days.")
    reply = visitor.ask(QUESTION)
    rating = {"trace_id": reply.trace_id, "rating": "down", "note": f"Wrong {ACTIVE}"}
    visitor.http.post("/api/feedback", json=rating).raise_for_status()
    return reply.log


def test_every_command_spells_out_control_characters(turn, capsys):
    commands = [
        ["replay_thread", turn.thread_id.hex],
        ["diagnose", turn.trace_id],
        ["review"],
        ["fix", turn.trace_id],
        ["fix", turn.trace_id, "--answer", "A week \u202e"],
        ["fixes"],
    ]
    for command in (
        ["show_run", turn.trace_id],
        ["ask", "How long does kombucha ferment?"],
        *(plain + option for plain in commands for option in ([], ["--json"])),
    ):
        with suppress(SystemExit):
            call_command(*command)
        printed = "".join(capsys.readouterr())
        assert r"\u202e" in printed, command
        assert not set(ACTIVE) & set(printed), command


def test_an_evaluation_leaves_no_control_character_in_its_data(turn, tmp_path, capsys):
    (dataset := tmp_path / "cases.jsonl").write_text(json.dumps({"question": QUESTION, "answers": ["ten"]}))

    call_command("evaluate", dataset, "--out", tmp_path / "out", "--json")

    written = [(tmp_path / "out" / name).read_text() for name in ("results.csv", "evaluation.json")]
    for text in (capsys.readouterr().out, *written):
        assert r"\u202e" in text
        assert not set(ACTIVE) & set(text)


def test_a_dataset_exported_as_json_lines_has_no_control_character():
    assert not set(ACTIVE) & set(files.to_json_lines([Case("one", QUESTION, (QUESTION,))]).decode())


def test_the_log_spells_out_control_characters():
    assert TracedFormatter().format(logging.makeLogRecord({"msg": "a\x1b\u202e"})).endswith(r"a\x1b\u202e")


def test_json_reads_back_the_same_and_ordinary_text_is_untouched():
    ordinary = "課程 שלום 👩\u200d💻\tnext\nline"
    assert inert(ordinary) == ordinary
    assert json.loads(as_json([ordinary, ACTIVE])) == [ordinary, ACTIVE]
