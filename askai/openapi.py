"""The consumers' part of the OpenAPI document, since django-ninja cannot see them."""

from typing import Any

import msgspec

from chat.http import openai_api
from chat.http.policy import Body
from chat.turn.request import MAX_MESSAGE_LENGTH, MAX_THREAD_ID_LENGTH

Json = dict[str, Any]

QUESTION = "What course articles do you have?"
STREAM = (
    "Server-sent events, in order: `agent_step` (repeated), `token` (the answer, as Markdown), `related` and"
    " `sources` (if there are any), then exactly one `done` or `error`."
)
REFUSALS = {
    400: "`invalid_request`",
    401: "`unauthorized`: the API key is wrong or revoked",
    403: "`cache_bypass_forbidden`, `origin_forbidden`, or `forbidden` for a key of another scope",
    413: "`too_large`",
    415: "`invalid_request`: the body must be JSON",
    429: "`rate_limit`, with `Retry-After`",
    503: "`unavailable`, with `Retry-After`",
}
_KEY: Json = {"KeyAuth": []}


def add_consumers(document: Json) -> None:
    completion, schemas = msgspec.json.schema_components(
        [openai_api.Completion], ref_template="#/components/schemas/{name}"
    )
    document["components"]["schemas"] |= schemas
    document["paths"] = {
        "/api/chat": {"post": _chat()},
        **document["paths"],
        "/v1/chat/completions": {"post": _completions(*completion)},
        "/v1/models": {"get": _openai("models", "List the one model", {"application/json": {}})},
    }


def _json(schema: Json, **more: object) -> Json:
    return {"application/json": {"schema": schema, **more}}


def _chat() -> Json:
    refusal = _json({"$ref": "#/components/schemas/Refusal"})
    return {
        "operationId": "chat",
        "summary": "Ask a question",
        "tags": ["chat"],
        "security": [{}, _KEY],
        "requestBody": {"required": True, "content": _json(_body(), example={"message": QUESTION})},
        "responses": {
            200: {"description": STREAM, "content": {"text/event-stream": {}}},
            **{status: {"description": text, "content": refusal} for status, text in REFUSALS.items()},
        },
    }


def _body() -> Json:
    _, schemas = msgspec.json.schema_components([Body])
    fields = schemas["Body"]["properties"]
    fields["message"] |= {"minLength": 1, "maxLength": MAX_MESSAGE_LENGTH}
    fields["thread_id"] |= {"maxLength": MAX_THREAD_ID_LENGTH}
    fields["page_url"] |= {
        "description": "The page that the visitor is on. One that is not indexed is ignored."
    }
    fields["traceScope"] = {"enum": [*schemas["Scope"]["enum"], None], "description": "For staff."}
    return dict(schemas["Body"])


def _completions(schema: Json) -> Json:
    example = {"model": openai_api.MODEL, "messages": [{"role": "user", "content": QUESTION}]}
    operation = _openai("completions", "Ask a question", {"application/json": {}, "text/event-stream": {}})
    return operation | {"requestBody": {"required": True, "content": _json(schema, example=example)}}


def _openai(name: str, summary: str, content: Json) -> Json:
    error = {"description": "An error in OpenAI's form.", "content": _json({"required": ["error"]})}
    return {
        "operationId": name,
        "summary": summary,
        "tags": ["OpenAI's protocol"],
        "security": [_KEY],
        "responses": {
            200: {"description": "As from OpenAI.", "content": content},
            "4XX": error,
            "5XX": error,
        },
    }
