"""Times search, without the reranker, on sites of any size made by shuffling the sentences of smaller ones.

uv run python -m benchmarks.search_speed FOLDER... --questions FILE... [--passages 300 10000 100000]

Vectors come from the tests' stand-in, and a question is embedded before the clock starts, as in a turn.
"""

import argparse
import json
import os
import random
import statistics
import tempfile
import time
from pathlib import Path

import django

from chat.corpus.documents import Chunk, Document
from chat.corpus.ingest.readers.entries import Found, Options
from chat.corpus.queries import CatalogueRequest, SearchRequest
from chat.runtime import loop
from chat.text import sentences
from chat.text.scripts import detect
from tests.support.model_server import ModelServer

PASSAGES_A_PAGE, PAGES_A_WRITE, QUESTIONS = 20, 250, 100


def sentences_by_language(folders: list[Path]) -> dict[str, list[str]]:
    from chat.corpus.ingest.readers import opening

    found: dict[str, list[str]] = {}
    for folder in folders:
        for entry in opening.open_folder(folder, Options("https://sample.example"), "").entries():
            if isinstance(entry, Found) and (page := entry.read()):
                found.setdefault(page.language, []).extend(
                    s for c in page.chunks for s in sentences.split(c.text)
                )
    return found


def page(number: int, stock: dict[str, list[str]]) -> Document:
    chance = random.Random(number)
    language = sorted(stock)[number % len(stock)]
    texts = ["".join(chance.choices(stock[language], k=5)) for _ in range(PASSAGES_A_PAGE)]
    chunks, name = tuple(Chunk((), "", text) for text in texts), f"post-{number}"
    url, tags = f"https://blog.example/{name}/", (f"tag{number % 10}",)
    return Document(name, url, name, texts[0][:30], language, name, chunks, tags=tags)


def grow(passages: int, stock: dict[str, list[str]], server: ModelServer) -> None:
    from chat.corpus.index import store, vectors
    from chat.models import Page, Source

    source, _ = Source.objects.get_or_create(name="shuffled", location="shuffled")
    numbers, started = range(Page.objects.count(), passages // PASSAGES_A_PAGE), time.perf_counter()
    for start in range(0, len(numbers), PAGES_A_WRITE):
        store.apply(source, [page(number, stock) for number in numbers[start : start + PAGES_A_WRITE]])
    stored = time.perf_counter()
    vectors.fill(lambda done, total: server.embedded.clear())
    print(f"\n{passages:,} passages: stored in {stored - started:.1f} s", end=", ")
    print(f"vectors in {time.perf_counter() - stored:.1f} s, load average {os.getloadavg()[0]:.1f}")


async def measure(name: str, questions: list[str]) -> None:
    from chat.corpus.search import catalogue, hybrid
    from chat.providers import embedding

    walls, cpu = [], 0.0
    await hybrid.search(SearchRequest(questions[0], "en"))
    for question in questions:
        await embedding.embed_question(question)
        wall, used = time.perf_counter(), time.process_time()
        await hybrid.search(SearchRequest(question, detect(question), page_index=True))
        walls.append(1000 * (time.perf_counter() - wall))
        cpu += 1000 * (time.process_time() - used) / len(questions)
    wall = time.perf_counter()
    await catalogue.catalogue(CatalogueRequest("tag3", "en"))
    median, p95 = statistics.median(walls), statistics.quantiles(walls, n=20)[-1]
    print(
        f"  {name}: median {median:.1f} ms, p95 {p95:.1f} ms,"
        f" {cpu:.1f} ms of this process's CPU; a catalogue {1000 * (time.perf_counter() - wall):.1f} ms",
        flush=True,
    )


def run(options: argparse.Namespace, home: Path) -> None:
    server = ModelServer()
    os.environ.update(ASKAI_HOME=str(home), DATABASE_URL="", DJANGO_SETTINGS_MODULE="askai.settings")
    os.environ.update(ASKAI_EMBEDDING_BASE_URL=server.url, ASKAI_EMBEDDING_MODEL="stand-in")
    django.setup()
    from askai import schema
    from askai.embedded.postgres import Postgres

    with Postgres(home).lease():
        schema.migrate_if_needed()
        loop.wait(server.start())
        stock = sentences_by_language(options.folders)
        for passages in options.passages:
            grow(passages, stock, server)
            for path in options.questions:
                asked = [json.loads(line)["question"] for line in path.read_text().splitlines()]
                loop.wait(measure(path.parent.name, asked[:QUESTIONS]))
        loop.wait(loop.clean_up())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--questions", nargs="+", type=Path, required=True)
    parser.add_argument("--passages", nargs="+", type=int, default=[300, 10_000, 100_000])
    parser.add_argument("--home", type=Path, help="a data folder to keep the site in, for the next run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o755)  # Postgres does not run as root, and must reach its folder.
        run(arguments, arguments.home or Path(scratch, "home"))
