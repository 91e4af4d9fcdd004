"""An OpenAPI 3 or Swagger 2 description, as a page for each operation and one for the API as a whole."""

import dataclasses
import functools
import itertools
import re
from collections.abc import Callable, Iterable, Iterator

from chat.corpus.ingest.readers import files, markdown
from chat.corpus.ingest.readers.blocks import Code, Heading, code_span
from chat.corpus.ingest.readers.entries import PageError, WithheldError
from chat.corpus.ingest.readers.formats import api_nodes, api_schemas
from chat.corpus.ingest.readers.formats.api_nodes import Node
from chat.corpus.ingest.readers.formats.parts import Body, Part, Place
from chat.corpus.ingest.readers.front_matter import Fields

MAX_OPERATIONS = 5000
_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")


def parts(content: bytes, place: Place | None) -> list[Part]:
    api, context = api_nodes.load(files.decode(content), place)
    if not (api["openapi"].text or api["swagger"].text):
        return []
    items = itertools.chain(api["paths"].items(), api["webhooks"].items())
    listed = ((method.upper(), path, item) for path, item in items for method in _METHODS if item[method])
    operations = list(itertools.islice(listed, MAX_OPERATIONS + 1))
    if len(operations) > MAX_OPERATIONS:
        raise PageError(f"has more operations than the limit of {MAX_OPERATIONS:,}: split it")
    found, missing = {}, _missing(api)
    if missing or api["info"]["description"] or any(tag["description"] for tag in api["tags"]):
        title = Fields({"title": api["info"]["title"].text})
        found[""] = Part(functools.partial(_body, api, functools.partial(_overview, api), missing), title)
    for method, path, item in operations:
        operation = item[method.lower()]
        name = re.sub(r"[^\w.]+", "-", operation["operationId"].text or f"{method.lower()} {path}").strip("-")
        names = (f"{name[:200]}-{n}" if n > 1 else name[:200] or "operation" for n in itertools.count(1))
        summary = operation["summary"].text or item["summary"].text
        fields = {"title": f"{summary.rstrip('.')} ({method} {path})" if summary else f"{method} {path}"}
        sections = functools.partial(_operation, api, method, path, item)
        found[next(name for name in names if name not in found)] = Part(
            functools.partial(_body, api, sections, []),
            Fields(fields | {"tags": [tag.text for tag in operation["tags"]]}),
        )
    if not found:
        raise PageError("describes no operation under `paths` or `webhooks`")
    return [dataclasses.replace(part, operation=name, context=context) for name, part in found.items()]


def _missing(api: Node) -> list[str]:
    """The references that could not be followed since this was last asked."""
    refs = sorted(api.unresolved)
    api.unresolved.clear()
    return [f"{', '.join(refs[:5])} cannot be found: bundle the description into one file"] if refs else []


def _body(api: Node, sections: Callable[[], Iterable[str]], missing: list[str]) -> Body:
    blocks = [block for text in sections() if text for block in markdown.blocks(text)]
    # The file that is cited has no anchors.
    plain = [Heading(max(b.level, 2), b.text, "") if isinstance(b, Heading) else b for b in blocks]
    return Body(plain, unread=missing + _missing(api))


def _overview(api: Node) -> Iterator[str]:
    version = api["info"]["version"].text
    yield version and f"{api['info']['title'].text} is at version {version}. {_servers(api)}"
    yield api["info"]["description"].text
    for tag in api["tags"]:
        if tag["description"] and not tag["x-internal"].is_true:
            yield f"## {tag['name'].text}\n\n{tag['description'].text}"


def _operation(api: Node, method: str, path: str, item: Node) -> Iterator[str]:
    operation = item[method.lower()]
    if operation["x-internal"].is_true or item["x-internal"].is_true:
        raise WithheldError("marked x-internal")
    call, summary = code_span(f"{method} {path}"), operation["summary"].text or item["summary"].text
    yield f"{summary.rstrip('.')}: {call}" if summary else call
    yield "This operation is deprecated." * operation["deprecated"].is_true
    yield operation["description"].text or item["description"].text
    yield _servers(next((node for node in (operation, item) if node["servers"]), api))
    yield from _section("Authentication", _security(api, operation))
    given = {(p["name"].text, p["in"].text): p for p in (*item["parameters"], *operation["parameters"])}
    body = next((p for (_, place), p in given.items() if place == "body"), operation["requestBody"])
    shown = (p for (name, _), p in given.items() if name and p is not body and not p["x-internal"].is_true)
    yield from _section("Parameters", ["\n".join(_parameter(p["name"].text, p) for p in shown)])
    yield from _section("Request body", [body["description"].text, *_content(body, "readOnly")])
    yield from _section("Responses", _responses(operation["responses"]))
    samples = operation["x-codeSamples"] or operation["x-code-samples"]
    yield from _section("Examples", (Code(sample["source"].text).fenced() for sample in samples))


def _section(heading: str, texts: Iterable[str]) -> list[str]:
    said = list(filter(None, texts))
    return said and [f"## {heading}", *said]


def _servers(node: Node) -> str:
    addresses = [server["url"].text for server in node["servers"]]
    addresses += [node["host"].text + node["basePath"].text]
    return f"The base URL is {' or '.join(map(code_span, filter(None, addresses)))}." * any(addresses)


def _security(api: Node, operation: Node) -> Iterator[str]:
    stated = operation["security"] if operation["security"].value is not None else api["security"]
    schemes = api["components"]["securitySchemes"] or api["securityDefinitions"]
    if stated.value == []:
        yield "No authentication is needed."
    for number, choice in enumerate(stated):
        needs = [_scheme(name, schemes[name], scopes) for name, scopes in choice.items()]
        yield f"{'Or use' if number else 'Use'} {' and '.join(needs) or 'no authentication'}."
        yield from (schemes[name]["description"].text for name, _ in choice.items())


def _scheme(name: str, scheme: Node, scopes: Node) -> str:
    how = f"{scheme['scheme'].text or scheme['type'].text or name} authentication"
    if scheme["in"]:
        how = f"an API key in the {scheme['in'].text} {code_span(scheme['name'].text)}"
    return f"{how} with the scope {', '.join(code_span(scope.text) for scope in scopes)}" if scopes else how


def _parameter(name: str, parameter: Node, place: str = "") -> str:
    flags = (flag for flag in ("required", "deprecated") if parameter[flag].is_true)
    schema = parameter["schema"] or parameter  # Swagger 2 puts the type on the parameter itself.
    said = parameter["description"].text
    return api_schemas.line(name, schema, place or parameter["in"].text, *flags, description=said)


def _responses(responses: Node) -> Iterator[str]:
    for status, response in responses.items():
        if not status.startswith("x-"):
            yield f"Status {status}: {response['description'].text}".rstrip(": ")
            yield "\n".join(_parameter(name, each, "header") for name, each in response["headers"].items())
            yield from _content(response, "writeOnly")


def _content(message: Node, skipping: str) -> Iterator[str]:
    """Media types mostly share their schema, so that of the first stands for them all."""
    media = dict(message["content"].items())
    schema = next((each["schema"] for each in media.values() if each["schema"]), message["schema"])
    if kind := " as ".join(filter(None, (api_schemas.described(schema), " or ".join(map(code_span, media))))):
        yield f"Body: {kind}. {schema['description'].text}"
    yield "\n".join(api_schemas.fields(schema, skipping=skipping))
