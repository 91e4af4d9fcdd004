"""Finding runs from whatever the owner has: a trace id or its start, a thread id, words of a question."""

import itertools

from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.urls import reverse

from chat.models import ChatLog, Thread
from observability import lookup
from observability.extensions import May

HELP = "A trace id or a thread’s key (eight digits will do), a thread id, or words of the question."
KEY_DIGITS = 8  # Lists show a thread's key cut to this.
MAX_WORDS = 12  # A whole pasted question is found by its first words; each further one costs a comparison.


def _mentioning(word: str) -> Q:
    if len(word) >= 3:
        return Q(question__icontains=word)
    # Too short for the trigram index, as most Chinese words are. A plain scan beats folding every row's case.
    spellings = itertools.product(*({letter, letter.lower(), letter.upper()} for letter in word))
    return Q(*(Q(question__contains="".join(letters)) for letters in spellings), _connector=Q.OR)


def matching(text: str) -> Q:
    """The condition on chat logs."""
    text = text.strip()
    words = text.replace("\0", " ").split()[:MAX_WORDS]
    condition = Q(*map(_mentioning, words))
    for digits in lookup.references_in(text):
        first, last = digits.ljust(32, "0"), digits.ljust(32, "f")
        condition |= Q(pk__range=(first, last))
        if len(digits) >= KEY_DIGITS:
            condition |= Q(thread__gte=first, thread__lte=last)
    # Fetched first: a subquery under an OR would keep Postgres from using any index.
    if threads := list(lookup.threads_called(text).values_list("pk", flat=True)):
        condition |= Q(thread__in=threads)
    return condition


def turns(text: str) -> QuerySet[ChatLog]:
    return ChatLog.objects.filter(matching(text))


def threads(text: str) -> QuerySet[Thread]:
    """One whose turns have all expired is still found by its id."""
    called = lookup.threads_called(text.strip())
    return called if called.exists() else Thread.objects.filter(pk__in=turns(text).values("thread"))


def destination(text: str, may: May) -> str:
    """The page of the one run or thread that the text names, or else the list of matching runs."""
    if not may("chat.view_chatlog"):
        raise PermissionDenied
    text = text.strip()
    if turn := lookup.turns_called(text).first():
        return reverse("admin:chat_chatlog_change", args=[turn.pk])
    if may("chat.view_thread") and len(threads := lookup.threads_meant(text)) == 1:
        return reverse("admin:chat_thread_change", args=[threads[0].pk])
    return reverse("admin:chat_chatlog_changelist", query={"q": text})
