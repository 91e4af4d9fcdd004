"""Chat logs made directly, for pages that only read them."""

import uuid

from django.utils import timezone

from chat.models import ChatLog, Thread


def logged(question, **fields):
    thread = Thread.objects.create(id=uuid.uuid4(), name="thread")
    fields = {"status": "completed", "outcome": "answered", "deadline": timezone.now()} | fields
    return ChatLog.objects.create(thread=thread, question=question, **fields)
