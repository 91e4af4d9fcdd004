"""Engines of an owner's own, good and bad."""

from chat.corpus.queries import SearchRequest
from chat.pipeline.engine import Proposal


async def crashing(run):
    raise RuntimeError("the engine broke")


async def _evidence(run):
    return (await run.index.search(SearchRequest(run.question, "en"))).evidence


async def leaky(run):
    async with run.step("Research"):
        evidence = await _evidence(run)
    await run.step_finished("compose", draft="A secret draft. [9]", words=4)
    return Proposal("A secret draft. [9]", evidence)


async def linking(run):
    return Proposal("See [this](https://elsewhere.example/). [1]", await _evidence(run))
