"""Routing: turns and the health check skip Django's middleware, and everything else goes through it."""

import os
from typing import Any

from django.conf import settings
from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "askai.settings")
django_application = get_asgi_application()

# These import models, which need the apps loaded first.
from askai import health  # noqa: E402
from chat.http import openai_api  # noqa: E402
from chat.http.consumer import ChatConsumer  # noqa: E402
from chat.http.mcp.consumer import McpConsumer  # noqa: E402

ROUTES = {
    "/api/chat": ChatConsumer.as_asgi(),
    "/healthz": health.application,
    **dict.fromkeys(("/mcp", "/mcp/"), McpConsumer.as_asgi()),
    "/v1/chat/completions": openai_api.CompletionsConsumer.as_asgi(),
}
rest_of_v1 = openai_api.ModelsConsumer.as_asgi()


async def application(scope: dict[str, Any], receive: Any, send: Any) -> None:
    if settings.SECURE_SSL_REDIRECT and (b"x-forwarded-proto", b"http") not in scope["headers"]:
        scope["scheme"] = "https"  # TLS ended at the proxy, unless the proxy says that there was none.
    path = scope["path"]
    route: Any = ROUTES.get(path) or (rest_of_v1 if path.startswith("/v1/") else django_application)
    await route(scope, receive, send)
