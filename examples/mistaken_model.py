"""A stand-in chat model that makes two mistakes on purpose, for following docs/debugging.md with no key.

Its Writer repeats the first piece of evidence, except that its very first draft is wrong. Its Critic passes
everything. Its Planner clings to the old subject, unless the model is named `careful`.
"""

import itertools
import json
import re

from aiohttp import web

PORT = 8099
PASS = {"confidence": 0.9, "answer_relevance": 0.9, "intent_alignment": 0.9, "drift_detected": False}
drafts = itertools.count()


def reply(stage: str, model: str, prompt: str) -> str:
    if stage == "critic":
        return json.dumps(PASS | {"ungrounded_claims": [], "gaps": []})
    if stage == "planner":
        old_subject = re.findall(r"^Visitor: (.*)", prompt, re.MULTILINE)[-1]
        return json.dumps({"standalone_question": "" if model == "careful" else old_subject})
    if next(drafts) == 0:
        return "A leveraged ETF restores its leverage once a year. [1]"
    return re.findall(r"^\[1\] .*\n(.*)", prompt, re.MULTILINE)[0] + " [1]"


async def chat(request: web.Request) -> web.Response:
    body = await request.json()
    text = reply(request.headers["X-AskAI-Stage"], body["model"], body["messages"][-1]["content"])
    return web.json_response({"choices": [{"message": {"content": text}, "finish_reason": "stop"}]})


if __name__ == "__main__":
    app = web.Application()
    app.router.add_post("/v1/chat/completions", chat)
    web.run_app(app, host="127.0.0.1", port=PORT)
