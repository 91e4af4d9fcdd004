"""PDFs, notebooks and descriptions of APIs, in a folder and in a crawl."""

import json
import subprocess
import sys

import pytest

from chat.corpus.ingest.readers import formats
from chat.corpus.ingest.readers.formats import openapi
from chat.corpus.ingest.readers.formats import pdf as pdf_reader
from chat.corpus.models import Page, Passage
from chat.corpus.sources import Omission
from tests.chat.corpus.ingest.pdfs import SCAN, lines, pdf

API = """
openapi: 3.1.0
info: {title: Quillq, version: 1.10, description: A job queue.}
servers: [{url: "https://api.example.com"}]
security: [{key: []}]
paths:
  /jobs:
    parameters: [{$ref: "#/components/parameters/Limit"}]
    get:
      operationId: listJobs
      summary: List jobs.
      tags: [Jobs]
      responses:
        200:
          description: The jobs.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Job"}}}}
    post:
      deprecated: true
      security: []
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Job"}}}}
    delete: {x-internal: true, summary: Wipe everything}
components:
  securitySchemes: {key: {type: apiKey, in: header, name: X-Key}}
  parameters:
    Limit: {name: limit, in: query, description: How many., schema: {type: integer, default: 0, maximum: 100}}
  schemas:
    Job:
      allOf:
        - {type: object, required: [country], properties: {id: &id {type: string, readOnly: true}}}
        - properties:
            country: {type: string, enum: [NO, SE]}
            parent: {$ref: "#/components/schemas/Job"}
            owner: {properties: {id: {<<: *id, format: uuid}}}
"""


def text(document):
    return "\n\n".join(chunk.text for chunk in document.chunks)


def notebook(*cells, **metadata):
    whole = [{"metadata": {}, "cell_type": "code", "outputs": []} | cell for cell in cells]
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": metadata, "cells": whole})


def test_a_pdf_is_cited_by_page_without_its_running_heads(folder):
    said = ["Jobs run in order.", "Retries wait a minute.", "Logs last a week.", "Queues have names."]
    pages = [lines("Acme", top=770) + lines(s) + lines(f"Page {n}", top=30) for n, s in enumerate(said, 1)]
    page = folder.page(pdf(*pages, info="/Title (Quillq manual) /Author (Mira Holt)"), "a/manual.pdf")
    assert (page.url, page.title, page.authors) == (
        "http://own/a/manual.pdf",
        "Quillq manual",
        ("Mira Holt",),
    )
    assert [(c.anchor, c.headings, c.text) for c in page.chunks[1:]] == [
        (f"page={n}", (f"Page {n}",), said[n - 1]) for n in (2, 3, 4)
    ]


def test_a_pdf_keeps_its_paragraphs_rows_and_powers(folder):
    wrapped = lines("A job that fails is tried again after a minute, unless its queue says", "otherwise.")
    rows = lines("Free 10 <jobs>", "Team 500", top=650)
    power = "BT /F 12 Tf 72 600 Td (Up to 10) Tj /F 8 Tf 5 Ts (6) Tj /F 12 Tf 0 Ts ( messages.) Tj ET"
    content = pdf(lines("Limits", top=760, size=24) + wrapped + rows + power, info="/Title (draft2.docx)")
    page = folder.page(content, "a.pdf")
    assert page.title == "Limits"
    assert text(page).split("\n\n")[1:] == [
        "A job that fails is tried again after a minute, unless its queue says otherwise.",
        "Free 10 \\<jobs>",
        "Team 500",
        "Up to 10⁶ messages.",
    ]


