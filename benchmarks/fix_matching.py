"""How far a written answer carries: to rewordings, to near misses, and to other questions.

    python -m benchmarks.fix_matching [--errors] [FILE...]

Each line of a file has a `question`, its `rewordings` and its `near_misses`. The other lines' questions and
rewordings are the other questions. It needs the local embedding model, and no index.
"""

import argparse
import itertools
import json
import os
from pathlib import Path

import django

QUESTIONS = Path(__file__).parent / "questions"


async def measure(name: str, rows: list[dict], errors: bool) -> None:
    from chat.corpus.fixes import matching
    from chat.corpus.fixes.rules import Answer
    from chat.corpus.queries import Asked
    from chat.providers import embedding

    await embedding.warm_up()
    matched = {"rewordings": [], "near_misses": [], "others": []}
    for row in rows:
        fix = [Answer(1, Asked(row["question"]), "Yes.")]
        others = [q for r in rows if r is not row for q in (r["question"], r["rewordings"][0])]
        for kind, results in matched.items():
            for question in row.get(kind, others):
                results.append(await matching.best(fix, Asked(question)) is not None)
                if errors and results[-1] != (kind == "rewordings"):
                    print(f"  {kind}: {row['question']} | {question}")
    print(f"{name}:", ", ".join(f"{kind} {sum(found)}/{len(found)}" for kind, found in matched.items()))


async def neighbours() -> None:
    """Each reader's question as a fix, against the site's other questions that other pages answer."""
    from chat.corpus.fixes import matching
    from chat.corpus.fixes.rules import Answer
    from chat.corpus.queries import Asked

    rows = [row for row in read(QUESTIONS / "readers-fitting.jsonl") if not row.get("history")]
    found = [
        await matching.best([Answer(1, Asked(one["question"]), "Yes.")], Asked(other["question"]))
        for one, other in itertools.permutations(rows, 2)
        if one["site"] == other["site"]
        and (pages := set(one.get("expected_pages", ())))
        and pages.isdisjoint(other.get("expected_pages", ()))
    ]
    print(f"Readers: others {sum(map(bool, found))}/{len(found)}")


def read(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(QUESTIONS.glob("fix-rewordings*")))
    parser.add_argument("--errors", action="store_true", help="print each pair that is judged wrongly")
    options = parser.parse_args()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "askai.settings")
    django.setup()
    from chat.runtime import loop

    for path in options.files:
        loop.wait(measure(path.name, read(path), options.errors))
    loop.wait(neighbours())


if __name__ == "__main__":
    main()
