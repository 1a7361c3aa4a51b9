"""Maps a function over a list in this process and in child processes, to use every core.

`multiprocessing` would either fork a threaded server or import the caller's main script again.
"""

import gc
import os
import pickle
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import partial
from importlib import import_module
from subprocess import PIPE, Popen
from typing import Any, TypeVar

from ...errors import StorageError

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")

_AHEAD = 4  # items that a worker has in hand, so that it is busy while the caller is
_MAX_WORKERS = 5
_MAX_STARTED = 32  # items. It bounds memory, but with few the caller would soon have to wait


class Pool:
    """A child process for each other core. They import `module` while the caller gets ready."""

    def __init__(self, module: str) -> None:
        count = min(max((os.cpu_count() or 1) - 1, 1), _MAX_WORKERS)
        self._workers = [_Worker(module) for _ in range(count)]

    def map(
        self, function: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item]
    ) -> Iterator[Result]:
        """Yield `function(shared, item)` for each item, in order. All must be fit to pickle.

        This process takes an item itself whenever it would otherwise wait. Each should be some
        milliseconds of work.
        """
        left, started = deque(items), deque[Future[Result]]()
        for worker in self._workers:
            worker.send(partial(function, shared))
        while left or started:
            has_room = len(started) < _MAX_STARTED
            idlest = min(self._workers, key=_Worker.backlog)
            # Near the end, a worker takes no more than its share of what is left.
            if has_room and idlest.backlog() < min(_AHEAD, len(left)):
                started.append(idlest.submit(left.popleft()))
            elif has_room and left and not started[0].done():
                started.append(own := Future[Result]())
                own.set_result(function(shared, left.popleft()))
            else:
                yield started.popleft().result()

    def close(self) -> None:
        for worker in self._workers:
            worker.close()


@contextmanager
def in_background(
    function: Callable[[Shared, Item], Result], shared: Shared, item: Item
) -> Iterator[Callable[[], Result]]:
    """Run one call in a child process. What is yielded waits for its result."""
    with closing(_Worker(function.__module__)) as worker:
        worker.send(partial(function, shared))
        yield worker.submit(item).result


class _Worker:
    """A child process. Threads send its items and fetch its results, so no pipe holds us up."""

    def __init__(self, module: str) -> None:
        command = [sys.executable, "-P", "-m", __name__, module]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        try:
            self._process: Any = Popen(command, stdin=PIPE, stdout=PIPE, env=environment)
        except OSError as error:
            raise StorageError(f"Cannot start a worker process: {error.strerror}.") from error
        self._sender, self._fetcher = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._sent = self._fetched = 0

    def backlog(self) -> int:
        return self._sent - self._fetched

    def send(self, message: Any) -> None:
        """Send a function, or else a list of arguments for the last one."""
        self._sender.submit(_write, self._process.stdin, pickle.dumps(message))

    def submit(self, item: Any) -> Future[Any]:
        self._sent += 1
        self.send([item])
        return self._fetcher.submit(self._fetch)

    def close(self) -> None:
        self._process.kill()
        self._sender.shutdown(cancel_futures=True)
        self._fetcher.shutdown(cancel_futures=True)
        with suppress(OSError), self._process:  # which closes its pipes, and waits for it
            pass

    def _fetch(self) -> Any:
        try:
            return pickle.load(self._process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            raise StorageError("A worker process died. Try again.") from error
        finally:
            self._fetched += 1


def _write(pipe: Any, data: bytes) -> None:
    pipe.write(data)
    pipe.flush()


def _work() -> None:
    """Read functions and items from standard input, and write each item's result to output."""
    gc.disable()  # the process is short-lived, and collecting takes a tenth of its time
    import_module(sys.argv[1])
    # Not sys.stdout, which may be unbuffered and would then drop what a signal cuts short.
    with open(1, "wb") as output, ThreadPoolExecutor(1) as writer:
        while message := pickle.load(sys.stdin.buffer):
            if callable(message):
                function = message
            else:
                result = pickle.dumps(function(*message), pickle.HIGHEST_PROTOCOL)
                writer.submit(_write, output, result)


if __name__ == "__main__":
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError, KeyboardInterrupt):
        _work()
    os._exit(0)  # skips freeing its objects one by one
