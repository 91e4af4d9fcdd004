"""Values that every process rereads from Postgres often enough to follow a change."""

import math
import time
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class Fresh(Generic[T]):
    _value: T
    _until: float

    def __init__(self, read: Callable[[], Awaitable[T]], *, seconds: float) -> None:
        self._read, self._seconds = read, seconds
        self.forget()

    async def get(self) -> T:
        now = time.monotonic()
        if now >= self._until:
            self._value = await self._read()
            self._until = now + self._seconds
        return self._value

    def forget(self) -> None:
        self._until = -math.inf
