"""Nothing is dropped without a word."""

import pytest
from django.core.management import CommandError

from chat.corpus.models import Page
from chat.corpus.sources import Omission
from tests.chat.corpus.ingest.pdfs import lines, pdf


def test_every_kind_of_file_that_is_left_out_is_counted_and_named(folder, ingest, tmp_path):
    names = ["plan.docx", "a.adoc", "old/b.md", ".notes/c.md", "run.py", "logo.svg", ".git/config"]
    folder.write(dict.fromkeys([*names, *(f"img/{n}.png" for n in range(5))], "Text."))
    folder.write({"a.md": "Apples.", "b.md": "---\ndraft: true\n---\nA.", "large.json": " " * 16_000_000})
    (folder.path / "shared").symlink_to(tmp_path)
    printed = ingest(folder.path, "--exclude", "old")
    assert "blog: 1 added, 1 skipped\n" in printed
    assert sorted(line.strip() for line in printed.splitlines() if " × " in line) == [
        "1 × a link to a folder is not followed: add that folder as a source — shared/",
        "1 × draft — b.md",
        "1 × hidden, or among installed packages: move what should be indexed — .notes/",
        "1 × left out by --include or --exclude — old/b.md",
        "1 × office documents are not read: save them as PDF — plan.docx",
        "1 × this markup is not read: index the built site, or convert it to Markdown — a.adoc",
        "2 × code, data and settings are not pages: include in a page what readers should see"
        " — large.json, run.py",
        "6 × pictures, sound and video are not read: put what they say in a page"
        " — logo.svg, img/0.png and 4 more (.png, .svg)",
    ]
    assert Omission.objects.filter(location="img/0.png and 4 more like it").exists()
    assert "Skipped plan.docx: office documents" in ingest(folder.path, "--dry-run")


def test_a_folder_with_nothing_to_read_says_what_it_has(folder, ingest):
    with pytest.raises(CommandError, match=r"no page to index.*a\.docx: office.*b\.txt: plain text"):
        ingest(folder.write({"a.docx": "A", "b.txt": "B"}).path)


def test_a_generator_s_other_folders_are_named_and_its_static_documents_are_read(folder, ingest):
    files = {"hugo.toml": "baseURL = 'https://example.com'", "content/a.md": "Apples.", "notes/b.md": "B."}
    printed = ingest(folder.write(files | {"static/m.pdf": pdf(lines("Jobs run."))}).path)
    assert "1 × outside the folders that the site's pages come from" in printed
    assert "notes/" in printed
    assert Page.objects.filter(url="https://example.com/m.pdf").exists()


@pytest.mark.parametrize(
    ("files", "hidden"),
    [
        ({"mkdocs.yml": "docs_dir: .\nexclude_docs: private/"}, "private/b.pdf"),
        ({"mkdocs.yml": "docs_dir: .\nexclude_docs: '/*.pdf # Only at the top.'"}, "b.pdf"),
        ({"_config.yml": "exclude: [private]", "_posts/2020-01-01-a.md": "A."}, "private/b.pdf"),
        ({"_config.yml": "", "_posts/2020-01-01-a.md": "A."}, "_drafts/b.pdf"),
    ],
)
def test_a_document_that_the_generator_keeps_back_is_not_read(folder, files, hidden):
    found = folder.write(files | dict.fromkeys(("files/a.pdf", hidden), pdf(lines("Jobs run.")))).read()
    assert (found["files/a.pdf"].url, found[hidden].is_error) == ("http://own/files/a.pdf", False)


def test_generated_pages_and_copies_in_a_build_are_left_out_unless_asked_for(folder, ingest):
    names = ("index", "a", "genindex", "genindex-A", "py-modindex", "_modules/quillq", "genindexing")
    files = {f"{name}.html": f"<h1>{name}</h1><p>Text.</p>" for name in names} | {"a.md": "Text."}
    files["search.html"] = '<script src="_static/searchtools.js"></script><p>Activate JavaScript.</p>'
    printed = ingest(folder.write(files | {"m.pdf": pdf(lines("Jobs run."))}).path)
    indexed = sorted(Page.objects.values_list("location", flat=True))
    assert indexed == ["a.html", "genindexing.html", "index.html", "m.pdf"]
    assert "4 × generated indexes and source listings" in printed
    assert "1 added, 4 unchanged" in ingest(folder.path, "--include", "*", "--include", "_modules")
