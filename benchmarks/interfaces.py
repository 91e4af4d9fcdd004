"""Time the commands on a small and a ten-times input, each protocol beside `/api/chat`, and the cache.

    python -m benchmarks.interfaces DATASET [--only commands|protocols|cache]

DATASET holds pages/ and at least 500 questions.jsonl. Chat and embeddings come from a scripted provider.
"""

import argparse
import json
import random
import statistics
import time
from http.client import HTTPConnection
from pathlib import Path

import httpx

from benchmarks import harness, stand_ins

MCP_VERSION = "2026-07-28"
GROW_CACHE = """
INSERT INTO cache_entries SELECT (jsonb_populate_record(entry, jsonb_build_object(
    'id', gen_random_uuid(), 'key', gen_random_uuid(), 'signature', gen_random_uuid()))).*
FROM cache_entries entry, generate_series(1, %s - (SELECT count(*) FROM cache_entries))
WHERE entry.id = (SELECT id FROM cache_entries LIMIT 1)
"""


def time_command(askai, label: str, *arguments: object) -> None:
    seconds = []
    for _ in range(3):
        started = time.perf_counter()
        askai.run(*arguments)
        seconds.append(time.perf_counter() - started)
    print(f"| {label} | {statistics.median(seconds):.2f} s |", flush=True)


def commands(askai, lines: list[str], questions: list[str]) -> None:
    for command in ("config", "admin_cookie"):
        time_command(askai, f"`{command}`", command)
    time_command(askai, "`ask`", "ask", questions[0])
    for turns in (10, 100):
        for question in questions[:turns]:
            reply = httpx.post(f"{askai.url}/api/chat", json={"message": question, "thread_id": f"t{turns}"})
        time_command(askai, f"`replay_thread`, {turns} turns", "replay_thread", f"t{turns}")
    for command in ("show_run", "diagnose"):
        time_command(askai, f"`{command}`", command, reply.headers["X-Trace-Id"])
    for cases in (50, 500):
        dataset = askai.home / "cases.jsonl"
        dataset.write_text("\n".join(lines[:cases]))
        time_command(askai, f"`evaluate`, {cases} cases", "evaluate", dataset)


def _callers(key: str) -> dict:
    """For each way to ask: its path, its headers, and the body for a question."""
    keyed, accept = {"Authorization": f"Bearer {key}"}, {"Accept": "application/json, text/event-stream"}
    modern = {"Mcp-Protocol-Version": MCP_VERSION, "Mcp-Method": "tools/call", "Mcp-Name": "ask"}
    meta = {
        f"io.modelcontextprotocol/{k}": v
        for k, v in (("protocolVersion", MCP_VERSION), ("clientCapabilities", {}))
    }

    def completion(question, **more):
        return {"model": "askai", "messages": [{"role": "user", "content": question}], **more}

    def tool_call(question, **more):
        params = {"name": "ask", "arguments": {"question": question}, **more}
        return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}

    return {
        "`/api/chat`": ("/api/chat", {}, lambda q: {"message": q}),
        "`/api/chat` with a key": ("/api/chat", keyed, lambda q: {"message": q}),
        "OpenAI": ("/v1/chat/completions", keyed, completion),
        "OpenAI, streamed": ("/v1/chat/completions", keyed, lambda q: completion(q, stream=True)),
        f"MCP {MCP_VERSION}": ("/mcp", accept | modern, lambda q: tool_call(q, _meta=meta)),
        "MCP 2025-11-25": ("/mcp", accept | {"Mcp-Protocol-Version": "2025-11-25"}, tool_call),
    }


def protocols(askai, questions: list[str]) -> None:
    """Each question goes every way, in a random order, so that all meet the same load and the same caches."""
    callers = _callers(askai.run("api_key", "benchmark", "--daily-limit", 10**9).stdout.strip())
    http, columns = HTTPConnection(askai.url.removeprefix("http://")), []

    def seconds(name: str, question: str) -> float:
        path, headers, body = callers[name]
        started = time.perf_counter()
        http.request(
            "POST", path, json.dumps(body(question)).encode(), headers | {"Content-Type": "application/json"}
        )
        reply = http.getresponse().read()
        assert b'"outcome"' in reply, reply
        return time.perf_counter() - started

    for cached in (False, True):
        askai.run("config", f"semantic_cache_enabled={cached}")
        http.close()  # The server may have dropped it meanwhile.
        time.sleep(1)  # For the server to read the setting.
        times = {name: [] for name in callers}
        for question in questions:
            seconds("`/api/chat`", question)
            for name in random.sample(list(callers), len(callers)):
                times[name].append(seconds(name, question))
        columns.append({name: statistics.median(each) for name, each in times.items()})
    print("| | Not cached | Cached |")
    for name in callers:
        cells = (f"{1000 * m[name]:.1f} ms ({m[name] / m['`/api/chat`']:.2f}×)" for m in columns)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def cache(askai, questions: list[str]) -> None:
    harness.measure(askai.url, questions, clients=4)
    for entries in (1000, 100_000):
        askai.sql(GROW_CACHE, [entries])
        askai.sql("VACUUM ANALYZE")
        askai.sql("CHECKPOINT")
        polite = "Please, " if entries == 1000 else "Hello, "  # New words each time, so they are embedded.
        for kind, asked in (("repeated", questions), ("reworded", [polite + q for q in questions])):
            result = harness.measure(askai.url, asked, clients=1)
            print(f"| {entries:,} entries, {kind} | {result['p50_ms']} ms | {result['cached']} hits |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--only", choices=["commands", "protocols", "cache"])
    options = parser.parse_args()
    dataset = options.dataset
    lines = (dataset / "questions.jsonl").read_text().splitlines()
    questions = [json.loads(line)["question"] for line in lines]
    with stand_ins.running() as (provider, _, variables):
        provider.critic_seconds = 0
        with harness.installation(**variables | {"LANGFUSE_BASE_URL": ""}) as askai:
            askai.run("config", "reranker_enabled=false")
            askai.run("ingest", dataset / "pages", "--base-url", "https://site.example")
            askai.serve()
            if options.only in (None, "commands"):
                commands(askai, lines, questions)
            if options.only in (None, "protocols"):
                protocols(askai, questions[100:300])
            if options.only in (None, "cache"):
                cache(askai, questions[-200:])


if __name__ == "__main__":
    main()
