"""Installs the real clients at pinned versions, and runs them with no network but loopback.

    python tests/clients/run.py [PYTEST ARGUMENTS]

It needs Linux, `unshare` and Node 20 or newer. TEST_CLIENTS names another folder to install in.
"""

import fcntl
import os
import socket
import struct
import subprocess
import sys
from pathlib import Path

PINNED = [
    "@anthropic-ai/claude-code@2.1.358",
    "@openai/codex@0.177.4",
    "@google/gemini-cli@0.72.0",
    "@github/copilot@1.0.102",
    "opencode-ai@1.19.5",
    "@modelcontextprotocol/inspector@2.19.0",
]
HERE = Path(__file__).resolve().parent
ISOLATED = "--isolated"


def install(folder):
    stamp = folder / "pinned.txt"
    if not stamp.exists() or stamp.read_text().split() != PINNED:
        quiet = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
        subprocess.run(["npm", "install", "--prefix", folder, *quiet, *PINNED], check=True)
        stamp.write_text("\n".join(PINNED))


def raise_loopback():
    set_flags, up = 0x8914, 1
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, set_flags, struct.pack("16sH22x", b"lo", up))


if __name__ == "__main__":
    if ISOLATED in sys.argv:
        import pytest

        raise_loopback()
        sys.exit(pytest.main([*map(str, sorted(HERE.glob("check_*.py"))), *sys.argv[2:]]))
    folder = Path(os.environ.get("TEST_CLIENTS", HERE / ".installed")).resolve()
    install(folder)
    os.environ["TEST_CLIENTS"] = str(folder)
    os.execvp("unshare", ["unshare", "-rn", sys.executable, __file__, ISOLATED, *sys.argv[1:]])
