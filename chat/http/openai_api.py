"""`/v1/chat/completions` and `/v1/models`: Ask AI as a model, in OpenAI's protocol."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal

import msgspec

from chat.http import askers, events, policy
from chat.http.endpoint import Endpoint
from chat.models import ChatLog
from chat.turn import steps, transcripts
from chat.turn.record import Turn
from chat.turn.refusals import RefusalError, invalid
from chat.turn.transcripts import Transcript

MODEL = "askai"
_MODEL = {"id": MODEL, "object": "model", "created": 0, "owned_by": MODEL}
_CODES = {"unauthorized": "invalid_api_key", "rate_limit": "rate_limit_exceeded"}
_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}


class Part(msgspec.Struct):
    type: str
    text: str = ""


class Message(msgspec.Struct):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[Part] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(part.text for part in self.content if part.type == "text")
        return self.content or ""


class StreamOptions(msgspec.Struct):
    include_usage: bool | None = None


class ResponseFormat(msgspec.Struct):
    type: Literal["text"]


class Completion(msgspec.Struct):
    """Other fields, such as `temperature` and `tools`, are ignored."""

    model: str
    messages: Annotated[list[Message], msgspec.Meta(min_length=1)]
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    n: Literal[1] | None = None
    response_format: ResponseFormat | None = None
    user: str | None = None


def _conversation(body: Completion) -> tuple[str, Transcript]:
    """The question, and what came before it. A system message is dropped, as the owner's alone counts."""
    spoken = [message for message in body.messages if message.role in ("user", "assistant")]
    if not spoken or spoken[-1].role != "user":
        raise invalid("messages must end with a question, in the role `user`.")
    *earlier, last = spoken
    if isinstance(last.content, list) and (kinds := {part.type for part in last.content} - {"text"}):
        raise invalid(f"Only text can be read, and the last message has a part of the type {min(kinds)!r}.")
    exchanges: list[tuple[str, str]] = []
    for message in earlier:
        if message.role == "user":
            exchanges.append((message.text, ""))
        elif exchanges and message.text:  # A bot's opening greeting answers nothing.
            exchanges[-1] = exchanges[-1][0], message.text
    return last.text, Transcript(tuple(exchanges), body.user or "")


def _check_model(name: str) -> None:
    if name != MODEL:
        raise RefusalError(404, "model_not_found", f"There is no model {name[:100]!r} here. Use {MODEL!r}.")


def _error(refusal: RefusalError) -> dict[str, object]:
    kind = _TYPES.get(refusal.status, "server_error" if refusal.status >= 500 else "invalid_request_error")
    code = refusal.body["error"]
    return {"error": {"message": str(refusal), "type": kind, "param": None, "code": _CODES.get(code, code)}}


def _usage(log: ChatLog) -> dict[str, int]:
    read, written = log.input_tokens, log.output_tokens
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


def _own(turn: Turn) -> dict[str, object]:
    """What the protocol has no place for."""
    names = "trace_id", "outcome", "cached", "sources", "related"
    return {name: getattr(turn.log, name) for name in names} | {"remaining": turn.remaining}


class _OpenAiEndpoint(Endpoint):
    async def cors(self, headers: Mapping[str, str], host: str) -> dict[str, str]:
        """Any page may call, since it gets nowhere without a key."""
        return {
            "Access-Control-Allow-Origin": "*",
            "Access-Control-Allow-Headers": "Authorization, *",
            "Access-Control-Expose-Headers": "*",
        }

    async def refuse(self, refusal: RefusalError) -> None:
        self.reply_headers |= refusal.headers
        if refusal.status == 429:  # The quota lasts until midnight, and OpenAI's clients would try again now.
            self.reply_headers["X-Should-Retry"] = "false"
        await self.send_json(refusal.status, _error(refusal))


class ModelsConsumer(_OpenAiEndpoint):
    """Also takes what else a client may try under `/v1/`, such as the Responses API, to say what there is."""

    method = "GET"

    async def handle(self, body: bytes) -> None:
        if self.scope["path"].split("/")[2] == "models":
            await super().handle(body)
        else:
            message = "Of OpenAI's API, this server has /v1/chat/completions and /v1/models."
            await self.refuse(RefusalError(404, "not_found", message))

    async def respond(self, headers: Mapping[str, str], body: bytes) -> None:
        await askers.key_required(headers)
        name = self.scope["path"].removeprefix("/v1/models").strip("/")
        _check_model(name or MODEL)
        await self.send_json(200, _MODEL if name else {"object": "list", "data": [_MODEL]})


class CompletionsConsumer(_OpenAiEndpoint):
    max_body_bytes = 1024 * 1024  # A front end sends the whole conversation every time.

    async def respond(self, headers: Mapping[str, str], body: bytes) -> None:
        asker = await askers.key_required(headers)
        self._asked = policy.read(headers, body, Completion)
        _check_model(self._asked.model)
        question, transcript = _conversation(self._asked)
        await steps.take(asker.request(question, transcript=transcript), self)

    async def admitted(self, turn: Turn) -> None:
        self._log = turn.log
        self.reply_headers["X-Trace-Id"] = self.reply_headers["X-Request-Id"] = turn.log.trace_id
        if self._asked.stream:
            await self.begin_stream()
            await self.send_body(self._chunk({"role": "assistant", "content": ""}), more_body=True)

    async def deliver(self, turn: Turn) -> None:
        log = turn.log
        if self.streaming:
            completed = log.status == ChatLog.Status.COMPLETED
            await self.send_body(b"".join(self._ending(turn)) if completed else self.last_event(log.status))
        elif log.status == ChatLog.Status.COMPLETED:
            message = {"role": "assistant", "content": transcripts.reply_of(log), "refusal": None}
            choice = {"index": 0, "message": message, "logprobs": None, "finish_reason": "stop"}
            await self.send_json(
                200, self._reply("chat.completion", [choice], usage=_usage(log), askai=_own(turn))
            )
        else:
            await self.refuse(events.failure(log.status, log.trace_id))

    def _ending(self, turn: Turn) -> Iterator[bytes]:
        yield self._chunk({"content": transcripts.reply_of(turn.log)})
        yield self._chunk({}, "stop", askai=_own(turn))
        if self._asked.stream_options and self._asked.stream_options.include_usage:
            yield events.data(self._reply("chat.completion.chunk", [], usage=_usage(turn.log)))
        yield b"data: [DONE]\n\n"

    def last_event(self, status: str) -> bytes:
        return events.data(_error(events.failure(status, self._log.trace_id)))

    def _chunk(self, delta: dict[str, str], finish_reason: str | None = None, **more: object) -> bytes:
        choice = {"index": 0, "delta": delta, "logprobs": None, "finish_reason": finish_reason}
        return events.data(self._reply("chat.completion.chunk", [choice], **more))

    def _reply(self, kind: str, choices: list[dict[str, Any]], **more: object) -> dict[str, object]:
        name, created = f"chatcmpl-{self._log.trace_id}", int(self._log.created_at.timestamp())
        return {"id": name, "object": kind, "created": created, "model": MODEL, "choices": choices, **more}
