"""Vault Librarian and its peers: how each is installed, set up at its best, and asked."""

import compileall
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from .processes import Command, Environment, Server, Timing, run_together

NODE = "node@22.24.0"
NPM = ("@tobilu/qmd@2.8.3", "clawvault@3.5.2")
PYPI = "markdown-vault-mcp[mcp,file-watcher]==5.1.0"

LIMIT = 10
LOG = "Benchmark log.md"  # the note that appends and outside edits go to
CHECKOUT = Path(__file__).resolve().parents[2]
OURS, MEANING = "librarian", "with meaning"

Call = Callable[[str], tuple[str, dict[str, Any]]]  # from a text to a tool and its arguments


@dataclass(frozen=True)
class Program:
    """A program with a home and a copy of the vault to itself. What it cannot do is None."""

    name: str
    folder: Path
    command: Command
    settings: Environment = field(default_factory=dict)
    set_up: Command | None = None
    index: Command | None = None
    update: Command | None = None  # for one that does not notice edits by itself
    eager: Environment = field(default_factory=dict)  # settings to notice them soonest
    commands: dict[str, Callable[[str], Command]] = field(default_factory=dict)
    serve: Command | None = None
    search: Call | None = None
    append: Call | None = None
    load_context: Call | None = None
    add_hooks: Command | None = None

    @property
    def vault(self) -> Path:
        return self.folder / "vault"

    @property
    def home(self) -> Path:
        return self.folder / "home"

    @property
    def env(self) -> Environment:
        return self.settings | {"HOME": str(self.home), "LANG": "C.UTF-8"}

    def move_in(self, source: Path, copies: int) -> None:
        shutil.rmtree(self.vault, ignore_errors=True)
        for number in range(copies):
            to = self.vault / f"copy-{number}" if copies > 1 else self.vault
            shutil.copytree(source, to, ignore=shutil.ignore_patterns(".git", ".librarian"))
        (self.vault / LOG).write_text("# Benchmark log\n")
        self.forget()
        if self.set_up:
            self.run(self.set_up)

    def forget(self) -> None:
        """Delete the index, and all else that it keeps outside the vault."""
        shutil.rmtree(self.home, ignore_errors=True)
        self.home.mkdir(parents=True)

    def run(self, arguments: Command) -> Timing:
        return run_together([[*self.command, *arguments]], self.env)

    def start(self, **settings: str) -> Server:
        return Server([*self.command, *self.serve], self.env | settings)


def librarian(folder: Path, *, meaning: bool = False, tree: Path = CHECKOUT) -> Program:
    """With meaning, the model and the vectors are kept beside the home, and outlast a run."""
    compileall.compile_dir(tree / "src", quiet=1)  # as an installer does
    inherited = {  # fetching the model may need a proxy and its certificates
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("LIBRARIAN_", "XDG_", "PYTHON", "HF_HOME", "CLAUDE_"))
    }
    settings = inherited | {
        "PYTHONPATH": str(tree / "src"),
        "LIBRARIAN_VAULT": str(folder / "vault"),
        "LIBRARIAN_HOME": str(folder / ("kept" if meaning else "home")),
        "LIBRARIAN_EMBEDDINGS": "on" if meaning else "off",
    }
    return Program(
        MEANING if meaning else OURS,
        folder,
        [sys.executable, "-P", "-m", "vault_librarian"],
        settings,
        set_up=["init", folder / "vault", "--share", "all"],
        index=None if meaning else ["index"],
        commands={
            "search": lambda query: ["search", query, "--limit", str(LIMIT)],
            "context": lambda query: ["context"],
            "context QUERY": lambda query: ["context", query],
            "hook": lambda query: ["hook", "claude-code"],
        },
        serve=["serve"],
        search=lambda query: ("search", {"query": query, "limit": LIMIT}),
        append=lambda text: ("remember", {"text": text}),
        load_context=lambda query: ("load_context", {"query": query} if query else {}),
        add_hooks=["setup", "claude-code", "--capture"],
    )


def release(folder: Path, commit: str) -> Program:
    """An earlier commit, on the same interpreter and dependencies: only our code differs."""
    shutil.rmtree(tree := folder / "tree", ignore_errors=True)
    tree.mkdir(parents=True)
    archive = subprocess.check_output(["git", "archive", commit, "src", "templates"], cwd=CHECKOUT)
    subprocess.run(["tar", "x"], input=archive, cwd=tree, check=True)
    return replace(librarian(folder, tree=tree), name=commit, add_hooks=["setup", "claude-code"])


