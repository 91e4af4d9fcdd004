"""A thread's history: its latest checkpoint and the turns that the checkpoint does not cover."""

import uuid
from dataclasses import dataclass, replace

import msgspec
from django.db.models import F, Q, QuerySet

from chat.models import ChatLog, Checkpoint, Thread
from chat.models.threads import is_uuid
from chat.pipeline.run import History, PastTurn
from chat.runtime import db
from chat.turn.refusals import invalid
from chat.turn.request import TurnRequest
from chat.turn.transcripts import Transcript

_SAID = ("question", "standalone_question", "answer", "gaps")


@dataclass(frozen=True, slots=True)
class ThreadState:
    thread: Thread
    """Not stored yet, if this is its first turn."""
    history: History = History()
    opening_question: str = ""


async def load(request: TurnRequest) -> ThreadState:
    """The thread that a request continues or starts. Staff who name a visitor's thread start a fork of it."""
    thread = Thread(id=request.thread_key(), name=request.thread_name, by_staff=bool(request.staff))
    if request.visitor and request.transcript and request.transcript.exchanges:
        return await _told(thread, request.transcript, request.visitor.key)
    if not request.thread_id:
        return ThreadState(thread)
    if state := await _stored(thread):
        return state
    if (
        request.staff
        and (key := await _visitors_thread(request))
        and (state := await _stored(Thread(id=key)))
    ):
        thread.forked_from_id, thread.inherited = key, msgspec.to_builtins(state.history)
        return ThreadState(thread, state.history)
    return ThreadState(thread)


async def seen_by(log: ChatLog) -> History:
    """The history that a log says its turn had, as far as those turns are still kept."""
    base = History()
    if log.input_checkpoint_id and (
        saved := await _latest(Checkpoint.objects.filter(pk=log.input_checkpoint_id))
    ):
        base, _ = saved
    elif log.api_key and log.input_turns:  # Its thread may have begun with turns that the caller told of.
        for (inherited,) in await db.select(Thread.objects.filter(pk=log.thread_id), "inherited"):
            base = msgspec.convert(inherited or {}, History)
    return await _extended(base, ChatLog.objects.filter(pk__in=log.input_turns)) if log.input_turns else base


async def _told(new: Thread, transcript: Transcript, visitor: str) -> ThreadState:
    """A transcript that ends as one of this caller's turns did goes on from that turn. Any other is new.

    Going on keeps a conversation in one thread, to be read and erased as one, and keeps what each turn
    understood. Of equal conversations, one that nobody has gone on with is taken first.
    """
    opening = transcript.exchanges[0][0]
    equal = ChatLog.objects.filter(transcript=transcript.digest(visitor))
    first = equal.order_by(F("thread__turn_count") - F("position"), "-created_at")[:1]
    fields = "id", "thread_id", "input_checkpoint_id", "input_turns"
    for name, count, *values in await db.select(first, "thread__name", "thread__turn_count", *fields):
        last = ChatLog(visitor=visitor, **dict(zip(fields, values, strict=True)))
        saved = await _latest(Checkpoint.objects.filter(turn=last.pk))
        history = (
            saved[0] if saved else await _extended(await seen_by(last), ChatLog.objects.filter(pk=last.pk))
        )
        thread = Thread(id=last.thread_id, name=name, by_staff=new.by_staff, turn_count=count)
        return ThreadState(thread, history, opening)
    history = transcript.history()
    new.inherited = msgspec.to_builtins(history)
    return ThreadState(new, history, opening)


async def _stored(thread: Thread) -> ThreadState | None:
    """Positions follow commits, so stopping at the count that was read first gives one moment's view."""
    rows = await db.select(Thread.objects.filter(pk=thread.pk), "turn_count", "inherited")
    if not rows:
        return None
    ((thread.turn_count, inherited),) = rows
    turns = ChatLog.objects.filter(thread=thread.pk, position__lte=thread.turn_count)
    saved = await _latest(Checkpoint.objects.filter(thread=thread.pk, turn__position__lte=thread.turn_count))
    base, through = saved or (msgspec.convert(inherited or {}, History), 0)
    opening = [] if inherited else await db.select(turns.filter(position=1), "question")
    return ThreadState(
        thread, await _extended(base, turns.filter(position__gt=through)), *(q for (q,) in opening)
    )


async def _latest(checkpoints: QuerySet[Checkpoint]) -> tuple[History, int] | None:
    """The newest as a history, and the position up to which it covers the thread."""
    newest = checkpoints.order_by("-through", "-created_at")[:1]
    for key, summary, through, *turn in await db.select(
        newest, "pk", "summary", "through", "turn", *_SAID, "turn__focus"
    ):
        return History(key.hex, tuple(summary), (_past(*turn),)), through
    return None


async def _extended(base: History, turns: QuerySet[ChatLog]) -> History:
    later = turns.exclude(pk__in=[turn.trace_id for turn in base.turns])
    rows = await db.select(later.order_by("thread__created_at", "position"), "pk", *_SAID, "focus")
    return replace(base, turns=(*base.turns, *(_past(*row) for row in rows)))


def _past(key: uuid.UUID, *said: object) -> PastTurn:
    return msgspec.convert(dict(zip(("trace_id", *_SAID, "focus"), (key.hex, *said), strict=True)), PastTurn)


async def _visitors_thread(request: TurnRequest) -> uuid.UUID | None:
    """The visitor's thread that staff mean: the one at their own address, or else by its id or its key."""
    name, own = request.thread_name, request.visitor_thread_key()
    named = Thread.objects.filter(Q(name=name) | Q(pk=name if is_uuid(name) else own), by_staff=False)
    if await db.select(Thread.objects.filter(pk=own), "pk"):
        return own
    found: list[uuid.UUID] = [key for (key,) in await db.select(named.order_by("-created_at")[:5], "pk")]
    if len(found) > 1:
        keys = ", ".join(key.hex for key in found)
        raise invalid(
            f"Several visitors' threads have this thread_id. Give one of their keys instead: {keys}"
        )
    return found[0] if found else None
