"""Runs the checks of OAuth that need a proxy and a browser, with no network but loopback.

    python tests/oauth/run.py [PYTEST ARGUMENTS]

It needs nginx, chromium and openssl on PATH, Playwright, and all that tests/clients/run.py does.
"""

import os
import shutil
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
CLIENTS = HERE.parent / "clients"

if __name__ == "__main__":
    sys.path.insert(0, str(CLIENTS))
    from run import ISOLATED, install, raise_loopback

    if ISOLATED in sys.argv:
        import pytest

        raise_loopback()
        sys.exit(pytest.main([*map(str, sorted(HERE.glob("check_*.py"))), *sys.argv[2:]]))
    if missing := [name for name in ("nginx", "chromium", "openssl") if not shutil.which(name)]:
        sys.exit(f"Not on PATH: {', '.join(missing)}.")
    folder = Path(os.environ.get("TEST_CLIENTS", CLIENTS / ".installed")).resolve()
    install(folder)
    os.environ["TEST_CLIENTS"] = str(folder)
    os.execvp("unshare", ["unshare", "-rn", sys.executable, __file__, ISOLATED, *sys.argv[1:]])
