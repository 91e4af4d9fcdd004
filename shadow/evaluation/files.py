"""Datasets as files: JSON Lines, and CSV as spreadsheets save it."""

import dataclasses
import difflib
import functools
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from chat.terminal import inert_json
from shadow.evaluation import lists, spreadsheets
from shadow.evaluation.cases import Case, Dataset, EvaluationError

MAX_BYTES = 50_000_000
FIELDS = tuple(field.name for field in dataclasses.fields(Case))
LISTS = ("history", "expected_pages", "answers", "required_text", "forbidden_text")

_OTHER_NAMES = {
    "answer": "answers",
    "expected_answer": "answers",
    "expected_answers": "answers",
    "expected_page": "expected_pages",
    "earlier_questions": "history",
    "required": "required_text",
    "forbidden": "forbidden_text",
    "decline": "must_decline",
    "should_decline": "must_decline",
    "language": "lang",
}
_FLAGS = dict.fromkeys(("true", "yes", "y", "1", "1.0", "x", "是"), True) | dict.fromkeys(
    ("false", "no", "n", "0", "0.0", "否"), False
)

# A number is kept as it was written, since an answer that says 2.50 does not say 2.5.
_OBJECT = msgspec.json.Decoder(dict[str, Any], float_hook=str)
_ARRAY = msgspec.json.Decoder(list[dict[str, Any]], float_hook=str)

Record = tuple[int, list[tuple[str, Any]]]
"""A line number, and that line's names and values."""


def read(path: Path) -> Dataset:
    try:
        text = _text_of(path)
        records = _json_records(text) if text.lstrip().startswith(("{", "[")) else _csv_records(text)
        return _dataset(path.name, records)
    except OSError as error:
        raise EvaluationError(f"{path}: {error.strerror}.") from None
    except ValueError as error:
        raise EvaluationError(f"{path}: {error}") from None


def to_json_lines(cases: Iterable[Case]) -> bytes:
    return inert_json(msgspec.json.Encoder().encode_lines(cases).decode()).encode()


def to_csv(cases: Iterable[Case]) -> bytes:
    return spreadsheets.write(FIELDS, map(dataclasses.astuple, cases))


def _text_of(path: Path) -> str:
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise ValueError(f"a dataset may have at most {MAX_BYTES // 10**6} MB.")
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise ValueError('it is not Unicode text. In a spreadsheet, save it as "CSV UTF-8".') from None


def _json_records(text: str) -> Iterator[Record]:
    if text.lstrip().startswith("["):
        yield from _array_records(text)
        return
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if line.strip():
            try:
                record = _OBJECT.decode(line.strip())
            except (msgspec.DecodeError, RecursionError) as error:
                raise ValueError(f"line {number} is not one whole JSON object: {error}.") from None
            yield number, list(record.items())


def _array_records(text: str) -> Iterator[Record]:
    """As pandas writes `orient="records"`. Items are numbered as if each had a line."""
    try:
        records = _ARRAY.decode(text)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(f"it is not one whole JSON array of objects: {error}.") from None
    return enumerate((list(record.items()) for record in records), 1)


def _csv_records(text: str) -> Iterator[Record]:
    for number, cells in spreadsheets.read(text, header_with="question"):
        try:
            yield number, [(n, spreadsheets.items(cell) if _field(n) in LISTS else cell) for n, cell in cells]
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None


@functools.lru_cache
def _field(name: str) -> str:
    name = re.sub(r"[\s-]+", "_", name.strip().lower())
    return _OTHER_NAMES.get(name, name)


def _dataset(name: str, records: Iterable[Record]) -> Dataset:
    cases: dict[str, Case] = {}
    ignored: set[str] = set()
    for number, pairs in records:
        try:
            values = _values(pairs, ignored)
            case = _case({"id": f"line-{number}"} | values)
            if case.id in cases:
                raise ValueError(f"The id {case.id!r} is taken by an earlier case.")
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None
        cases[case.id] = case
    if not cases:
        raise ValueError("it holds no cases.")
    warnings = [f"These fields mean nothing here, and were ignored: {', '.join(sorted(ignored))}."]
    return Dataset(name, tuple(cases.values()), tuple(warnings if ignored else ()))


def _values(pairs: Iterable[tuple[str, Any]], ignored: set[str]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, value in pairs:
        field = _field(name)
        if value in (None, "", [], ()):
            continue
        if field in values:
            raise ValueError(f"{field} is given twice.")
        if field in FIELDS:
            values[field] = value
        elif field not in ignored:
            # A misspelt check that was merely ignored would pass every answer.
            if close := difflib.get_close_matches(field, FIELDS, 1, cutoff=0.85):
                raise ValueError(f"{name!r} is not a field. Did you mean {close[0]}?")
            ignored.add(field or "(unnamed)")
    return values


def _case(values: Mapping[str, Any]) -> Case:
    if "question" not in values:
        raise ValueError("It has no question.")
    case = Case(**{field: _typed(field, value) for field, value in values.items()})
    case.check()
    return case


def _typed(field: str, value: Any) -> Any:
    if field == "must_decline":
        if (flag := _FLAGS.get(str(value).strip().lower())) is None:
            raise ValueError(f"must_decline is {value!r}, where true or false belongs.")
        return flag
    if field in LISTS:
        if isinstance(value, str) and (listed := lists.written(value)) is not None:
            value = listed  # A table that went through CSV on its way to JSON.
        items = value if isinstance(value, list | tuple) else [value]
        return tuple(filter(None, (_text(field, item) for item in items)))
    return _text(field, value)


def _text(field: str, value: Any) -> str:
    if type(value) not in (str, int):
        raise ValueError(f"{field} holds {json.dumps(value)[:60]}, where text belongs.")
    return str(value).strip()
