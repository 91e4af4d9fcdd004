"""`POST /api/chat` for the OpenAPI document. It is a consumer, so django-ninja cannot see it."""

from typing import Any

import msgspec

from chat.http.policy import Body
from chat.turn.request import MAX_MESSAGE_LENGTH, MAX_THREAD_ID_LENGTH

STREAM = (
    "Server-sent events, in order: `agent_step` (repeated), `token` (the answer, as Markdown), `related` and"
    " `sources` (if there are any), then exactly one `done` or `error`."
)
REFUSALS = {
    400: "`invalid_request`",
    403: "`cache_bypass_forbidden` or `origin_forbidden`",
    413: "`too_large`",
    415: "`invalid_request`: the body must be JSON",
    429: "`rate_limit`, with `Retry-After`",
    503: "`unavailable`, with `Retry-After`",
}


def chat_operation() -> dict[str, Any]:
    refusal = {"application/json": {"schema": {"$ref": "#/components/schemas/Refusal"}}}
    example = {"message": "What course articles do you have?"}
    return {
        "operationId": "chat",
        "summary": "Ask a question",
        "tags": ["chat"],
        "requestBody": {
            "required": True,
            "content": {"application/json": {"schema": _body(), "example": example}},
        },
        "responses": {
            200: {"description": STREAM, "content": {"text/event-stream": {}}},
            **{status: {"description": text, "content": refusal} for status, text in REFUSALS.items()},
        },
    }


def _body() -> dict[str, Any]:
    _, schemas = msgspec.json.schema_components([Body])
    fields = schemas["Body"]["properties"]
    fields["message"] |= {"minLength": 1, "maxLength": MAX_MESSAGE_LENGTH}
    fields["thread_id"] |= {"maxLength": MAX_THREAD_ID_LENGTH}
    fields["page_url"] |= {
        "description": "The page that the visitor is on. One that is not indexed is ignored."
    }
    fields["traceScope"] = {"enum": [*schemas["Scope"]["enum"], None], "description": "For staff."}
    return dict(schemas["Body"])
