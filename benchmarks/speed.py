"""Ask AI beside a peer, in one run, on one Postgres and one stand-in provider.

    python -m benchmarks.speed DATASET [--rounds 1]

DATASET holds pages/, in Markdown, and questions.jsonl, with a `question` on each of at least 600 lines.
The peer is peer.py, whose libraries uv installs on the first run, and the stand-in is instant_provider.py.
"""

import argparse
import json
import shlex
import socket
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from benchmarks import harness
from tests.support.installation import until

STAND_IN = shlex.join([sys.executable, "-m", "benchmarks.instant_provider"])
PEER = shlex.join(["uv", "run", "--script", str(Path(__file__).with_name("peer.py"))])


@dataclass(frozen=True)
class Scenario:
    name: str
    questions: slice
    clients: int
    repeated: bool = False
    delay: float = 0


SCENARIOS = [
    Scenario("warm-up", slice(0, 40), 8),
    Scenario("uncached, 1 client", slice(40, 160), 1),
    Scenario("uncached, 32 clients", slice(160, 400), 32),
    Scenario("repeated, 1 client", slice(40, 400), 1, repeated=True),
    Scenario("repeated, 32 clients", slice(40, 400), 32, repeated=True),
    Scenario("200 at once, 2 s a call", slice(400, 600), 200, delay=2),
]


@contextmanager
def server(command: str, *arguments: object):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    process = subprocess.Popen([*shlex.split(command), str(port), *map(str, arguments)])
    try:
        until(lambda: listening(port) or process.poll() is not None, 300)
        if process.returncode is not None:
            raise SystemExit(f"This ended before it could serve: {command}")
        yield f"http://127.0.0.1:{port}"
    finally:
        process.terminate()
        process.wait()


def listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def run(scenario: Scenario, url: str, questions: list[str], stand_in: str) -> tuple[dict, dict]:
    httpx.post(f"{stand_in}/script", json={"delay": scenario.delay})
    httpx.get(f"{stand_in}/calls")
    asked = questions[scenario.questions] * (3 if scenario.repeated else 1)
    return harness.measure(url, asked, scenario.clients), httpx.get(f"{stand_in}/calls").json()["counts"]


def objections(scenario: Scenario, result: dict, calls: dict | None) -> list[str]:
    """Why a measurement does not count. `calls` is given for Ask AI, whose stages can be told apart."""
    outcomes, cached = result["outcomes"], result["cached"]
    total, answered = sum(outcomes.values()), outcomes.get("answered", 0)
    checks = {
        "a request failed": set(outcomes) <= {"answered", "declined"},
        "under 95% answered": answered >= 0.95 * total,
        "unexpected cache hits": cached >= 0.99 * answered if scenario.repeated else cached <= 0.02 * total,
        "a Writer or Critic call is missing": calls is None
        or min(calls.get("stage:writer", 0), calls.get("stage:critic", 0)) >= answered - cached,
    }
    return [problem for problem, fine in checks.items() if not fine]


def one_round(pages: Path, questions: list[str], stand_in: str, peer_command: str):
    variables = {
        "ASKAI_MODEL": "stand-in",
        "ASKAI_MODEL_BASE_URL": f"{stand_in}/v1",
        "ASKAI_EMBEDDING_MODEL": "stand-in",
        "ASKAI_EMBEDDING_BASE_URL": f"{stand_in}/v1",
        "LANGFUSE_BASE_URL": stand_in,
        "LANGFUSE_PUBLIC_KEY": "pk",
        "LANGFUSE_SECRET_KEY": "sk",
    }
    with ExitStack() as stack:
        askai = stack.enter_context(harness.installation(**variables))
        askai.run("config", "reranker_enabled=false")
        askai.run("ingest", pages, "--base-url", "https://site.example")
        askai.serve()
        askai.sql("CREATE DATABASE peer")
        database = f"postgresql://askai@/peer?host={askai.home / 'postgres'}"
        peer = stack.enter_context(server(peer_command, database, stand_in, pages))
        for scenario in SCENARIOS:
            for name, url in (("Ask AI", askai.url), ("peer", peer)):
                result, calls = run(scenario, url, questions, stand_in)
                if name == "Ask AI":
                    until(lambda: not askai.sql("SELECT 1 FROM exports LIMIT 1"), 120)
                else:
                    time.sleep(6)  # The peer's Langfuse client flushes every five seconds.
                if scenario.name != "warm-up":
                    faults = objections(scenario, result, calls if name == "Ask AI" else None)
                    print(f"{scenario.name:<26}{name:<8}{json.dumps(result)} {faults or ''}", flush=True)
                    yield scenario.name, name, result, faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--stand-in", default=STAND_IN, metavar="COMMAND", help="Another stand-in.")
    parser.add_argument("--peer", default=PEER, metavar="COMMAND", help="Another peer.")
    parser.add_argument("--rounds", type=int, default=3, help="One gives a quick, rougher look.")
    options = parser.parse_args()
    lines = (options.dataset / "questions.jsonl").read_text().splitlines()
    questions = [json.loads(line)["question"] for line in lines]
    if len(questions) < (needed := max(scenario.questions.stop for scenario in SCENARIOS)):
        parser.error(f"DATASET has {len(questions)} questions, and {needed} are needed.")

    results, valid = defaultdict(list), True
    with server(options.stand_in) as stand_in:
        for _ in range(options.rounds):
            for scenario, name, result, faults in one_round(
                options.dataset / "pages", questions, stand_in, options.peer
            ):
                results[scenario, name].append(result)
                valid &= not faults

    print("\n| Median of the rounds | ms | Peer | Times faster | A second | Peer | Times more |")
    for scenario in SCENARIOS[1:]:
        ms, peer_ms, rate, peer_rate = (
            statistics.median(result[figure] for result in results[scenario.name, name])
            for figure in ("p50_ms", "per_second")
            for name in ("Ask AI", "peer")
        )
        cells = (
            scenario.name,
            ms,
            peer_ms,
            f"{peer_ms / ms:.1f}",
            rate,
            peer_rate,
            f"{rate / peer_rate:.1f}",
        )
        print(f"| {' | '.join(map(str, cells))} |")
    if not valid:
        raise SystemExit("This run does not count: see the objections above.")


if __name__ == "__main__":
    main()
