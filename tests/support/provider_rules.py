"""What real providers refuse, for `ModelServer.rules`, in words like their own."""

from tests.support.model_server import Raw

LIMITS = ("max_tokens", "max_completion_tokens")


def refusal(message, status=400, **more):
    return Raw({"error": {"message": message, "type": "invalid_request_error", **more}}, status)


def limit(call):
    return next(call.body[name] for name in LIMITS if name in call.body)


def tokens(call):
    """Meaner than a real tokenizer is to English."""
    return len(call.prompt.encode()) * 2 // 7


def openai(efforts=()):
    """Also Azure. `efforts` are those of a reasoning model."""

    def rules(call):
        effort = call.body.get("reasoning_effort")
        if efforts and "max_tokens" in call.body:
            return refusal(
                "Unsupported parameter: 'max_tokens' is not supported with this model."
                " Use 'max_completion_tokens' instead.",
                param="max_tokens",
            )
        if efforts and effort != "none" and call.body.get("temperature", 1) != 1:
            return refusal("Unsupported value: 'temperature' does not support 0.2 with this model.")
        if effort and not efforts:
            return refusal("Unrecognized request argument supplied: reasoning_effort")
        if effort and effort not in efforts:
            return refusal(
                f"Unsupported value: 'reasoning_effort' does not support '{effort}' with this model."
            )
        return None

    return rules


def anthropic(call):
    thinking = call.body.get("thinking", {})
    if "anthropic-version" not in map(str.lower, call.headers) or "max_tokens" not in call.body:
        return refusal("Field required")
    if thinking.get("budget_tokens", 0) >= call.body["max_tokens"]:
        return refusal("`max_tokens` must be greater than `thinking.budget_tokens`.")
    if thinking.get("type") == "enabled" and call.body.get("temperature", 1) != 1:
        return refusal("`temperature` may only be set to 1 when thinking is enabled.")
    return None


def gemini(call):
    can_stop = call.body["model"].startswith("gemini-2.5-flash")
    if call.body.get("reasoning_effort") == "none" and not can_stop:
        error = {
            "code": 400,
            "message": "This model only works in thinking mode.",
            "status": "INVALID_ARGUMENT",
        }
        return Raw([{"error": error}], 400)
    return None


def groq(call, a_minute=6000):
    is_oss = "gpt-oss" in call.body["model"]
    if call.body.get("reasoning_effort") not in ((None, "low", "medium", "high") if is_oss else (None,)):
        return refusal("`reasoning_effort` is not supported with this model")
    if "response_format" in call.body and not is_oss:
        return refusal("This model does not support response format `json_schema`.", param="response_format")
    if (asked := tokens(call) + limit(call)) > a_minute:
        message = f"Request too large on tokens per minute (TPM): Limit {a_minute}, Requested {asked}"
        return refusal(message, 413, code="rate_limit_exceeded")
    return None


def ollama(call):
    if call.body.get("reasoning_effort", "none") != "none" and "llama" in call.body["model"]:
        return refusal(f'"{call.body["model"]}" does not support thinking')
    return None


def vllm(context):
    def rules(call):
        if (asked := tokens(call) + limit(call)) > context:
            message = (
                f"This model's maximum context length is {context} tokens. However, you requested {asked}."
            )
            return Raw({"object": "error", "message": message, "type": "BadRequestError", "code": 400}, 400)
        return None

    return rules


def llama_cpp(context):
    def rules(call):
        if tokens(call) > context:
            message = "the request exceeds the available context size, try increasing it"
            return refusal(message, type="exceed_context_size_error", n_ctx=context)
        return None

    return rules
