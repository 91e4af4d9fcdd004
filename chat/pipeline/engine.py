"""The contract between the facade and an engine, whether ours or the owner's."""

import asyncio
import inspect
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from typing import Any, Literal, cast

from django.utils.module_loading import import_string

from chat.corpus.queries import Hit, PageRef
from chat.pipeline import sizing
from chat.pipeline.ports import Recorder, SearchPort, describe
from chat.pipeline.reasoning import without_reasoning
from chat.pipeline.run import STAGES, Critique, Detail, Draft, Run, StepReport
from chat.providers.errors import ProviderError
from chat.providers.messages import ModelReply

BUILTIN = "builtin"
MAX_SHORTENINGS = 3
OnStep = Callable[[StepReport], Awaitable[None]]


@dataclass(frozen=True, slots=True)
class Proposal:
    """What an owner's engine returns. The facade validates it as it does any draft."""

    text: str
    """Markdown that cites the evidence as `[1]`. Empty declines the question."""
    evidence: tuple[Hit, ...] = ()
    related: tuple[PageRef, ...] = ()
    critique: Critique | None = None


class Context:
    """All that an engine may use. What it does through here is recorded, and can be replayed."""

    def __init__(self, run: Run, ports: Recorder, on_step: OnStep | None) -> None:
        self.question, self.history, self.config = run.input.question, run.input.history, run.input.config
        self.page, self.today, self.profile = run.input.page, run.input.today, run.input.profile
        self.ruling = run.input.ruling
        self.index: SearchPort = ports
        self._run, self._ports, self._on_step = run, ports, on_step

    @property
    def drafts_made(self) -> int:
        return len(self._run.drafts)

    def has_model(self, stage: str) -> bool:
        return bool(self.config.model_for(stage))

    async def ask(
        self, stage: str, system: str, prompt: sizing.Prompt, schema: dict[str, Any] | None = None
    ) -> ModelReply:
        """The reply of the stage's model, or else of the fallback, less its reasoning.

        Raises `ProviderError`.
        """
        model, fallback = self.config.model_for(stage), self.config.fallback_model
        try:
            reply = await self._fitted(stage, model, system, prompt, schema)
        except ProviderError:
            if fallback in ("", model):
                raise
            reply = await self._fitted(stage, fallback, system, prompt, schema)
        return replace(reply, text=without_reasoning(reply.text))

    async def _fitted(
        self, stage: str, model: str, system: str, prompt: sizing.Prompt, schema: dict[str, Any] | None
    ) -> ModelReply:
        """A server may have less room than the settings say. It is then asked with less."""
        request = sizing.request(self.config, stage, model, system, prompt, schema)
        for _ in range(MAX_SHORTENINGS):
            try:
                return await self._ports.complete(request)
            except ProviderError as error:
                if not error.too_long:
                    raise
            request = sizing.request(self.config, stage, model, system, prompt, schema, smaller_than=request)
        return await self._ports.complete(request)

    def keep_draft(self, draft: Draft) -> Draft:
        """Record a draft for staff. No draft is sent."""
        self._run.drafts.append(draft)
        return draft

    @asynccontextmanager
    async def step(self, name: str) -> AsyncIterator[dict[str, Detail]]:
        """Time a stage. Counts and flags put in the yielded dict go out with its step."""
        details: dict[str, Detail] = {}
        start, earlier = self._ports.now_ms(), (*self._run.retried, *self._run.failures)
        try:
            yield details
        except asyncio.CancelledError:
            self._add_step(name, start, details, status="cancelled")
            raise
        except Exception as error:
            self._add_step(name, start, details, status="failed", error=describe(error))
            raise
        since = (*self._run.retried, *self._run.failures)
        overcome = "; ".join(failure for failure in since if failure not in earlier)
        await self._announce(self._add_step(name, start, details, error=overcome))

    async def step_finished(self, name: str, **details: Detail) -> None:
        """Report a stage after the fact. It is taken to have begun when the one before it ended."""
        start = max((step.start_ms + step.duration_ms for step in self._run.steps), default=0)
        await self._announce(self._add_step(name, start, details, inferred=True))

    def _add_step(
        self,
        name: str,
        start: float,
        details: dict[str, Detail],
        *,
        status: Literal["completed", "failed", "cancelled"] = "completed",
        error: str = "",
        inferred: bool = False,
    ) -> StepReport:
        stage = self._stage_for(name)
        if stage.lower() != name.lower():
            details, inferred = {**details, "reported_as": name}, True
        duration = round(self._ports.now_ms() - start, 3)
        step = StepReport(
            stage, start, duration, status, "fallback" if inferred else "mapped", details, error
        )
        self._run.steps.append(step)
        return step

    def _stage_for(self, name: str) -> str:
        """The stage of that name; failing that, the one that had it before, or the next in order."""
        if name.title() in (*STAGES, "Fallback"):
            return name.title()
        steps = self._run.steps
        if same := next((step for step in steps if step.details.get("reported_as") == name), None):
            return same.name
        reached = max((STAGES.index(step.name) for step in steps if step.name in STAGES), default=-1)
        return STAGES[min(reached + 1, len(STAGES) - 1)]

    async def _announce(self, step: StepReport) -> None:
        if self._on_step:
            await self._on_step(step)


Engine = Callable[[Context], Awaitable[Proposal]]


def load_engine(path: str) -> Engine:
    """Raises `ImportError`, which says what is wrong with the path."""
    dotted = path.replace(":", ".")
    if "." not in dotted or not all(map(str.isidentifier, dotted.split("."))):
        raise ImportError("it must be builtin, or a function's full path, such as my_site.engine.answer")
    try:
        engine = import_string(dotted)
    except ImportError:
        raise
    except Exception as error:  # Importing runs the owner's code.
        raise ImportError(f"importing it raised {describe(error)}") from error
    if not inspect.iscoroutinefunction(engine):
        raise ImportError(f"{path} is not an async function")
    return cast(Engine, engine)
