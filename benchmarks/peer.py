# /// script
# requires-python = ">=3.11,<3.15"
# dependencies = [
#     "fastapi~=0.170.12",
#     "langchain~=1.7.1",
#     "langchain-openai~=1.8.11",
#     "langchain-postgres==0.0.19",
#     "langfuse~=5.4.0",
#     "langgraph~=1.3.6",
#     "langgraph-checkpoint-postgres~=3.3.1",
#     "psycopg[binary,pool]~=3.3",
#     "uvicorn[standard]~=0.59.0",
# ]
# ///
"""The peer of `benchmarks.speed`: Ask AI's job, done with FastAPI, LangGraph, pgvector and Langfuse.

    uv run --script benchmarks/peer.py PORT POSTGRES_URL STAND_IN_URL PAGES

It has an environment of its own, so that its libraries have no say in the versions of Ask AI's. It does
less than Ask AI: no keyword search, no quota, no guard on the cache, and no record of a cache hit.
"""

import json
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated, TypedDict
from uuid import uuid4

import uvicorn
from fastapi import Body, FastAPI, Request
from fastapi.responses import StreamingResponse
from langchain_openai import ChatOpenAI, OpenAIEmbeddings
from langchain_postgres import PGEngine, PGVectorStore
from langchain_postgres.v2.indexes import HNSWIndex
from langfuse import Langfuse
from langfuse.langchain import CallbackHandler
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.graph import StateGraph
from psycopg_pool import AsyncConnectionPool
from pydantic import BaseModel
from sqlalchemy.ext.asyncio import create_async_engine

PORT, POSTGRES_URL, STAND_IN_URL, PAGES = sys.argv[1:]
TEXTS = {path.stem: path.read_text() for path in Path(PAGES).rglob("*.md")}
CONNECTIONS = 10  # As many as a web process of Ask AI has. The vector stores have SQLAlchemy's pool besides.
EVIDENCE = 6
SAME_QUESTION = 0.05  # The greatest cosine distance of a cache hit.

PROVIDER = {"model": "stand-in", "base_url": f"{STAND_IN_URL}/v1", "api_key": "unused"}
embeddings = OpenAIEmbeddings(check_embedding_ctx_length=False, **PROVIDER)  # The check needs a download.
llm = ChatOpenAI(**PROVIDER)


class Verdict(BaseModel):
    off_topic: bool


class Review(BaseModel):
    confidence: float
    ungrounded_claims: list[str]


class Run(TypedDict, total=False):
    question: str
    embedding: list[float]
    off_topic: bool
    evidence: str
    titles: list[str]
    answer: str
    cited: bool
    confidence: float


class Stages:
    def __init__(self, passages: PGVectorStore) -> None:
        self.passages = passages
        self.planning, self.reviewing = (llm.with_structured_output(reply) for reply in (Verdict, Review))

    async def planner(self, run: Run) -> Run:
        verdict = await self.planning.ainvoke(run["question"])
        return Run(off_topic=verdict.off_topic)

    async def research(self, run: Run) -> Run:
        hits = await self.passages.asimilarity_search_by_vector(run["embedding"], EVIDENCE)
        evidence = "\n\n".join(f"[{number}] {hit.page_content}" for number, hit in enumerate(hits, 1))
        return Run(evidence=evidence, titles=sorted({hit.metadata["title"] for hit in hits}))

    async def writer(self, run: Run) -> Run:
        reply = await llm.ainvoke(f"{run['evidence']}\n\nQuestion: {run['question']}")
        return Run(answer=reply.text)

    async def validation(self, run: Run) -> Run:
        return Run(cited=any(f"[{number}]" in run["answer"] for number in range(1, EVIDENCE + 1)))

    async def critic(self, run: Run) -> Run:
        review = await self.reviewing.ainvoke(f"{run['evidence']}\n\nDraft: {run['answer']}")
        return Run(confidence=review.confidence)

    def graph(self) -> StateGraph:
        graph = StateGraph(Run)
        graph.add_sequence([self.planner, self.research, self.writer, self.validation, self.critic])
        return graph.set_entry_point("planner")


async def new_store(engine: PGEngine, name: str) -> PGVectorStore:
    await engine.ainit_vectorstore_table(name, vector_size=len(await embeddings.aembed_query(name)))
    store = await PGVectorStore.create(engine, embedding_service=embeddings, table_name=name)
    await store.aapply_vector_index(HNSWIndex())
    return store


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[dict]:
    Langfuse(base_url=STAND_IN_URL, public_key="pk", secret_key="sk")
    engine = PGEngine.from_engine(create_async_engine(POSTGRES_URL.replace("://", "+asyncpg://", 1)))
    passages, answers = await new_store(engine, "passages"), await new_store(engine, "answers")
    for title, text in TEXTS.items():
        paragraphs = list(filter(str.strip, text.split("\n\n")))
        await passages.aadd_texts(paragraphs, metadatas=[{"title": title}] * len(paragraphs))
    async with AsyncConnectionPool(POSTGRES_URL, kwargs={"autocommit": True}, max_size=CONNECTIONS) as pool:
        saver = AsyncPostgresSaver(pool)
        await saver.setup()
        yield {"graph": Stages(passages).graph().compile(saver), "answers": answers}


app = FastAPI(lifespan=lifespan)


async def turn(graph, answers: PGVectorStore, question: str) -> AsyncIterator[tuple[str, object]]:
    run, thread = Run(question=question, embedding=await embeddings.aembed_query(question)), uuid4().hex
    near = await answers.asimilarity_search_with_score_by_vector(run["embedding"], 1)
    if hits := [entry for entry, distance in near if distance <= SAME_QUESTION]:
        yield "token", {"text": hits[0].metadata["answer"]}
    else:
        options = {"callbacks": [CallbackHandler()], "configurable": {"thread_id": thread}}
        async for step in graph.astream(run, options, stream_mode="updates"):
            ((stage, output),) = step.items()
            run = run | output
            yield "agent_step", {"agent": stage, "status": "completed"}
        yield "token", {"text": run["answer"]}
        yield "sources", [{"title": title} for title in run["titles"]]
        await answers.aadd_embeddings([question], [run["embedding"]], [{"answer": run["answer"]}])
    yield "done", {"outcome": "answered", "cached": bool(hits), "thread_id": thread}


@app.post("/api/chat")
async def chat(request: Request, message: Annotated[str, Body(embed=True)]) -> StreamingResponse:
    events = turn(request.state.graph, request.state.answers, message)
    lines = (f"event: {name}\ndata: {json.dumps(data)}\n\n" async for name, data in events)
    return StreamingResponse(lines, media_type="text/event-stream")


if __name__ == "__main__":
    uvicorn.run(app, port=int(PORT), loop="uvloop", log_level="warning")
