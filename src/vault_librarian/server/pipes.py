"""Standard input and output on the event loop.

The SDK's own streams hand each read, write and flush to a thread, which is a third of a search's
time. They remain for Windows, files and terminals, which the loop cannot or should not poll.
"""

import asyncio
import os
import stat
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from typing import Any

import anyio


class _Input(anyio.AsyncFile[str]):
    def __init__(self, reader: asyncio.StreamReader) -> None:
        self._reader = reader

    async def readline(self) -> str:
        return (await self._reader.readline()).decode(errors="replace")


class _Output(anyio.AsyncFile[str]):
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    async def write(self, b: Any) -> int:
        rest = memoryview(b.encode())
        while rest:
            try:
                rest = rest[os.write(self._descriptor, rest) :]
            except BlockingIOError:
                await anyio.wait_writable(self._descriptor)
        return len(b)

    async def flush(self) -> None:
        """Nothing is buffered."""


@asynccontextmanager
async def standard_streams() -> AsyncIterator[tuple[anyio.AsyncFile[str], ...]]:
    """The arguments for the SDK's `stdio_server`: two streams, or none where its own must do."""
    if sys.platform == "win32" or not (_is_pipe(0) and _is_pipe(1)):
        yield ()
        return
    reader = asyncio.StreamReader(limit=sys.maxsize)
    with (
        open(os.devnull, "rb") as nothing,
        _taken(0, nothing.fileno()) as incoming,
        _taken(1, 2) as outgoing,
        open(incoming, "rb", buffering=0, closefd=False) as pipe,
    ):
        transport, _ = await asyncio.get_running_loop().connect_read_pipe(
            lambda: asyncio.StreamReaderProtocol(reader), pipe
        )
        with closing(transport):
            yield _Input(reader), _Output(outgoing)


def _is_pipe(descriptor: int) -> bool:
    """Whether it is a pipe or a socket, as Node's are, and is not shared with standard error."""
    try:
        status = os.fstat(descriptor)
        is_shared = os.path.samestat(status, os.fstat(2))
    except OSError:
        return False
    return not is_shared and (stat.S_ISFIFO(status.st_mode) or stat.S_ISSOCK(status.st_mode))


@contextmanager
def _taken(descriptor: int, stand_in: int) -> Iterator[int]:
    """A private, non-blocking copy of a descriptor, which no child or stray `print` can reach."""
    private = os.dup(descriptor)
    os.dup2(stand_in, descriptor)
    os.set_blocking(private, False)
    try:
        yield private
    finally:
        os.set_blocking(private, True)
        os.dup2(private, descriptor)
        os.close(private)
