import hashlib
import textwrap

import pytest

from tests.chat.corpus.ingest.pdfs import lines, pdf

CONF = """
import os
raise SystemExit("This file was run")
project = "Quillq"
version = "2.1"
html_baseurl = f"https://example.com/{version}/"
extensions = ["sphinx.ext.autodoc"]
extensions.append("myst_parser")
exclude_patterns = ["drafts", "*.inc.rst"]
html_static_path = ["_static"]
myst_enable_extensions = ["colon_fence", "substitution"]
extlinks = {"bug": ("https://example.com/bugs/%s", "bug %s")}
rst_epilog = ".. |limit| replace:: 30 seconds"
"""


@pytest.fixture
def project(folder):
    return folder.write({"conf.py": CONF, "setup.rst": "Setup\n=====\n\n.. _tls:\n\nUse TLS\n-------\n\nDo."})


def read(project, source, name="a.rst"):
    return "\n\n".join(chunk.text for chunk in project.page(textwrap.dedent(source), name).chunks)


def test_pages_and_files_are_where_sphinx_puts_them(project):
    manual = pdf(lines("Jobs run."))
    files = dict.fromkeys(("b/index.rst", "b/c.md", "b/d.inc.rst", "e.inc.rst", "drafts/f.rst"), "Text.")
    files |= dict.fromkeys(("b/m.pdf", "b/figure.pdf", "_static/s.pdf"), manual)
    files |= {"index.rst": "Get :download:`it <b/m.pdf>`.", "_templates/sidebar.html": "<p>Menu</p>"}
    found = project.write(files).read()
    assert {
        at: getattr(page, "url", "").removeprefix("https://example.com/2.1") for at, page in found.items()
    } == {
        **{"index.rst": "/", "setup.rst": "/setup.html", "b/index.rst": "/b/", "b/c.md": "/b/c.html"},
        **{"b/d.inc.rst": "/b/d.inc.html", "e.inc.rst": "", "drafts/f.rst": "", "b/figure.pdf": ""},
        "b/m.pdf": f"/_downloads/{hashlib.md5(b'b/m.pdf').hexdigest()}/m.pdf",
        "_static/s.pdf": "/_static/s.pdf",
    }


@pytest.mark.parametrize(
    ("name", "heading", "label"), [("a.rst", "{}\n" + "-" * 20, ".. _{}:\n"), ("a.md", "## {}", "({})=")]
)
def test_headings_get_the_ids_of_docutils(project, name, heading, label):
    titles = ["2. What's `new`?", "Café", "安装", "Café", "升级"]
    sections = [f"{heading.format(title)}\n\nText.\n\n" for title in titles]
    sections[-1] = f"{label.format('upgrading')}\n{sections[-1]}"
    title = "Title\n=====" if name == "a.rst" else "# Title"
    page = project.page(f"{title}\n\n{''.join(sections)}", name)
    assert [chunk.anchor for chunk in page.chunks] == ["what-s-new", "cafe", "id1", "id2", "upgrading"]


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("See :ref:`tls`, :doc:`setup` and :ref:`this <tls>`.", "See Use TLS, Setup and this."),
        ("Call :py:meth:`~quillq.Queue.put` (:bug:`7`, :pep:`8#x`).", "Call `put()` (bug 7, PEP 8)."),
        (r"|project| waits |limit| for 10\ :sup:`6` ``jobs``.", "Quillq waits 30 seconds for 10⁶ `jobs`."),
        (".. versionchanged:: 2.0\n   It is *on*.", "Changed in version 2.0: It is on."),
        (
            ".. code-block:: sh\n   :caption: Start\n   :linenos:\n\n   run <a>",
            "Start\n\n```sh\nrun <a>\n```",
        ),
        (".. tabs::\n\n   .. tab:: Debian\n\n      Use apt.", "Debian\n\nUse apt."),
        (".. only:: html and not internal\n\n   Yes.\n\n.. only:: internal\n\n   No.", "Yes."),
        ("Yes.\n\n.. toctree::\n\n   setup\n\n.. todo:: No.\n\n.. contents::\n\n.. No.", "Yes."),
        (".. list-table::\n   :header-rows: 1\n\n   * - Plan\n   * - Free", "| Plan |\n| --- |\n| Free |"),
        (".. math::\n   :label: a\n\n   x^2", "$x^2$"),
    ],
)
def test_sphinx_s_markup_reads_as_it_is_shown(project, source, shown):
    assert read(project, source) == shown


def test_myst_has_directives_roles_and_substitutions(project):
    source = """\
        ---
        myst: {substitutions: {wait: a minute}}
        ---
        {{ project }} waits {{ wait }}, not {{ 7 * 7 }}. See {ref}`tls` and [](setup.rst).

        :::{tab-item} Debian
        Call {func}`run`.
        :::

        % No.

        ```{eval-rst}
        .. deprecated:: 3.0 Use queues.
        ```
        """
    assert read(project, source, "a.md").split("\n\n") == [
        "Quillq waits a minute, not {{ 7 * 7 }}. See Use TLS and Setup.",
        *("Debian", "Call `run()`.", "Deprecated since version 3.0: Use queues."),
    ]


