"""Times `askai ingest` on a large site made from smaller ones: the first sync, no change, and one edit.

uv run python benchmarks/ingest_speed.py FOLDER [FOLDER ...] [--pages 1700] [--megabytes 25]
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from chat.corpus.ingest.readers import files, front_matter


def make_site(samples: list[Path], site: Path, pages: int, megabytes: float) -> None:
    """Each page is a few sample pages end to end, under front matter of its own."""
    texts = (files.decode(path.read_bytes()) for folder in samples for path in sorted(folder.rglob("*.md")))
    bodies, chance, written = [front_matter.split(text)[1] for text in texts], random.Random(0), 0
    site.mkdir()
    for number in range(1, pages + 1):
        text = f"---\ntitle: Post {number}\ndate: 2024-01-01\ntags: [a, b{number % 50}]\n"
        text += f"tldr: In short.\n---\nPost {number} starts here.\n"
        while written + len(text.encode()) < megabytes * 1e6 * number / pages:
            text += "\n" + chance.choice(bodies)
        written += (site / f"{number}.md").write_bytes(text.encode())


def timed(label: str, *arguments: str | Path) -> None:
    command = [sys.executable, "-m", "askai", *arguments]
    start, before = time.perf_counter(), os.times()
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    seconds, after = time.perf_counter() - start, os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    print(f"{label}: {seconds:.1f} s, {cpu:.1f} s of CPU  ({printed.splitlines()[0]})", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", nargs="+", type=Path)
    parser.add_argument("--pages", type=int, default=1700)
    parser.add_argument("--megabytes", type=float, default=25)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o755)  # Postgres does not run as root, and must reach its folder.
        os.environ["ASKAI_HOME"] = f"{scratch}/home"
        os.environ.pop("DATABASE_URL", None)
        site = Path(scratch, "site")
        make_site(arguments.samples, site, arguments.pages, arguments.megabytes)
        timed("Making the database", "sources")
        timed("First sync, to keyword search", "ingest", site, "--no-wait")
        timed("No change", "ingest", site, "--no-wait")
        with (site / "1.md").open("a") as page:
            page.write("\nOne more line.\n")
        timed("One page edited", "ingest", site, "--no-wait")
    print(f"Load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
