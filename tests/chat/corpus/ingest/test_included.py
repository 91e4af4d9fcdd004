import pytest

from chat.corpus.ingest.readers.entries import PageError
from chat.corpus.ingest.readers.included import IncludedFiles
from chat.corpus.models import Passage
from tests.chat.corpus.ingest.test_markdown import text_of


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


FILES = {
    "code/a.py": "one\ntwo\nthree\n",
    "code/b.rs": "// ANCHOR: all\nfn a() {\n    // ANCHOR: in\n    b();\n"
    "    // ANCHOR_END: in\n}\n// ANCHOR_END: all\nc",
    "code/c.js": "a\n  // #region in\n  b\n  // #endregion\nc\n",
    "code/d.py": "a\n# --8<-- [start:in]\nb\n# --8<-- [end:in]\nc\n",
    "docs/_part.md": "---\ntitle: Part\n---\nShared.\n\n## Inner\n\nDeep.\n\n## Other\n\nElse.",
    "docs/_hello.mdx": "Hello, {props.name}.",
    "docs/nested.txt": "{{#include ../code/a.py:1}}",
    "_includes/price.html": "<p>It costs {{ include.amount }}.</p>",
    "layouts/shortcodes/legal.md": "No warranty.",
}


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("{* ../code/a.py hl[2] *}", "```py\none\ntwo\nthree\n```"),
        ('{* ../code/a.py ln[1,3:3] title["a"] *}', "a\n\n```py\none\nthree\n```"),
        ("```py\n{!> ../code/a.py[ln:2-3]!}\n```", "```py\ntwo\nthree\n```"),
        ('=== "A"\n    ```\n    --8<-- "code/a.py:2"\n    ```', "A\n\n```\ntwo\nthree\n```"),
        ("```\n--8<--\ncode/d.py:in\n; code/b.rs\ncode/a.py::1\n--8<--\n```", "```\nb\n\none\n```"),
        ("```\n{{#include ../code/a.py:2}}\n```", "```\ntwo\n```"),
        ("```\n{{#rustdoc_include ../code/b.rs:all}}\n```", "```\nfn a() {\n    b();\n}\n```"),
        ("```\n\\{{#include ../code/a.py}}\n```", "```\n{{#include ../code/a.py}}\n```"),
        ("{{#include nested.txt}}", "one"),
        ("<<< @/code/c.js#in{1} [Title]", "Title\n\n```js\nb\n```"),
        ("```md\n<<< @/code/c.js\n```", "```md\n<<< @/code/c.js\n```"),
        ("<!--@include: ./_part.md-->", "Shared.\n\nDeep.\n\nElse."),
        ("<!-- @include: ./_part.md#inner -->", "Deep."),
        ("<!--@include: ../code/a.py{3,}-->", "three"),
        ('{% include price.html amount="$5" %}', "It costs $5."),
        ("{% include_relative _part.md %}", "Shared.\n\nDeep.\n\nElse."),
        ('{{< readfile file="/code/a.py" code="true" >}}', "```py\none\ntwo\nthree\n```"),
        ("{{% legal %}}", "No warranty."),
        ("import Hello from './_hello.mdx'\n\n<Hello name=\"Lu\" />", "Hello, Lu."),
        ("import a from '../code/a.py?raw'\n\n<Code code={a} />", "```py\none\ntwo\nthree\n```"),
    ],
)
def test_an_included_file_is_read_in_its_place(source, shown, folder):
    name = "docs/page.mdx" if source.startswith("import") else "docs/page.md"
    assert text_of(folder.write(FILES).page(source, name)) == shown
    padded = source.replace("\n", " \n") + " "
    assert text_of(folder.page(padded, name)).split() == shown.split()


def test_mkdocs_says_where_snippets_are_and_has_no_other_generators_syntax(folder):
    config = "markdown_extensions:\n  - pymdownx.snippets:\n      base_path: [parts]"
    folder.write({"mkdocs.yml": config, "parts/a.txt": "Shared.", "docs/b.txt": "Unsaid."})
    page = folder.page('--8<-- "a.txt"\n\n`{{#include b.txt}}`', "docs/page.md")
    assert text_of(page) == "Shared.\n\n`{{#include b.txt}}`"


def test_docs_inside_a_project_include_its_code_if_the_project_is_the_source(folder):
    sites = {f"docs/{language}/mkdocs.yml": "site_url: https://a.test" for language in ("de", "en")}
    folder.write(sites | {"pyproject.toml": "", "src/a.py": "run()"})
    page = folder.page("Text.\n\n{* ../../src/a.py *}", "docs/en/docs/a.md")
    assert (page.url, text_of(page)) == ("https://a.test/a/", "Text.\n\n```py\nrun()\n```")
    assert text_of(folder.read("docs/en")["docs/a.md"]) == "Text."


def test_a_page_is_indexed_without_what_it_cannot_include_and_the_owner_is_told(folder):
    found = folder.write(
        {"../key.py": "Secret.", "a.md": "Text.\n\n{* ../key.py *}\n\n{{#include a.md}}"}
    ).read()
    assert text_of(found["a.md"]) == "Text."
    assert "outside the source" in found["a.md → ../key.py"].reason
    assert "includes itself" in found["a.md → a.md"].reason


def test_files_that_multiply_each_other_are_an_error(folder):
    folder.write({f"{n}.txt": f"{{{{#include {n + 1}.txt}}}}" * 9 for n in range(9)})
    assert "limit of 1,000 files" in folder.page("{{#include 0.txt}}").reason


def test_an_edit_to_an_included_file_indexes_its_page_again(folder, ingest):
    ingest(folder.write({"a.md": "{* a.py *}", "b.md": "Other.", "a.py": "old()"}).path)
    assert "1 updated, 1 unchanged" in ingest(folder.write({"a.py": "new()"}).path)
    assert Passage.objects.filter(text__contains="new()").exists()
