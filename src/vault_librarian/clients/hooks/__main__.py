"""The command of a turn's hooks. It never blocks or fails the turn.

    python -m vault_librarian.clients.hooks CLIENT VAULT [recall] [capture]

It stays clear of the command line's parser, which is slow to load, and whose exit code for a wrong
argument, 2, tells a client to refuse the prompt.
"""

import gc
import os
import sys
from contextlib import suppress
from pathlib import Path

sys.setswitchinterval(0.0005)  # the thread that loads the model needs only short turns
gc.disable()  # start-up makes many objects, and no garbage
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our arrays are small; idle threads spin
with suppress(Exception):
    from .turn import answer

    print(answer(sys.argv[1], Path(sys.argv[2]), sys.argv[3:]), end="", flush=True)
os._exit(0)  # at once: a job that ran out of time may still be in a library's native code
