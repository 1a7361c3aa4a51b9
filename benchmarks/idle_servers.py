"""The memory and CPU of ten servers that have each searched, and are now idle. Linux only.

    python benchmarks/idle_servers.py VAULT

Run `librarian index` on VAULT first.
"""

import os
import sys
import time
from contextlib import ExitStack

from processes import Server

VAULT = os.path.abspath(sys.argv[1])
COMMAND = [sys.executable, "-m", "vault_librarian", "serve", "--vault", VAULT]

with ExitStack() as stack:
    servers = [stack.enter_context(Server(COMMAND, dict(os.environ))) for _ in range(10)]
    for server in servers:
        if "Keywords only" in server.call("search", {"query": "how to take good notes"}).text:
            sys.exit("The vault is not embedded.")
    for seconds in 0, 15:
        time.sleep(seconds)
        megabytes = sum(one.proportional_megabytes() for one in servers)
        print(f"After {seconds} s: {megabytes:,.0f} MB together (proportional set size)")
    before = sum(one.cpu() for one in servers)
    time.sleep(10)
    print(f"Then {100 * (sum(one.cpu() for one in servers) - before):.2f} ms of CPU a second")
