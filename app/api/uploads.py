"""Reading a request's body within the limits."""

import asyncio
from contextlib import suppress
from typing import Self

from starlette.types import Receive

from app.api import limits
from app.api.problems import Refusal
from app.service.limiting import Capacity


class Upload:
    """A body's bytes count against its caller's capacity from their arrival until the request ends."""

    def __init__(self, capacity: Capacity) -> None:
        self._capacity, self._size = capacity, 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._capacity.release(self._size)

    async def read(self, receive: Receive, declared: int) -> bytes:
        _require_small(declared)
        chunks = []
        with suppress(TimeoutError):
            async with asyncio.timeout(limits.BODY_SECONDS):
                while (message := await receive())["type"] == "http.request":
                    chunks.append(chunk := message.get("body", b""))
                    _require_small(self._size + len(chunk))
                    self._capacity.take(len(chunk))
                    self._size += len(chunk)
                    if not message.get("more_body"):
                        return b"".join(chunks)
        raise Refusal(408, "incomplete_body", "The body did not arrive in full")


def _require_small(size: int) -> None:
    if size > limits.BODY_BYTES:
        raise Refusal(413, "body_too_large", f"body: the limit is {limits.BODY_BYTES // 2**20} MiB")
