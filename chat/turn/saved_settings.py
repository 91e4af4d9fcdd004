"""The owner's RAG settings, as stored and as every process sees them."""

import dataclasses
import difflib
import re
import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import msgspec
from django.conf import settings
from django.db import transaction

from chat.models import ProviderKey, RagSettings
from chat.pipeline.config import RagConfig, Text
from chat.pipeline.engine import BUILTIN, load_engine
from chat.providers import endpoints, keys
from chat.providers.errors import ProviderError
from chat.runtime import db
from chat.runtime.fresh import Fresh

FIELDS = {field.name: field for field in dataclasses.fields(RagConfig)}
_WORDS = {"yes": True, "on": True, "true": True, "no": False, "off": False, "false": False}
_LINK = re.compile(r"(?:https?://[\w\[]|mailto:[^\s@]+@)[^\s<>]+", re.IGNORECASE)


class SettingError(ValueError):
    """A name that is no setting, or a value that the setting cannot take."""


@dataclass(frozen=True, slots=True)
class _Stored:
    config: RagConfig
    keys: Mapping[str, str] = dataclasses.field(repr=False)


async def _read() -> _Stored:
    saved = await db.select(RagSettings.objects.all(), "values")
    encrypted = await db.select(ProviderKey.objects.all(), "provider", "encrypted")
    config = msgspec.convert(saved[0][0] if saved else {}, RagConfig)
    config = dataclasses.replace(config, model=config.model or settings.ASKAI_MODEL)
    return _Stored(config, {provider: keys.decrypt(provider, token) for provider, token in encrypted})


_stored = Fresh(_read, seconds=0.5)
forget = _stored.forget


async def current() -> RagConfig:
    """The settings in force, with `ASKAI_MODEL` as `model` where that is not set."""
    return (await _stored.get()).config


async def provider_keys() -> Mapping[str, str]:
    return (await _stored.get()).keys


def checked(name: str, value: Any) -> Any:
    """The value as its setting's type. It may be given as text."""
    if name not in FIELDS:
        close = difflib.get_close_matches(name, FIELDS, 1)
        raise SettingError(f"{name!r} is not a setting." + (f" Did you mean {close[0]}?" if close else ""))
    if isinstance(value, str):
        value = value.strip().replace("\r\n", "\n")
        # Chinese is typed with a wide space, and some emoji are joined by a character with no width.
        allowed = "[\n\u3000\u200d]" if FIELDS[name].type == Text else "[\u3000\u200d]"
        if not re.sub(allowed, "", value).isprintable():
            raise SettingError(f"{name}: {value!r} has a character that cannot be printed.")
        if FIELDS[name].type is bool:
            value = _WORDS.get(value.lower(), value)
    try:
        value = msgspec.convert(value, FIELDS[name].type, strict=False)
        if name.endswith("model") and value:
            endpoints.locate(value)
        elif name == "pipeline_engine" and value != BUILTIN:
            load_engine(value)
        elif name == "contact_url" and value and not _LINK.fullmatch(value):
            raise SettingError(f"{name} cannot be {value!r}: it must be an http, https or mailto link.")
    except msgspec.ValidationError:
        raise SettingError(f"{name} cannot be {reprlib.repr(value)}: it must be {_allowed(name)}.") from None
    except (ProviderError, ImportError) as error:
        raise SettingError(f"{name} cannot be {value!r}: {error}.") from None
    return value


def _allowed(name: str) -> str:
    """What a setting's type lets it be, in words."""
    match msgspec.inspect.type_info(FIELDS[name].type):
        case msgspec.inspect.BoolType():
            return "true or false"
        case msgspec.inspect.IntType(ge=int(least), le=int(most)):
            return f"a whole number from {least:,} to {most:,}"
        case msgspec.inspect.FloatType(gt=above, ge=lowest, le=highest):
            start = f"from {lowest:g} to" if above is None else f"above {above:g}, and at most"
            return f"a number {start} {highest:g}"
        case msgspec.inspect.LiteralType(values=choices):
            return f"one of {', '.join(map(str, choices))}"
        case msgspec.inspect.StrType(max_length=int(longest)):
            return f"text of at most {longest:,} characters"
        case _:
            return "text"


def parse(assignments: Iterable[str]) -> dict[str, Any]:
    """`KEY=VALUE` arguments as checked values. An empty value is the setting's default."""
    changes = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise SettingError(f"{assignment!r} is not KEY=VALUE.")
        name = name.strip()
        changes[name] = checked(name, value if value or name not in FIELDS else FIELDS[name].default)
    return changes


def save(**changes: Any) -> None:
    """Store all of the changes or none. A value at its default is left to follow the default."""
    changes = {name: checked(name, value) for name, value in changes.items()}
    with transaction.atomic():
        row, _ = RagSettings.objects.select_for_update().get_or_create(pk=1)
        values = row.values | changes
        row.values = {k: v for k, v in values.items() if k in FIELDS and v != FIELDS[k].default}
        row.save()
        transaction.on_commit(forget)
