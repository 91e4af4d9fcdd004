"""Finding the turn or the thread that someone names."""

import re
import uuid

from django.db.models import Q, QuerySet

from chat.models import ChatLog, Checkpoint, Thread
from chat.models.threads import is_uuid
from chat.turn.request import thread_key

MAX_LISTED = 20
# After the widget's word for it, in either language, fewer digits are plainly an id.
_REFERENCE = re.compile(
    r"(?:(?:\bref(?:erence)?|編號|编号)\W*([0-9a-f-]{4,36})|(?<![0-9a-z])([0-9a-f-]{8,36}))(?![0-9a-z])",
    re.IGNORECASE,
)


class NotFoundError(LookupError):
    """The id names nothing, or more than one thing. The message says which."""


def references_in(text: str) -> list[str]:
    """The digits of each trace id, or start of one, in what a visitor has copied or typed."""
    found = ("".join(groups).replace("-", "") for groups in _REFERENCE.findall(text))
    return [digits for digits in found if 4 <= len(digits) <= 32][:MAX_LISTED]


def turns_called(reference: str) -> QuerySet[ChatLog]:
    whole = [digits for digits in references_in(reference) if is_uuid(digits)]
    return ChatLog.objects.select_related("thread").filter(pk__in=whole)


def find_turn(trace_id: str) -> ChatLog:
    if turn := turns_called(trace_id := trace_id.strip()).first():
        return turn
    if not any(map(is_uuid, references_in(trace_id))):
        raise NotFoundError(f"{trace_id!r} is not a trace id, which has 32 hexadecimal digits.")
    raise NotFoundError(f"No run has the trace id {trace_id}. It may have expired, or been erased.")


def checkpoints_of(turn: ChatLog) -> dict[str, Checkpoint | None]:
    """The checkpoint that the turn was given, as `read`, and its own, as `written`."""
    found = Checkpoint.objects.filter(Q(pk=turn.input_checkpoint_id) | Q(turn=turn))
    roles = {"written" if checkpoint.turn_id == turn.pk else "read": checkpoint for checkpoint in found}
    return {role: roles.get(role) for role in ("read", "written")}


def threads_called(id_or_key: str) -> QuerySet[Thread]:
    """Every thread with this id or internal key, forks included."""
    if "\0" in id_or_key or id_or_key.encode(errors="replace").decode() != id_or_key:
        return Thread.objects.none()  # Postgres cannot hold it, so no thread has it.
    keys = [uuid.UUID(id_or_key), thread_key(id_or_key.lower(), "")] if is_uuid(id_or_key) else []
    return Thread.objects.filter(Q(name=id_or_key) | Q(pk__in=keys))


def threads_meant(id_or_key: str) -> list[Thread]:
    """A key means its own thread. An id means the threads that have it, less the forks of those."""
    called = threads_called(id_or_key)
    if is_uuid(id_or_key) and (by_key := called.filter(pk=id_or_key).first()):
        return [by_key]
    return list(called.exclude(forked_from__in=called).order_by("-created_at")[: MAX_LISTED + 1])


def find_thread(id_or_key: str) -> Thread:
    found = threads_meant(id_or_key)
    if not found:
        raise NotFoundError(f"No thread has the id or key {id_or_key!r}.")
    if len(found) > 1:
        lines = [*map(_described, found[:MAX_LISTED]), *("  …and older ones" for _ in found[MAX_LISTED:])]
        raise NotFoundError("\n".join([f"Several threads have the id {id_or_key!r}. Give a key:", *lines]))
    return found[0]


def _described(thread: Thread) -> str:
    owner = "staff" if thread.by_staff else "visitor"
    return f"  {thread.pk.hex}  {owner}, {thread.created_at:%Y-%m-%d %H:%M} UTC, turns: {thread.turn_count}"
