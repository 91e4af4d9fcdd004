"""The provider and the Langfuse that a benchmark's installation talks to, on loopback."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from chat.runtime import loop
from tests.support import langfuse
from tests.support.model_server import ModelServer

SITE = (Path(__file__).parent.parent / "chat/corpus/sample_blog", "--base-url", "https://blog.example")
QUESTIONS = ("What is a leveraged ETF?", "What is an ETF?", "How do leveraged ETFs reset?")


class Provider(ModelServer):
    """Takes its time over each critique, so that a fault finds turns under way."""

    def __init__(self) -> None:
        super().__init__()
        self.fault: object = None
        self.critic_seconds = 0.5
        self.open = asyncio.Event()
        self.open.set()
        self.waiting = 0

    async def _next_reply(self, call):
        self.calls.clear()
        if call.stage == "critic":
            self.waiting += 1
            try:
                await asyncio.sleep(self.critic_seconds)
                await self.open.wait()
            finally:
                self.waiting -= 1
        return self.fault or await super()._next_reply(call)


@contextmanager
def running() -> Iterator[tuple[Provider, langfuse.Langfuse, dict[str, str]]]:
    """Both servers, and the environment variables that point to them."""
    provider, tracer = Provider(), langfuse.Langfuse()
    for server in (provider, tracer):
        loop.wait(server.start())
    variables = {
        "ASKAI_MODEL": "scripted",
        "ASKAI_MODEL_BASE_URL": provider.url,
        "ASKAI_EMBEDDING_MODEL": "scripted",
        "ASKAI_EMBEDDING_BASE_URL": provider.url,
        "LANGFUSE_BASE_URL": tracer.url,
        "LANGFUSE_PUBLIC_KEY": langfuse.PUBLIC_KEY,
        "LANGFUSE_SECRET_KEY": langfuse.SECRET_KEY,
    }
    yield provider, tracer, variables
    for server in (provider, tracer):
        loop.wait(server.runner.cleanup())
