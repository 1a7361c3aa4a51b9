"""The memory and CPU of ten servers that have each searched by meaning, and are now idle."""

import time
from collections.abc import Callable
from contextlib import ExitStack

from .figures import Figure, Table
from .processes import OperationError, Server

MEMORY, CPU = "memory after 15 s (proportional set size)", "CPU after 15 s"


def ten_servers(start: Callable[[], Server]) -> Table:
    table = Table("Ten servers that have each searched", ["together"])
    with ExitStack() as stack:
        servers = [stack.enter_context(start()) for _ in range(10)]
        for server in servers:
            if "Keywords only" in server.call("search", {"query": "how to take good notes"}).text:
                raise OperationError("The vault is not embedded.")
        for row, seconds in ("memory at once (proportional set size)", 0), (MEMORY, 15):
            time.sleep(seconds)
            megabytes = sum(one.proportional_megabytes() for one in servers)
            table[row, "together"] = Figure(megabytes, "MB")
        before = sum(one.cpu() for one in servers)
        time.sleep(10)
        table[CPU, "together"] = Figure(100 * (sum(one.cpu() for one in servers) - before), "ms/s")
    return table
