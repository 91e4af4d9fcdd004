from observability.diffs import word_diff


def test_chinese_is_compared_by_character_and_nothing_is_lost():
    before, after = " 正2 每天重設。\n\nIt resets daily.", "正2 每週重設。\n\nIt resets weekly. "
    pieces = list(word_diff(before, after))

    assert ("removed", "天") in pieces
    assert "".join(text for kind, text in pieces if kind != "added") == before
    assert "".join(text for kind, text in pieces if kind != "removed") == after
