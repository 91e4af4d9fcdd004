"""The site's profile as the latest sync left it, before the owner's settings."""

import msgspec

from chat.corpus.models import IndexState
from chat.corpus.queries import Profile
from chat.runtime import db
from chat.runtime.fresh import Fresh


async def _read() -> Profile:
    rows = await db.select(IndexState.objects.all(), "profile")
    return msgspec.convert(rows[0][0] if rows else {}, Profile)


_stored = Fresh(_read, seconds=1)
detected, forget = _stored.get, _stored.forget


def stored() -> Profile:
    """`detected`, for code that is not on the event loop."""
    return msgspec.convert(IndexState.objects.values_list("profile", flat=True).first() or {}, Profile)
