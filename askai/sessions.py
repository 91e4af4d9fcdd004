"""Staff logins, on a domain that the owner's own site may share."""

from ipaddress import IPv6Address

from django.conf import settings
from django.contrib.sessions import middleware
from django.http import HttpRequest, HttpResponse

from chat.turn import visitors


class SessionMiddleware(middleware.SessionMiddleware):
    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        """Django deletes a `session` cookie that it does not know. This one may be the host site's."""
        response = super().process_response(request, response)
        if request.session.is_empty():
            response.cookies.pop(settings.SESSION_COOKIE_NAME, None)
        return response


def masked_address(request: HttpRequest) -> str:
    """The visitor's keyed hash, dressed as a private address, since django-axes stores an address."""
    return str(IPv6Address(b"\xfd" + bytes.fromhex(visitors.of_request(request).key)[:15]))
