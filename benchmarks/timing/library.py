"""Calls the library for another process, and times each call. Any release's Python can run it.

Each line of input is a method and its arguments, and each line of output says how that went.
"""

import json
import sys
import time

from vault_librarian import Librarian


def main() -> None:
    with Librarian(watch=True) as librarian:
        for method, arguments in map(json.loads, sys.stdin):
            cpu, start = time.process_time(), time.perf_counter()
            try:
                str(getattr(librarian, method)(**arguments))
                outcome = {"wall": time.perf_counter() - start, "cpu": time.process_time() - cpu}
            except Exception as error:
                outcome = {"error": repr(error)}
            print(json.dumps(outcome), flush=True)


if __name__ == "__main__":
    main()