LOCKED = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'11' * 32}> /U <{'22' * 32}> >> /ID [<00> <00>]"


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.pdf", pdf(SCAN, SCAN + " " + lines("2")), "is a scan, with no text to read: add a text layer"),
        ("a.pdf", pdf(lines("Secret."), trailer=LOCKED), "needs a password"),
        ("a.pdf", b"<html>Not found</html>", "is damaged, or is not a PDF"),
        ("a.pdf", b"", "is damaged, or is not a PDF"),
        ("a.ipynb", '{"cells": [\n<<<<<<< HEAD', "its JSON is invalid at line 2"),
        ("a.ipynb", "[]", "not a notebook that Jupyter would open"),
        (
            "a.ipynb",
            '{"nbformat": 4, "metadata": {}, "cells": [1]}',
            "not a notebook that Jupyter would open",
        ),
        ("a.yaml", "openapi: 3.0.0\npaths: {/a: [}", "invalid YAML"),
        ("a.yaml", "openapi: 3.0.0\npaths: " + "[" * 100_000, "invalid YAML"),
        ("a.yaml", API.encode("utf-16"), "save it as UTF-8"),
        ("a.json", '{\r"openapi": "3.0.0", "paths": 7}', "describes no operation"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(folder, name, content, reason):
    entry = folder.page(content, name)
    assert (entry.is_error, reason in entry.reason) == (True, True), entry


@pytest.mark.parametrize("name", ["a.pdf", "a.rst", "a.ipynb"])
def test_a_link_to_a_file_outside_the_source_is_not_followed(folder, tmp_path, name):
    (tmp_path / name).write_text("swordfish")
    (folder.write({"b.md": "Text."}).path / name).symlink_to(tmp_path / name)
    assert "outside the source" in folder.read()[name].reason


def test_each_format_has_its_limits(folder, monkeypatch):
    monkeypatch.setattr(pdf_reader, "MAX_PAGES", 1)
    monkeypatch.setattr(openapi, "MAX_OPERATIONS", 2)
    large = notebook({"source": "plot()", "outputs": [{"data": {"image/png": "A" * 6_000_000}}]})
    files = {"a.pdf": pdf(lines("A"), lines("B")), "a.yaml": API, "a.ipynb": large}
    found = folder.write(files | {"b.rst": "a" * (formats.limit(".rst") + 1)}).read()
    assert "has 2 pages, over the limit of 1" in found["a.pdf"].reason
    assert "more operations than the limit of 2" in found["a.yaml"].reason
    assert "larger than the limit of 2,000,000 bytes" in found["b.rst"].reason
    assert text(found["a.ipynb"]) == "```\nplot()\n```"


def test_scanned_pages_among_others_are_reported_at_every_sync(folder, ingest):
    folder.write({"a.pdf": pdf(lines("Jobs run in order."), SCAN, SCAN)})
    for outcome in ("1 added", "1 unchanged"):
        printed = ingest(folder.path)
        assert f"blog: {outcome}\n" in printed
        assert "scanned pages have no text to read: add a text layer" in printed
        assert Omission.objects.get().reason.endswith("(pages 2, 3)")
    assert "scanned" not in ingest(folder.write({"a.pdf": pdf(lines("Jobs run."))}).path)


def test_a_notebook_has_its_text_code_and_results_but_not_what_it_hides(folder):
    printed = {"output_type": "stream", "name": "stdout", "text": ["\x1b[1m3\x1b[0m\n", "4\n"]}
    figure = {"output_type": "display_data", "data": {"text/plain": ["<Figure size 640x480>"]}}
    content = notebook(
        {"cell_type": "markdown", "source": ["# Tour\n", "## Counting jobs\n", "Ask the queue."]},
        {"source": ["count()"], "outputs": [printed, figure, printed | {"name": "stderr"}]},
        {"source": "login('swordfish')", "metadata": {"tags": ["remove-cell"]}, "outputs": [printed]},
        {"source": "#| echo: false\nsetup()"},
        language_info={"name": "python"},
    )
    page = folder.page(content, "tour.ipynb")
    assert (page.url, page.title, page.chunks[0].anchor) == ("http://own/tour/", "Tour", "counting-jobs")
    assert text(page) == "Ask the queue.\n\n```python\ncount()\n```\n\nOutput:\n\n```\n3\n4\n```"


def test_a_notebook_can_be_a_draft_or_of_the_old_format(folder):
    draft = notebook({"cell_type": "raw", "source": "---\ndraft: true\n---"}, {"source": "a()"})
    assert folder.page(draft, "a.ipynb").reason == "draft"
    cells = [{"cell_type": "markdown", "source": ["Jobs run."], "metadata": {}}]
    old = {"nbformat": 3, "nbformat_minor": 0, "metadata": {}, "worksheets": [{"cells": cells}]}
    assert text(folder.page(json.dumps(old), "a.ipynb")) == "Jobs run."


def test_an_api_has_a_page_for_each_operation(folder):
    found = folder.write({"api.yaml": API}).read()
    assert found.pop("api.yaml#delete-jobs").reason == "marked x-internal"
    assert {page.url: page.title for page in found.values()} == {
        "http://own/api.yaml": "Quillq",
        "http://own/api.yaml?operation=listJobs": "List jobs (GET /jobs)",
        "http://own/api.yaml?operation=post-jobs": "POST /jobs",
    }
    assert "version 1.10" in text(found["api.yaml"])
    listing, adding = found["api.yaml#listJobs"], text(found["api.yaml#post-jobs"])
    assert listing.tags == ("Jobs",)
    assert [chunk.text for chunk in listing.chunks] == [
        "List jobs: `GET /jobs`\n\nThe base URL is `https://api.example.com`.",
        "Use an API key in the header `X-Key`.",
        "- `limit` (query, integer, default `0`, maximum `100`): How many.",
        "Status 200: The jobs.\n\nBody: array of Job as `application/json`.\n\n"
        "- `id` (string, read-only)\n- `country` (required, string, one of `NO`, `SE`)\n"
        "- `parent` (object)\n- `owner`\n- `owner.id` (string as uuid, read-only)",
    ]
    assert "deprecated" in adding
    assert "No authentication is needed." in adding
    assert "`id`" not in adding


def test_swagger_2_is_read_and_references_stay_inside_the_source(folder, tmp_path):
    (tmp_path / "secret.json").write_text('{"description": "swordfish"}')
    refs = {"404": "../secret.json", "500": "http://127.0.0.1:9/a.json"}
    body = {"in": "body", "name": "job", "schema": {"$ref": "parts/job.yaml#/Job"}}
    post = {"parameters": [body], "responses": {code: {"$ref": ref} for code, ref in refs.items()}}
    api = {"swagger": "2.0", "paths": {"/jobs": {"post": post}}}
    folder.write({"api.json": json.dumps(api), "parts/job.yaml": "Job: {properties: {n: {$ref: n.yaml}}}"})
    before = folder.write({"parts/n.yaml": "type: integer"}).read()["api.json#post-jobs"]
    assert text(before) == "`POST /jobs`\n\n- `n` (integer)\n\nStatus 404\n\nStatus 500"
    after = folder.write({"parts/n.yaml": "type: string"}).read()["api.json#post-jobs"]
    assert after.fingerprint != before.fingerprint


def test_alternatives_keep_their_own_limits_and_a_second_spelling_of_the_file_is_left_out(folder):
    either = {"oneOf": [{"type": "string"}, {"type": "array", "maxItems": 9}]}
    get = {"parameters": [{"name": "q", "in": "query", "schema": either}]}
    api = json.dumps({"openapi": "3.1.0", "paths": {"/": {"get": get}}})
    [page] = folder.write({"api.json": api, "api.yaml": api}).read().values()
    assert page.chunks[1].text == "- `q` (query, either string; or array, at most `9` items)"


def test_operations_outlast_a_slip_in_their_file_and_open_where_ask_ai_shows_them(folder, ingest, client):
    ingest(folder.write({"api.yaml": API, "a.md": "Apples."}).path)
    assert "X-Key" in client.get("/pages/blog/api.yaml?operation=listJobs").text
    assert "last good version" in ingest(folder.write({"api.yaml": API + "  - ["}).path)
    assert Page.objects.exclude(expires_at=None).count() == 3
    assert "1 removed" in ingest(folder.write({"api.yaml": API.replace(" post:", " x-post:")}).path)


def test_a_crawl_reads_the_documents_that_it_is_linked_to(web, ingest):
    files = {
        "/docs/manual": ("application/pdf", pdf(lines("Jobs run in order."))),
        "/docs/tour.ipynb": ("application/octet-stream", notebook({"source": "count()"})),
        "/docs/guide.rst": ("text/x-rst", "Guide\n=====\n\nRetry.\n\n.. include:: /etc/hostname"),
        "/docs/notes.md": ("text/markdown", "# Notes\n\nLogs last a week."),
        "/docs/api.yaml": ("application/yaml", API),
        "/docs/data.json": ("application/json", "{}"),
    }
    web.pages = {path: (200, {"Content-Type": kind}, body) for path, (kind, body) in files.items()}
    web.pages["/docs/a.pdf"] = (200, {"Content-Type": "application/pdf", "X-Robots-Tag": "noindex"}, b"%PDF")
    linked = [*web.pages, "index.md", "plan.docx", "genindex.html", "_modules/quillq.html", "/other.pdf"]
    web.pages["/docs/"] = "<h1>Docs</h1><p>Read on.</p>" + "".join(f'<a href="{to}"></a>' for to in linked)
    for outcome in ("8 added", "8 unchanged"):
        printed = ingest(f"{web.url}/docs/")
        assert outcome in printed
        for said in (
            "1 × noindex",
            "1 × office",
            "2 × generated",
            "1 × not below",
            "cannot include /etc/host",
        ):
            assert said in printed
    assert ("/docs/manual", 304) in web.log
    assert Passage.objects.get(page__url=f"{web.url}/docs/manual").anchor == "page=1"
    assert Page.objects.filter(url=f"{web.url}/docs/api.yaml?operation=listJobs").exists()


def test_a_description_or_pdf_can_be_a_source_by_itself(web, ingest):
    web.pages["/api.yaml"] = (200, {"Content-Type": "text/plain"}, API)
    web.pages["/a.pdf"] = (200, {"Content-Type": "application/pdf"}, pdf(lines("Jobs run in order.")))
    assert "3 added" in ingest(f"{web.url}/api.yaml")
    assert "1 added" in ingest(f"{web.url}/a.pdf")


def test_markdown_alone_loads_no_other_format_s_library(folder):
    folder.write({"a.md": "Apples.", "package.json": "{}"})
    script = f"""
import pathlib, sys
from chat.corpus.ingest.readers import entries, opening
for page in opening.open_folder(pathlib.Path({str(folder.path)!r}), entries.Options(), "http://a").entries():
    print(page.read().title, *{{"docutils", "pypdfium2", "nbformat", "referencing"}} & {{*sys.modules}})
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "a\n"
