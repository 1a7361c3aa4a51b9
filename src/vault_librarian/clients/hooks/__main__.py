"""The command that hooks run. It never blocks or fails the turn.

    python -m vault_librarian.clients.hooks CLIENT VAULT [recall] [capture]
    python -m vault_librarian.clients.hooks CLIENT VAULT start PART COUNT

VAULT is a folder or a URL.

It stays clear of the command line's parser, which is slow to load, and whose exit code for a wrong
argument, 2, tells a client to refuse the prompt.
"""

import gc
import os
import sys

sys.setswitchinterval(0.0005)  # the thread that loads the model needs only short turns
gc.disable()  # start-up makes many objects, and no garbage
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our arrays are small; idle threads spin
try:
    match sys.argv[1:]:
        case client, vault, "start", part, count:
            from . import start

            print(start.answer(client, vault, int(part), int(count)), end="", flush=True)
        case client, vault, *jobs:
            from . import turn

            print(turn.answer(client, vault, jobs), end="", flush=True)
except Exception as error:
    from .events import is_probe

    if is_probe():
        print(f"{type(error).__name__}: {error}", file=sys.stderr, flush=True)
os._exit(0)  # at once: a job that ran out of time may still be in a library's native code
