import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shadow.evaluation import files
from shadow.evaluation.cases import Case, EvaluationError

CASE = Case("a", '費用, "多少"?', expected_pages=("etf", "fees"), answers=("0.2%", "1,000"))


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("files") / "cases"

    def read(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return files.read(path)

    return read


@pytest.mark.parametrize(
    "content",
    [
        '\ufeffid,question,expected_pages,answers\r\na,"費用, ""多少""?",etf|fees,"0.2%|1,000"\r\n,,,\r\n',
        'sep=;\nID;Question;Expected Pages;Answer;\na;"費用, ""多少""?";etf | fees;"0.2%\n1,000";\n',
        'Mine\n\nid\tquestion\texpected_pages\tanswers\na\t費用, "多少"?\tetf|fees\t["0.2%", "1,000"]',
        files.to_csv([CASE]).decode("utf-8-sig").encode("utf-16"),
        b"\xef\xbb\xbf" + files.to_json_lines([CASE]).replace(b"\n", b"\r\n\r\n"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(read, content):
    assert read(content).cases == (CASE,)


_TEXT = st.text("a字'=+-@|;,\"[]1\n\t \u2028", min_size=1, max_size=6).map(str.strip).filter(bool)
_TEXTS = st.lists(_TEXT, max_size=3).map(tuple)


@given(st.builds(Case, _TEXT, _TEXT, _TEXTS, _TEXTS, _TEXTS))
def test_an_export_reads_back_unchanged(read, case):
    assert read(files.to_csv([case])).cases == read(files.to_json_lines([case])).cases == (case,)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "neither JSON Lines nor CSV"),
        ("question,answers\n", "holds no cases"),
        ('{"question": "a"}\n{"question": ', "line 2 is not one whole JSON object"),
        ('{"question": "a", "id": 1}\n{"question": "b", "id": "1"}', "line 2: The id '1' is taken"),
        ('{"question": "a", "forbiden_text": "b"}', "Did you mean forbidden_text"),
        ('{"question": "a", "answers": [["b"]]}', "where text belongs"),
        ('{"question": "a", "must_decline": "maybe"}', "where true or false belongs"),
        ('{"question": "a", "must_decline": true, "answers": "b"}', "cannot also expect"),
        ('{"question": "a\\u0000"}', "NUL"),
        ("question,forbidden_text\nWhy?,\x1b[32mweekly", "control character"),
        ('[{"question": "a"}', "not one whole JSON array"),
        ("question\n" + "a" * 4001, "line 2: .*too long"),
        ("question,answers\nWell, why?,because\n", "line 2 has more cells"),
        ('question,answers\nWhy?,a\n"How?,b\nWhen?,c\n', "line 3 is not valid CSV"),
        ("question\n費用多少".encode("big5"), "CSV UTF-8"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_file_is_refused_with_its_line_and_cause(read, content, cause):
    with pytest.raises(EvaluationError, match=cause):
        read(content)


def test_a_json_array_is_read_with_its_numbers_as_written(read):
    (case,) = read(
        '[\n{"question": "Why?", "answers": [2.50, 7], "must_decline": 0.0, "lang": null}\n]'
    ).cases

    assert (case.answers, case.must_decline) == (("2.50", "7"), False)


def test_unknown_fields_are_named(read):
    (warning,) = read("question,owner\nWhy?,me").warnings

    assert "owner" in warning


@pytest.mark.parametrize(
    ("cell", "items"),
    [
        ("['30 days', 'weekly']", ("30 days", "weekly")),
        ("['30 days' 'weekly']", ("30 days", "weekly")),
        ("['30 days'\n 'weekly']", ("30 days", "weekly")),
        ("[np.str_('30 days'), np.int64(7), nan]", ("30 days", "7")),
        ("array(['30 days', 'weekly'], dtype=object)", ("30 days", "weekly")),
        ("('weekly',)", ("weekly",)),
        ("{'30 days', 'weekly'}", ("30 days", "weekly")),
        ('c("30 days", "weekly")', ("30 days", "weekly")),
        ("[“30 days”, “每週”]", ("30 days", "每週")),
        ('"30 days", "weekly"', ("30 days", "weekly")),
        ("""["it's", 'a|b', "\\u9031", 2.50]""", ("it's", "a|b", "週", "2.50")),
        ("[]", ()),
        *((text, (text,)) for text in ("[beta]", "(30)", '"Yes"', "[docs](/docs)", '{"a": 1, "b": 2}')),
    ],
)
def test_a_list_in_one_cell_or_string_is_read_as_its_items(read, cell, items):
    quoted = cell.replace('"', '""')
    for content in (
        f'question,forbidden_text\nWhy?,"{quoted}"',
        json.dumps({"question": "Why?", "forbidden_text": cell}),
    ):
        assert read(content).cases[0].forbidden_text == items


@pytest.mark.parametrize(
    "cell", ["[30 days, weekly]", "['30 days', 'weekly'", "['a', ['b']]", "{daily,weekly}"]
)
def test_a_list_that_cannot_be_read_is_refused(read, cell):
    with pytest.raises(EvaluationError, match=r"line 2: .* looks like a list"):
        read(f'question,forbidden_text\nWhy?,"{cell}"')