def empty_server(folder: Path) -> Program:
    return Program(
        "empty server",
        folder,
        [sys.executable],
        serve=["-P", Path(__file__).resolve().with_name("empty_server.py")],
        search=lambda query: ("search", {"query": query}),
    )


def qmd(folder: Path, peers: Path) -> Program:
    """Keywords with no reranking, and without its launcher, which would start Node twice."""

    def search(query: str) -> tuple[str, dict[str, Any]]:
        searches = [{"type": "lex", "query": query}]
        return "query", {"searches": searches, "limit": LIMIT, "rerank": False}

    return Program(
        "qmd",
        folder,
        _node(peers, "@tobilu/qmd/dist/cli/qmd.js"),
        index=["collection", "add", folder / "vault", "--name", "vault"],
        update=["update"],
        commands={"search": lambda query: ["search", query, "-n", str(LIMIT)]},
        serve=["mcp"],
        search=search,
    )


def markdown_vault_mcp(folder: Path, peers: Path) -> Program:
    """With its index on disk, no scan at start, and quiet logs."""
    settings = {
        "MARKDOWN_VAULT_MCP_SOURCE_DIR": str(folder / "vault"),
        "MARKDOWN_VAULT_MCP_INDEX_PATH": str(folder / "home/index.db"),
        "MARKDOWN_VAULT_MCP_STATE_PATH": str(folder / "home/state.json"),
        "MARKDOWN_VAULT_MCP_DEFAULT_SEARCH_MODE": "keyword",
        "MARKDOWN_VAULT_MCP_BOOT_REINDEX": "false",
        "MARKDOWN_VAULT_MCP_LOG_LEVEL": "WARNING",
        "FASTMCP_LOG_LEVEL": "WARNING",
        "FASTMCP_CHECK_FOR_UPDATES": "off",
        "FASTMCP_SHOW_SERVER_BANNER": "false",
    }
    return Program(
        "markdown-vault-mcp",
        folder,
        [peers / "python/bin/markdown-vault-mcp"],
        settings,
        index=["index"],
        eager={"MARKDOWN_VAULT_MCP_FILE_WATCHER_DEBOUNCE_S": "0.01"},
        commands={"search": lambda query: ["search", query, "--limit", str(LIMIT)]},
        serve=["serve"],
        search=lambda query: ("search", {"query": query, "limit": LIMIT}),
        append=lambda text: ("append", {"path": LOG, "content": f"- {text}"}),
    )


def clawvault(folder: Path, peers: Path) -> Program:
    """With no qmd on its PATH to fall back on, which would load a language model."""
    return Program(
        "ClawVault",
        folder,
        _node(peers, ".bin/clawvault"),
        {"CLAWVAULT_PATH": str(folder / "vault"), "PATH": str(folder / "home")},
        set_up=["init", folder / "vault", "--no-bases", "--no-tasks"],
        commands={
            "search": lambda query: ["search", query, "-n", str(LIMIT)],
            "context QUERY": lambda query: ["context", query, "--budget", "8000"],
        },
    )


PEERS = (qmd, markdown_vault_mcp, clawvault)


def install(peers: Path) -> None:
    """Install the pinned versions, unless they are there already."""
    record, pins = peers / "installed.txt", "\n".join([NODE, *NPM, PYPI])
    if record.exists() and record.read_text() == pins:
        return
    npm = ["npm", "install", "--no-audit", "--no-fund", "--prefix"]
    for command in (
        [*npm, peers / "runtime", NODE],
        # ClawVault asks for a package named plain `qmd`, which is not the one we compare with.
        [*npm, peers / "node", "--ignore-scripts", "--legacy-peer-deps", *NPM],
        [sys.executable, "-m", "venv", peers / "python"],
        [peers / "python/bin/pip", "install", "--quiet", PYPI],
    ):
        subprocess.run(command, check=True, stdout=sys.stderr)
    record.write_text(pins)


def _node(peers: Path, script: str) -> Command:
    return [peers / "runtime/node_modules/.bin/node", peers / "node/node_modules" / script]
