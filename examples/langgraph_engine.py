"""An Ask AI engine written as a LangGraph graph. See docs/architecture.md."""

from typing import TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime

from chat.corpus.queries import Hit, SearchRequest
from chat.pipeline import languages, prompting
from chat.pipeline.engine import Context, Proposal


class State(TypedDict, total=False):
    evidence: tuple[Hit, ...]
    draft: str


async def retrieve(state: State, runtime: Runtime[Context]) -> State:
    run = runtime.context
    async with run.step("Research") as details:  # Named and timed: this span is `mapped`.
        found = await run.index.search(SearchRequest(run.question, languages.answer_language(run.question)))
        details["chunks_found"] = len(found.evidence)
    return {"evidence": found.evidence}


async def compose(state: State, runtime: Runtime[Context]) -> State:
    run = runtime.context
    system = prompting.instructions("writer", languages.answer_language(run.question))
    prompt = prompting.sections(evidence=prompting.numbered(state["evidence"]), question=run.question)
    reply = await run.ask("writer", system, prompt)
    await run.step_finished("compose")  # Matched by order and timed by inference: `fallback`.
    return {"draft": reply.text}


graph = (
    StateGraph(State, context_schema=Context)
    .add_node(retrieve)
    .add_node(compose)
    .add_edge(START, "retrieve")
    .add_conditional_edges("retrieve", lambda state: "compose" if state["evidence"] else END)
    .compile()
)


async def answer(run: Context) -> Proposal:
    state = await graph.ainvoke({}, context=run)
    return Proposal(state.get("draft", ""), state["evidence"])
