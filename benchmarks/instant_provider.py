"""The stand-in of `benchmarks.speed`: OpenAI's chat and embeddings, and Langfuse, that cost next to nothing.

    python -m benchmarks.instant_provider PORT

Unlike the tests' servers it checks and keeps nothing, as it shares the cores with what is being timed.
`POST /script {"delay": SECONDS}` slows each chat call. `GET /calls` counts them by stage, and starts again.
"""

import asyncio
import base64
import json
import sys
from collections import Counter

import uvloop
from aiohttp import web

from tests.support.model_server import ENGLISH_DRAFT, GOOD_CRITIQUE, embed

CONTENT = {"number": 0.9, "integer": 0, "boolean": False, "string": "", "array": [], "null": None}
UNSCHEMED = {"critic": json.dumps(GOOD_CRITIQUE), "planner": "{}", "multi_query": "{}"}
USAGE = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}


def go_ahead(schema: dict, definitions: dict) -> object:
    """A reply that fits the schema and objects to nothing: first choices, high scores, the rest empty."""
    match schema:
        case {"$ref": reference}:
            return go_ahead(definitions[reference.rpartition("/")[2]], definitions)
        case {"enum": [first, *_]} | {"const": first}:
            return first
        case {"anyOf": [first, *_]}:
            return go_ahead(first, definitions)
        case {"properties": fields}:
            return {name: go_ahead(field, definitions) for name, field in fields.items()}
        case {"type": [kind, *_] | kind}:
            return CONTENT[kind]


class StandIn:
    def __init__(self) -> None:
        self.delay, self.counts = 0, Counter()

    async def chat(self, request: web.Request) -> web.Response:
        body, stage = await request.json(), request.headers.get("X-AskAI-Stage")
        self.counts[f"stage:{stage}"] += 1
        match body:
            case {"response_format": {"json_schema": {"schema": schema}}}:
                text = json.dumps(go_ahead(schema, schema.get("$defs", {})))
            case _:
                text = UNSCHEMED.get(stage, ENGLISH_DRAFT)
        await asyncio.sleep(self.delay)
        choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
        about = {"id": "1", "object": "chat.completion", "created": 1, "model": body["model"]}
        return web.json_response({**about, "choices": [choice], "usage": USAGE})

    async def embeddings(self, request: web.Request) -> web.Response:
        body, rows = await request.json(), []
        for index, text in enumerate([body["input"]] if isinstance(body["input"], str) else body["input"]):
            vector, as_text = embed(text), body.get("encoding_format") == "base64"
            value = base64.b64encode(vector).decode() if as_text else vector.tolist()
            rows.append({"index": index, "object": "embedding", "embedding": value})
        return web.json_response({"object": "list", "data": rows, "model": body["model"], "usage": USAGE})

    async def langfuse(self, request: web.Request) -> web.Response:
        await request.read()
        if "protobuf" in request.content_type:  # An empty message says that every span was taken.
            return web.Response(content_type=request.content_type)
        return web.json_response({"id": "1", "data": [], "meta": {}})  # Serves for a score and for a read.

    async def script(self, request: web.Request) -> web.Response:
        self.delay = (await request.json())["delay"]
        return web.Response()

    async def calls(self, request: web.Request) -> web.Response:
        counts, self.counts = self.counts, Counter()
        return web.json_response({"counts": counts})


def main(port: str) -> None:
    stand_in, app = StandIn(), web.Application(client_max_size=2**26)
    app.add_routes(
        [
            web.post("/v1/chat/completions", stand_in.chat),
            web.post("/v1/embeddings", stand_in.embeddings),
            web.route("*", "/api/public/{path:.+}", stand_in.langfuse),
            web.post("/script", stand_in.script),
            web.get("/calls", stand_in.calls),
        ]
    )
    quiet = {"access_log": None, "print": None}
    web.run_app(app, host="127.0.0.1", port=int(port), backlog=4096, loop=uvloop.new_event_loop(), **quiet)


if __name__ == "__main__":
    main(*sys.argv[1:])
