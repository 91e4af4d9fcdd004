"""Who is behind a request: an API key, a member of staff, or a visitor."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.http import HttpRequest

from chat.models import ApiKey, ChatLog
from chat.models.api_keys import VISITOR_PREFIX
from chat.runtime import db
from chat.turn import limits, visitors
from chat.turn.refusals import forbidden, unauthorized
from chat.turn.request import TurnRequest
from chat.turn.visitors import Visitor

Scope = ApiKey.Scope
NO_KEY = "This needs an API key, sent as `Authorization: Bearer KEY`."

# Read for every request, so that revoking a key, or its owner's place on the staff, takes effect at once.
_KEY = """
    SELECT k.name, k.scope, k.daily_limit, u.id FROM api_keys k
    LEFT JOIN auth_user u ON u.id = k.owner_id AND u.is_active AND u.is_staff
    WHERE k.digest = %s AND k.revoked_at IS NULL
"""


@dataclass(frozen=True, slots=True)
class Asker:
    visitor: Visitor
    staff: str = ""
    """The id of the member of staff, or of a staff key's owner."""

    def request(
        self, question: str, thread_id: str = "", scope: ChatLog.Scope | None = None, **more: Any
    ) -> TurnRequest:
        """Only staff choose how their turn is counted."""
        scope = (scope or ChatLog.Scope.ADMIN) if self.staff else ChatLog.Scope.PRODUCTION
        return TurnRequest(question, thread_id, self.visitor, self.staff, scope, **more)

    async def throttle(self, name: str, per_minute: int) -> None:
        """Staff have no rate limits."""
        if not self.staff:
            await limits.throttle(self.visitor, name, per_minute)

    def user_who_may(self, *permissions: str) -> User:
        """The member of staff. Raises `RefusalError` if they lack one of these permissions."""
        user = User.objects.get(pk=self.staff)
        if missing := [permission for permission in permissions if not user.has_perm(permission)]:
            raise forbidden(f"The user {user.get_username()} has no permission for: {', '.join(missing)}.")
        return user


async def with_key(headers: Mapping[str, str], needed: Scope = Scope.ASK) -> Asker | None:
    """None if no key is sent. A bad key raises `RefusalError`: its caller never passes for a visitor."""
    scheme, _, secret = headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer":  # Such as the password of a proxy in front.
        return None
    if not (rows := await db.fetch(_KEY, [ApiKey.digest_of(secret.strip())])):
        raise unauthorized("This API key is not known here, or has been revoked.")
    ((name, scope, daily_limit, owner),) = rows
    if scope == Scope.STAFF and owner is None:
        raise unauthorized("The owner of this API key is no longer active staff.")
    if scope not in (needed, Scope.STAFF):
        raise forbidden(f"This needs a key with the scope `{needed}`, and {name} has `{scope}`.")
    return Asker(
        Visitor(VISITOR_PREFIX + name, daily_limit=daily_limit), str(owner) if scope == Scope.STAFF else ""
    )


async def key_required(headers: Mapping[str, str]) -> Asker:
    if asker := await with_key(headers):
        return asker
    raise unauthorized(NO_KEY)


async def of_request(request: HttpRequest) -> Asker:
    if asker := await with_key(request.headers):
        return asker
    user = await request.auser()
    return Asker(visitors.of_request(request), str(user.pk) if user.is_staff else "")
