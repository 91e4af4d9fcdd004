"""Putting doubtful turns into groups. A turn does nothing towards this: its log is the row that is swept."""

import time
import uuid
from collections.abc import Collection, Mapping

import numpy as np
from django.db import transaction

from chat.models import ChatLog
from chat.runtime import locks
from observability.models import Doubt, Feedback, Review
from observability.review import repeats, signs
from observability.review.grouping import Groups
from observability.review.meaning import Meaning, Reader

LOCK = "review"
BATCH_SIZE = 200
SECONDS = 15  # A backlog is worked off over several sweeps, so that other work gets the worker too.
COMPARED = 10_000
"""A question is compared with this many of the latest doubts."""
SUBJECT_LENGTH = 300


def catch_up(*, wait: bool = False) -> None:
    give_up_at = time.monotonic() + SECONDS
    with locks.exclusive(LOCK, wait=wait) as held:
        if not held:
            return
        Review.objects.filter(doubts__isnull=True).delete()  # Their turns have expired, or been erased.
        while _file_a_batch() and time.monotonic() < give_up_at:
            pass


def file_now(turn: ChatLog) -> None:
    """For a turn that cannot wait for the sweep."""
    with locks.exclusive(LOCK, wait=True):
        _file({turn.pk}, {}, Reader.for_site())


def _file_a_batch() -> bool:
    """Returns whether more may be waiting."""
    waiting = [
        list(turns.order_by("-created_at").values_list("pk", flat=True)[:BATCH_SIZE])
        for turns in (signs.newly_rated_down(), signs.no_longer_rated_down(), signs.unfiled())
    ]
    pairs = repeats.unsearched(BATCH_SIZE)
    narrow = set(signs.narrowly_quoted(pairs.since).values_list("pk", flat=True))
    if any(waiting) or pairs.questions or narrow:
        reader = Reader.for_site()
        repeated = pairs.repeated(reader)
        noticed = {Doubt.Reason.ASKED_AGAIN: repeated, Doubt.Reason.BARELY_PASSED: narrow}
        _file(repeated.union(narrow, *waiting), noticed, reader)
    pairs.mark_searched()
    return pairs.more or any(len(keys) == BATCH_SIZE for keys in waiting)


def _file(
    keys: Collection[uuid.UUID], noticed: Mapping[Doubt.Reason, set[uuid.UUID]], reader: Reader
) -> None:
    """`noticed` has the reasons that no log shows."""
    if not keys:
        return
    groups = _grouped(reader.model, room=len(keys))
    turns = signs.with_signs(signs.reviewable().filter(pk__in=keys)).select_related("feedback", "doubt")
    for turn in turns.order_by("created_at"):
        doubt = getattr(turn, "doubt", None) or _new_doubt(turn)
        rating = getattr(turn, "feedback", None)
        complaint = rating if rating and rating.rating == Feedback.Rating.DOWN else None
        reasons = signs.logged_reasons(turn)
        reasons |= {reason for reason, among in noticed.items() if turn.pk in among}
        reasons |= set(doubt.reasons) - {Doubt.Reason.RATED_DOWN}
        if complaint:
            reasons.add(Doubt.Reason.RATED_DOWN)
        doubt.reasons = [reason for reason in Doubt.Reason if reason in reasons]
        joins = bool(reasons) and not signs.is_small_talk(turn)
        meaning = _read(doubt, turn, reader) if joins and not doubt.review_id else None
        with transaction.atomic():
            # Erasure and retention lock the turn too, so it is either gone or stays until this is stored.
            if not ChatLog.objects.filter(pk=turn.pk).select_for_update(no_key=True).values("pk"):
                continue
            if meaning:
                doubt.review_id = groups.nearest(meaning) or Review.objects.create().pk
                groups.add(meaning, doubt.review_id)
            elif not joins:
                doubt.review_id = None
            _store(doubt, complaint, joined=meaning is not None)


def _new_doubt(turn: ChatLog) -> Doubt:
    # Behind a proxy that is not trusted, everyone has the same address. Behind a bot, the same key.
    known = turn.visitor and not (turn.address_unreliable or turn.api_key)
    return Doubt(turn=turn, asked_at=turn.created_at, visitor=turn.visitor if known else turn.thread_id.hex)


def _read(doubt: Doubt, turn: ChatLog, reader: Reader) -> Meaning:
    only_in_part = doubt.reasons == [Doubt.Reason.INCOMPLETE]
    subject = "; ".join(turn.gaps) if only_in_part else turn.standalone_question or turn.question
    doubt.subject = " ".join(subject.split())[:SUBJECT_LENGTH]
    meaning = reader.subject(doubt.subject)
    doubt.words = sorted(meaning.words)
    if meaning.vector is not None:
        doubt.vector, doubt.vector_model = meaning.vector.astype("<f2").tobytes(), reader.model
    return meaning


def _store(doubt: Doubt, complaint: Feedback | None, *, joined: bool) -> None:
    """A new rating or note arrives as a new turn does: open, and behind all that the owner has seen."""
    rated_again = complaint is not None and complaint.given_at != doubt.rated_at
    doubt.rated_at = complaint.given_at if complaint else None
    if doubt.review_id and (joined or rated_again):
        review = Review.objects.get(pk=doubt.review_id)
        review.arrivals = doubt.position = review.arrivals + 1
        review.save()
        handled = complaint.given_at if complaint and complaint.handled else None
        doubt.state = Doubt.State.DISMISSED if handled else Doubt.State.OPEN
        doubt.cleared_at, doubt.cleared_by, doubt.checked_with = handled, "", ""
        doubt.save()
    else:  # Its state is left alone, since staff may have cleared it since it was read.
        doubt.save(update_fields=None if doubt._state.adding else ["review", "reasons", "rated_at"])


def _grouped(model: str, room: int) -> Groups:
    latest = Doubt.objects.filter(review__isnull=False).order_by("-asked_at")[:COMPARED]
    rows = latest.values_list("review", "words", "vector", "vector_model")
    groups = Groups(len(rows) + room)
    for review, words, packed, made_by in rows:
        vector = np.frombuffer(packed, "<f2").astype(np.float32) if model and made_by == model else None
        groups.add(Meaning(frozenset(words), vector), review)
    return groups
