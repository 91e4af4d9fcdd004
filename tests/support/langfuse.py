"""A Langfuse on loopback that is as strict as the real one, and keeps a span twice if it gets it twice."""

import asyncio
import json
import re
import socket
from collections import defaultdict, deque
from dataclasses import dataclass, field
from datetime import UTC, datetime

from aiohttp import encode_basic_auth, web

PUBLIC_KEY, SECRET_KEY = "pk-lf-test", "sk-lf-test"
PAGE = 7  # The API may return fewer observations than it was asked for.


@dataclass
class Fault:
    """The fate of one request. With no status, it is never answered."""

    status: int | None = None
    stores: bool = False
    headers: dict = field(default_factory=dict)
    body: str = '{"message": "Scripted."}'


@dataclass
class Span:
    raw: dict

    def __post_init__(self):
        self.name, self.id, self.trace_id = self.raw["name"], self.raw["spanId"], self.raw["traceId"]
        self.parent = self.raw.get("parentSpanId")
        self.start, self.end = (int(self.raw[f"{edge}TimeUnixNano"]) / 1e9 for edge in ("start", "end"))
        self.attributes = {each["key"]: each["value"]["stringValue"] for each in self.raw["attributes"]}
        assert re.fullmatch("[0-9a-f]{32}", self.trace_id)
        assert all(re.fullmatch("[0-9a-f]{16}", each) for each in filter(None, (self.id, self.parent)))
        assert 1e9 < self.start <= self.end

    def get(self, name):
        return self.attributes.get(f"langfuse.observation.{name}")

    @property
    def metadata(self):
        return json.loads(self.get("metadata"))


class Langfuse:
    def __init__(self):
        self.socket = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self.socket.getsockname()[1]}"
        self.spans, self.scores, self.requests, self.bodies = [], {}, [], []
        self.faults = defaultdict(deque)
        """Queued by endpoint: `traces`, `scores` or `observations`."""
        self.version = "4.59.0"
        self.poison = {}
        """A request that contains one of these texts gets that status."""

    async def start(self):
        app = web.Application(client_max_size=5_000_000, middlewares=[self._gate])
        app.router.add_post("/api/public/otel/v1/traces", self._traces)
        app.router.add_post("/api/public/scores", self._scores)
        app.router.add_get("/api/public/v2/observations", self._observations)
        app.router.add_get("/api/public/health", self._health)
        self.runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1, access_log=None)
        await self.runner.setup()
        await web.SockSite(self.runner, self.socket).start()

    def trace(self, trace_id):
        return [span for span in self.spans if span.trace_id == trace_id]

    def scores_of(self, trace_id):
        found = [score for score in self.scores.values() if score["traceId"] == trace_id]
        assert len({score["name"] for score in found}) == len(found), "a score was doubled"
        return {score["name"]: score for score in found}

    @web.middleware
    async def _gate(self, request, handler):
        endpoint, body = request.path.rsplit("/", 1)[1], await request.text()
        self.requests.append(endpoint)
        self.bodies.append(body)
        if request.headers.get("Authorization") != encode_basic_auth(PUBLIC_KEY, SECRET_KEY):
            return web.json_response({"message": "Invalid credentials."}, status=401)
        spoiled = [Fault(status) for text, status in self.poison.items() if text in body and status != 207]
        if not (spoiled or self.faults[endpoint]):
            return await handler(request)
        fault = spoiled[0] if spoiled else self.faults[endpoint].popleft()
        if fault.stores:
            await handler(request)
        if fault.status is None:
            await asyncio.Future()
        return web.json_response(text=fault.body, status=fault.status, headers=fault.headers)

    async def _health(self, request):
        return web.json_response({"status": "OK", "version": self.version})

    async def _traces(self, request):
        assert request.headers["x-langfuse-ingestion-version"] == "4"
        resources = (await request.json())["resourceSpans"]
        self.spans += [Span(raw) for each in resources for s in each["scopeSpans"] for raw in s["spans"]]
        return web.json_response({})

    async def _scores(self, request):
        if request.content_length > 2**20:
            return web.Response(status=413)
        scores = await request.json()
        if self.version == "4.16.0":
            return self._one_score(scores)
        good = [score for score in scores if not any(text in json.dumps(score) for text in self.poison)]
        for score in good:
            assert type(score["value"]) in (int, float)
            assert score["dataType"] == "NUMERIC" or score["value"] in (0, 1)
            assert datetime.fromisoformat(score["timestamp"]).tzinfo
            self.scores[score["id"], score["timestamp"]] = score
        if rejected := len(scores) - len(good):
            results = {"accepted": len(good), "rejected": rejected, "errors": [{"message": "Bad score."}]}
            return web.json_response(results, status=207)
        return web.json_response({"message": "Accepted"}, status=202)

    def _one_score(self, score):
        """That version takes no list, and ignores a timestamp."""
        if isinstance(score, list):
            issue = {"code": "invalid_type", "message": "Invalid input: expected object, received array"}
            return web.json_response({"message": "Invalid request data", "error": [issue]}, status=400)
        assert type(score["value"]) in (int, float)
        self.scores[score["id"], None] = score
        return web.json_response({"id": score["id"]})

    async def _observations(self, request):
        query = request.query
        wanted = json.loads(query["filter"])[0]["value"] if "filter" in query else [query["traceId"]]
        since, first = datetime.fromisoformat(query["fromStartTime"]).timestamp(), int(query.get("cursor", 0))
        found = [span for span in self.spans if span.trace_id in wanted and span.start >= since]
        data = [
            {"id": span.id, "traceId": span.trace_id, "projectId": "test", "type": "SPAN"}
            | {"startTime": datetime.fromtimestamp(span.start, UTC).isoformat()}
            for span in found[first : first + PAGE]
        ]
        meta = {"cursor": str(first + PAGE)} if found[first + PAGE :] else {}
        return web.json_response({"data": data, "meta": meta})