def test_an_entry_of_an_api_is_cited_by_its_own_id(project):
    source = ".. module:: quillq\n\n.. class:: Queue(name)\n\n   Holds jobs.\n\n"
    source += "   .. method:: put(job)\n\n      Adds."
    chunks = project.page(f"{source}\n\n.. envvar:: QUILLQ_URL\n\n   Where.", "a.rst").chunks
    assert [(chunk.anchor, chunk.text) for chunk in chunks] == [
        ("quillq.Queue", "`Queue(name)`: Holds jobs."),
        ("quillq.Queue.put", "`put(job)`: Adds."),
        ("envvar-QUILLQ_URL", "`QUILLQ_URL`: Where."),
    ]


CODE = "import os\n\nclass Queue:\n    # begin\n    def put(self):\n        pass\n    # end\n"


@pytest.mark.parametrize(
    ("options", "shown"),
    [
        (":lines: 1,3", "import os\nclass Queue:"),
        (":pyobject: Queue.put", "def put(self):\n    pass"),
        (":start-after: begin\n:end-before: end", "def put(self):\n    pass"),
        (":start-at: pass", "    pass\n# end"),
    ],
)
def test_literalinclude_takes_the_part_that_is_asked_for(project, options, shown):
    project.write({"code/q.py": CODE})
    rst = f".. literalinclude:: ../code/q.py\n{textwrap.indent(options, '   ')}"
    myst = f"```{{literalinclude}} /code/q.py\n{options}\n```"
    assert read(project, rst, "b/a.rst") == read(project, myst, "b/c.md") == f"```\n{shown}\n```"


def test_included_text_has_its_sections_and_an_edit_to_it_is_noticed(project):
    project.write(
        {"a.txt": "No.\n.. start\n\nMore\n----\n\nYes.", "b.txt": "## More\n\nYes.", "c.csv": "a,b"}
    )
    sources = {
        "a.rst": "A\n=\n\n.. include:: a.txt\n   :start-after: .. start\n",
        "b.md": "# B\n\n```{include} b.txt\n```",
        "c.rst": "C\n=\n\n.. include:: b.txt\n   :parser: myst_parser.sphinx_\n",
    }
    for name, source in sources.items():
        assert [(c.anchor, c.text) for c in project.page(source, name).chunks] == [("more", "Yes.")]
    before = project.page(".. csv-table::\n   :file: c.csv", "d.rst")
    assert "| a | b |" in before.chunks[0].text
    assert project.write({"c.csv": "a,c"}).read()["d.rst"].fingerprint != before.fingerprint


def test_nothing_is_read_from_outside_the_source_and_the_owner_is_told(project, tmp_path, web, ingest):
    (secret := tmp_path / "secret.txt").write_text("swordfish")
    ways = [
        ".. include:: ../secret.txt",
        f".. literalinclude:: /{secret}",
        ".. csv-table::\n   :file: ../secret.txt",
    ]
    ways += [f".. raw:: html\n   :file: {secret}", f".. raw:: html\n   :url: {web.url}"]
    ways += [f".. csv-table::\n   :url: {web.url}", f".. image:: {secret}\n   :loading: embed"]
    assert read(project, "\n\n".join(["Text.", *ways, ".. autoclass:: Queue"])) == "Text."
    assert read(project, "Text.\n\n```{include} ../secret.txt\n```", "b.md") == "Text."
    assert not web.log
    printed = ingest(project.path)
    assert "2 × indexed, but cannot include ../secret.txt: outside the source" in printed
    assert "what autodoc takes from docstrings is not in the source: index the built site" in printed


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (":nosearch:\n\nA\n=\n\nText.", "noindex"),
        (".. A comment.\n\n:orphan:\n:draft: true\n\nText.", "draft"),
        (".. meta::\n   :robots: noindex\n\nText.", "noindex"),
        (".. meta::\n   :http-equiv=refresh: 3; url=b.html\n\nMoved.", "a redirect"),
        ("Text.\n\n.. include:: a.rst", "does a.rst include itself?"),
        ("x" * 10_001, "a line longer than the limit of 10,000 characters"),
        ("+---+\n| a\n+---+", "markup near line"),
    ],
    ids=range(7),
)
def test_a_page_that_is_left_out_says_why(project, source, reason):
    assert reason in project.page(source, "a.rst").reason


def test_a_project_s_folder_is_read_as_its_documentation(folder):
    files = {"pyproject.toml": "", "README.rst": "Jobs run.", "docs/source/conf.py": "project = 'Quillq'"}
    files |= {"docs/source/a.rst": ".. include:: ../../README.rst", "docs/source/b.md": "Not built."}
    found = folder.write(files).read(base_url="https://example.com")
    assert "Sphinx is not seen to publish it" in found.pop("docs/source/b.md").reason
    assert [(p.url, p.chunks[0].text) for p in found.values()] == [
        ("https://example.com/a.html", "Jobs run.")
    ]


def test_restructured_text_needs_no_project(folder):
    page = folder.page("---\nFAQ\n---\n\n:date: 2020-01-02\n:tags: tea, rice\n\nAsk.", "faq.rst")
    assert (page.url, page.title, page.tags) == ("http://own/faq/", "FAQ", ("tea", "rice"))
    assert str(page.published_on) == "2020-01-02"
