"""A scripted model provider on loopback, speaking the OpenAI and Anthropic protocols."""

import asyncio
import base64
import json
import re
import socket
import zlib
from collections import defaultdict, deque
from dataclasses import dataclass

import numpy as np
from aiohttp import web

GOOD_CRITIQUE = {
    "confidence": 0.9,
    "answer_relevance": 0.9,
    "intent_alignment": 0.9,
    "drift_detected": False,
    "ungrounded_claims": [],
    "gaps": [],
}
DEFAULTS = {
    "planner": {"standalone_question": ""},
    "multi_query": {"queries": []},
    "critic": GOOD_CRITIQUE,
    "judge": GOOD_CRITIQUE,
}
ENGLISH_DRAFT = "The cited passage explains this. [1]"
CHINESE_DRAFT = "引用的段落說明了這個問題。[1]"
HANG = object()
DIE = object()


@dataclass
class Truncated:
    text: str


@dataclass
class Raw:
    """A reply just as a provider sends it."""

    body: object
    status: int = 200
    headers: dict | None = None


@dataclass
class Received:
    stage: str
    body: dict
    headers: dict
    path: str = ""

    @property
    def prompt(self):
        contents = [self.body.get("system", ""), *(message["content"] for message in self.body["messages"])]
        return "\n".join(c if isinstance(c, str) else "".join(part["text"] for part in c) for c in contents)


def embed(text):
    """Texts that share words or characters come out close together."""
    vector = np.zeros(64 * 6, dtype=np.float32)
    vector[0] = 0.01
    for token in re.findall(r"[0-9a-z]+|[^\W_]", text.casefold()):
        vector[zlib.adler32(token.encode() * 3) * 2654435761 % 2**32 % 383 + 1] += 1
    return vector / np.linalg.norm(vector)


class ModelServer:
    """Replies are queued by stage: text, a dict, an HTTP status, `Truncated`, `Raw`, `HANG`, `DIE`, or an
    async function that returns one of these. With nothing queued, every stage gets a reply that passes.
    `rules` may return a reply of its own for a call, such as a refusal."""

    def __init__(self):
        self.socket = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self.socket.getsockname()[1]}/v1"
        self.reset()

    def reset(self):
        self.scripts = defaultdict(deque)
        self.calls = []
        self.embedded = []
        self.embedding_status = 200
        self.hanging = 0
        self.rules = self.embedding_rules = lambda _: None

    def usage(self, call, text):
        """The input and output tokens to report."""
        return 100, 10

    def script(self, **replies):
        for stage, queue in replies.items():
            self.scripts[stage].extend(queue)

    def stages(self):
        return [call.stage for call in self.calls]

    def prompts(self, stage):
        return [call.prompt for call in self.calls if call.stage == stage]

    async def start(self):
        app = web.Application(client_max_size=2**26)
        app.router.add_post("/{root:.+}/chat/completions", self._chat)
        app.router.add_post("/v1/messages", self._chat)
        app.router.add_post("/v1/embeddings", self._embeddings)
        self.runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1, access_log=None)
        await self.runner.setup()
        await web.SockSite(self.runner, self.socket).start()

    async def _next_reply(self, call):
        if not self.scripts[call.stage]:
            chinese = re.search(r"in (Traditional|Simplified) Chinese", call.prompt)
            return DEFAULTS.get(call.stage) or (CHINESE_DRAFT if chinese else ENGLISH_DRAFT)
        reply = self.scripts[call.stage].popleft()
        return await reply() if callable(reply) else reply

    async def _chat(self, request):
        call = Received(
            request.headers.get("X-AskAI-Stage"),
            await request.json(),
            request.headers.copy(),
            request.path_qs,
        )
        self.calls.append(call)
        reply = self.rules(call) or await self._next_reply(call)
        if isinstance(reply, Raw):
            return web.json_response(reply.body, status=reply.status, headers=reply.headers)
        if reply is HANG:
            self.hanging += 1
            try:
                await asyncio.Future()
            finally:
                self.hanging = max(0, self.hanging - 1)
        if reply is DIE:
            response = web.StreamResponse(headers={"Content-Length": "1000"})
            await response.prepare(request)
            await response.write(b'{"choices": [')
            request.transport.close()
            return response
        if isinstance(reply, int):
            detail = f"upstream-detail {request.headers.get('Authorization')}"
            return web.json_response({"error": {"message": detail}}, status=reply)
        cut = isinstance(reply, Truncated)
        text = reply.text if cut else reply if isinstance(reply, str) else json.dumps(reply)
        sent, received = self.usage(call, text)
        if request.path.endswith("/messages"):
            return web.json_response(
                {
                    "content": [{"type": "thinking", "thinking": "Hmm."}, {"type": "text", "text": text}],
                    "stop_reason": "max_tokens" if cut else "end_turn",
                    "usage": {"input_tokens": sent, "output_tokens": received},
                }
            )
        choice = {"message": {"content": text}, "finish_reason": "length" if cut else "stop"}
        return web.json_response(
            {"choices": [choice], "usage": {"prompt_tokens": sent, "completion_tokens": received}}
        )

    async def _embeddings(self, request):
        body = await request.json()
        texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
        if refusal := self.embedding_rules(texts):
            return web.json_response(refusal.body, status=refusal.status)
        self.embedded.extend(texts)
        if self.embedding_status != 200:
            return web.json_response({"error": {"message": "no embeddings"}}, status=self.embedding_status)
        packed = body.get("encoding_format") == "base64"
        vectors = [
            base64.b64encode(v.tobytes()).decode() if packed else v.tolist() for v in map(embed, texts)
        ]
        return web.json_response({"data": [{"index": i, "embedding": v} for i, v in enumerate(vectors)]})
