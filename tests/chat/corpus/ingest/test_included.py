import pytest

from chat.corpus.ingest.readers.entries import PageError
from chat.corpus.ingest.readers.included import IncludedFiles


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("../secret.txt", "outside the source"),
        ("{outside}/secret.txt", "outside the source"),
        ("link.txt", "outside the source"),
        ("linked/secret.txt", "outside the source"),
        (".env", "a hidden file"),
        ("missing.txt", "no such file"),
        ("loop.txt", "no such file"),
        ("picture.png", "not UTF-8"),
    ],
)
def test_only_text_inside_the_source_is_included(name, reason, folder, tmp_path):
    folder.write({"../secret.txt": "Secret.", ".env": "KEY=1", "picture.png": b"\x89PNG"})
    (folder.path / "link.txt").symlink_to(tmp_path / "secret.txt")
    (folder.path / "linked").symlink_to(tmp_path)
    (folder.path / "loop.txt").symlink_to("loop.txt")
    included, name = IncludedFiles(folder.path), name.format(outside=tmp_path)
    assert included.read(name, folder.path) is None
    assert included.refused[name].startswith(reason)


def test_a_page_may_include_only_so_much(folder):
    included = IncludedFiles(folder.write({"b/a.txt": "a" * 3_000_000}).path)
    assert included.read("a.txt", folder.path, folder.path / "b")[0] == folder.path / "b/a.txt"
    with pytest.raises(PageError, match="5,000,000 bytes"):
        included.read("b/a.txt", folder.path)
