"""The memory and CPU of ten servers that have each searched, and are now idle. Linux only.

    python benchmarks/idle_servers.py VAULT

Run `librarian index` on VAULT first.
"""

import os
import sys

from timing.idle import ten_servers
from timing.processes import Server

VAULT = os.path.abspath(sys.argv[1])
COMMAND = [sys.executable, "-m", "vault_librarian", "serve", "--vault", VAULT]

print(ten_servers(lambda: Server(COMMAND, dict(os.environ))))
