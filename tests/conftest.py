"""Every test gets a scratch home, a fixed clock, and the real command to run."""

import os
import shutil
import subprocess
import sys
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from vault_librarian import Librarian
from vault_librarian.clients.setup import connect
from vault_librarian.search.model import missing_package
from vault_librarian.server import tokens

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("EXAMPLES", 100)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")

pytest_plugins = ["summarised_week"]

COMMAND = [sys.executable, "-m", "vault_librarian"]
NOW = "2027-01-06T10:00:00+00:00"  # a Wednesday, in 2027-W01
TODAY = "daily/2027-01-06.md"
IS_WINE = sys.platform == "win32" and "WINEPREFIX" in os.environ
CLIENT_VARIABLES = ("CLAUDE_", "CODEX_", "COPILOT_", "GEMINI_", "OPENCODE_")


@pytest.fixture(autouse=True)
def scratch_home(tmp_path, monkeypatch):
    home = tmp_path / "home"
    home.mkdir()
    for name in list(os.environ):
        if name.startswith(("XDG_", "LIBRARIAN_", "GIT_", *CLIENT_VARIABLES)):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("HF_HOME", str(home / "models"))
    monkeypatch.setenv("LIBRARIAN_HOME", str(home / "librarian"))
    monkeypatch.setenv("LIBRARIAN_NOW", NOW)
    monkeypatch.setenv("LIBRARIAN_EMBEDDINGS", "off")
    monkeypatch.chdir(home)
    return home


@dataclass
class Vault:
    """A vault on disk, and three ways in: the command, the library and the server."""

    root: Path
    librarian: Librarian

    def write(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def configure(self, properties="", body="Be brief.\n"):
        zone = "" if "timezone" in properties else "timezone: UTC\n"
        self.write("AGENTS.md", f"---\n{zone}{properties}\n---\n{body}")

    def snapshot(self):
        """Every file's bytes, but for our history and git's."""
        files = {file.relative_to(self.root): file for file in self.root.rglob("*")}
        return {
            path.as_posix(): file.read_bytes()
            for path, file in files.items()
            if file.is_file() and path.parts[0] not in (".librarian", ".git")
        }

    def run(self, *arguments, **options):
        return run(*arguments, "--vault", self.root, **options)

    def context(self, **arguments):
        return self.librarian.load_context(**arguments).text

    @asynccontextmanager
    async def client(self, *arguments, **options):
        from mcp import Client, StdioServerParameters

        words = [*COMMAND[1:], "serve", "--vault", str(self.root), *arguments]
        server = StdioServerParameters(command=COMMAND[0], args=words, env=dict(os.environ))
        async with Client(server, **options) as client:
            yield client


def run(*arguments, fails=False, **options):
    """Run the command. Returns its output, or its message if it `fails` as expected."""
    if "--git" in arguments:
        need_git()
    if "input" not in options:
        options["stdin"] = subprocess.DEVNULL
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, encoding="utf-8", **options
    )
    assert bool(done.returncode) == fails, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done.stderr if fails else done.stdout


def set_up(name, vault, **choices):
    """Connect a client to a vault, as `setup` does."""
    return connect(name, str(vault.root), **{"read_only": False, "dry_run": False} | choices)


def need_git():
    if not shutil.which("git"):
        pytest.skip("git is not installed")


def need_models():
    if package := missing_package():
        pytest.skip(f"{package} has no wheel here")


def symlink(link, target):
    """Make a symbolic link. Windows wants a privilege for that, and Wine only pretends to."""
    with suppress(OSError):
        link.symlink_to(target)
    if not link.is_symlink():
        pytest.skip("symbolic links cannot be made here")


def make_vault(root):
    root.mkdir()
    (root / "AGENTS.md").write_text("---\ntimezone: UTC\n---\nBe brief.\n")
    return Vault(root, Librarian(root))


@pytest.fixture
def vault(tmp_path):
    made = make_vault(tmp_path / "vault")
    yield made
    made.librarian.close()


@pytest.fixture
def folder(tmp_path):
    """A place for a vault that is yet to be set up."""
    return Vault(tmp_path / "my notes", None)


@pytest.fixture
def token(vault):
    """The secret of a token that may write to the vault."""
    return tokens.add("phone", str(vault.root), read_only=False).token


@pytest.fixture
def anyio_backend():
    return "asyncio"
