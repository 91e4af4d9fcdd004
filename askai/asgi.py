"""Routing: `/api/chat` goes straight to its consumer, and everything else through Django."""

import os
from typing import Any

from django.conf import settings
from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "askai.settings")
django_application = get_asgi_application()

from chat.turn.consumer import ChatConsumer  # noqa: E402  (its models need the apps loaded)

chat_application = ChatConsumer.as_asgi()


async def application(scope: dict[str, Any], receive: Any, send: Any) -> None:
    if settings.SECURE_SSL_REDIRECT and (b"x-forwarded-proto", b"http") not in scope["headers"]:
        scope["scheme"] = "https"  # TLS ended at the proxy, unless the proxy says that there was none.
    handler = chat_application if scope["path"] == "/api/chat" else django_application
    await handler(scope, receive, send)
