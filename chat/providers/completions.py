"""OpenAI's chat completions protocol as other servers speak it, for pydantic-ai to call."""

import json
from contextlib import suppress
from typing import Any

import httpx2
import openai
from openai.resources.chat import AsyncCompletions
from openai.types.chat import ChatCompletion
from pydantic import ValidationError

from chat.providers import http
from chat.providers.endpoints import Endpoint

_ENVELOPE = {"id": "", "object": "chat.completion", "model": "", "provider": ""}


def client(endpoint: Endpoint) -> openai.AsyncOpenAI:
    unused = httpx2.AsyncClient(trust_env=False)  # The default one fails on a proxy that it cannot use.
    sdk = openai.AsyncOpenAI(base_url=endpoint.base_url, api_key=endpoint.key or "none", http_client=unused)
    sdk.chat.completions = _Completions(sdk, endpoint)  # type: ignore[misc]
    return sdk


class _Completions(AsyncCompletions):
    """Posts on our own pool of connections. The SDK's way there takes half of a call's CPU time."""

    def __init__(self, sdk: openai.AsyncOpenAI, endpoint: Endpoint) -> None:
        super().__init__(sdk)
        self._address, self._secret = f"{endpoint.base_url}/chat/completions", endpoint.key
        if version := endpoint.api_version:
            deployment = f"{endpoint.base_url.removesuffix('/v1')}/deployments/{endpoint.model}"
            self._address = f"{deployment}/chat/completions?api-version={version}"
        self._credentials = {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
        if endpoint.provider == "azure":
            self._credentials = {"api-key": endpoint.key}

    async def create(  # type: ignore[override]
        self,
        *,
        extra_headers: dict[str, str],
        extra_body: dict[str, Any] | None,
        **fields: Any,
    ) -> ChatCompletion:
        del fields["timeout"]  # `chat` keeps the time.
        body = {name: value for name, value in fields.items() if not isinstance(value, openai.Omit)}
        response, payload = await http.post(
            self._address,
            body | (extra_body or {}),
            headers=self._credentials | extra_headers,
            secret=self._secret,
        )
        try:
            reply = json.loads(payload)
        except ValueError:
            reply = payload.decode(errors="replace")
        status, error = _error(reply)
        if response.status == 200 and not error:
            return _completion(reply)
        # A gateway sends its 200 before it knows how the model will fare.
        failed = httpx2.Response(
            status if response.status == 200 else response.status,
            headers={name: value for name, value in response.headers.items() if "retry" in name.lower()},
            request=httpx2.Request("POST", self._address),
        )
        raise openai.APIStatusError(str(error or reply), response=failed, body=error or reply)


def _error(reply: Any) -> tuple[int, object]:
    """The error that a reply holds, if any, with the status that it stands for."""
    match reply:
        case {"choices": [{"error": error}]} | {"error": error} | [{"error": error}] if error:
            code = error.get("code") if isinstance(error, dict) else None
            return code if isinstance(code, int) and 400 <= code < 600 else 502, error
    return 200, None


def _completion(reply: dict[str, Any]) -> ChatCompletion:
    """With what OpenAI always sends, and others leave out."""
    for index, choice in enumerate(reply["choices"]):
        choice["index"], choice["message"]["role"] = index, "assistant"
    if usage := reply.get("usage"):
        prompt, completion, total = (
            usage.get(f"{part}_tokens") or 0 for part in ("prompt", "completion", "total")
        )
        completion = max(completion, total - prompt)  # Gemini counts its reasoning only in the total.
        usage.update(prompt_tokens=prompt, completion_tokens=completion, total_tokens=prompt + completion)
    reply |= {name: reply.get(name) or value for name, value in _ENVELOPE.items()}
    with suppress(ValidationError):  # A tenth of a call's CPU less than the lenient way below.
        return ChatCompletion.model_validate(reply)
    return ChatCompletion.construct(**reply)
