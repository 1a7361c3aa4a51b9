"""The assistants that `setup` connects: where each keeps its settings, and what it accepts."""

import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ..model.caps import Cap
from . import instructions

HOOK_SECONDS = 30
TURN_HOOK_SECONDS = 10
ANY_CLIENTS_CAP = Cap(10_000, "bytes")  # on a hook's reply, which suits every client
_SOURCES = "startup|clear|compact"  # a resumed conversation still has its context
_CLAUDE_EVENTS = {
    "prompt": ("UserPromptSubmit", "prompt"),
    "reply": ("Stop", "last_assistant_message"),
    "summary": ("PostCompact", "compact_summary"),
}

ENVELOPE = "hookSpecificOutput"  # the key of the reply that most clients read
_COPILOT_KEYS = ("additionalContext", ENVELOPE)  # for its CLI, and for VS Code's Local harness

Moment = Literal["prompt", "reply", "summary"]


class Setting(NamedTuple):
    """One value in a client's settings file."""

    file: Path
    key: str  # with dots between the levels
    value: bool


class Hook(NamedTuple):
    """How a client runs a command on an event, by default the start of a conversation."""

    file: Path
    event: str = "SessionStart"
    matcher: str | None = None  # with None, handlers are listed bare and not in a group
    text_key: str = ""  # where the event has what was said, or the transcript that has it
    options: Mapping[str, Any] = {"timeout": HOOK_SECONDS}
    preamble: Mapping[str, Any] = {}  # what else the file must hold
    cap: Cap | None = None  # on one handler's output, so a context takes several
    reply_keys: tuple[str, ...] = (ENVELOPE,)  # the text goes under each
    # Other clients whose hooks it runs too, and how one of those can tell that it is the caller.
    borrows: tuple[str, ...] = ()
    has_sent: Callable[[Mapping[str, Any]], bool] = lambda event: False
    replays: bool = True  # a resumed conversation still has what the hooks gave it
    races_prompt: bool = False  # the start hook runs at the same time as the first prompt's
    needs_trust: bool = False
    off_switch: Setting | None = None  # stops every hook
    # Given AGENTS.md and the working directory: whether the client reads that file itself.
    loads_agents: Callable[[Path, Path], bool] = instructions.in_workspace


class Client(NamedTuple):
    """Where an assistant lists its servers, hooks and skills."""

    title: str
    folder: Path  # exists if the client has been run
    servers_file: Path
    servers_key: str = "mcpServers"
    server_options: Mapping[str, Any] = {}
    server_keys: tuple[str, str, str] = ("command", "args", "env")  # one key twice is one list
    workspace: str | None = None  # its variable for the open folder, if that is safe to use
    hook: Hook | None = None
    turn_hooks: Mapping[Moment, Hook] = {}
    windows_shell: Literal["bash", "powershell", "cmd"] = "powershell"  # which runs its hooks
    plugin: Path | None = None  # a script of ours that runs them, if it has none of its own
    sessions: Path | None = None  # has a folder for each conversation, if events name no transcript
    captured_as: str = ""  # where the person types, if that is more than `title` says
    skills: Path | None = None
    must_be_closed: bool = False  # or it writes its old settings back over ours
    by_hand: tuple[str, ...] = ()  # what the user has to do after `setup`


def _claude_code() -> Client:
    moved = _from_environment("CLAUDE_CONFIG_DIR")
    folder = moved or Path.home() / ".claude"
    return Client(
        "Claude Code",
        folder,
        (moved or Path.home()) / ".claude.json",
        server_options={"type": "stdio"},
        hook=Hook(
            folder / "settings.json",
            matcher=_SOURCES,
            cap=Cap(10_000, "characters"),
            off_switch=Setting(folder / "settings.json", "disableAllHooks", True),
            loads_agents=instructions.by_claude_code,
        ),
        turn_hooks=_turn_hooks(folder / "settings.json", TURN_HOOK_SECONDS, "", **_CLAUDE_EVENTS),
        windows_shell="bash",
        skills=folder / "skills",
        by_hand=("Start a new conversation, and allow the tools when Claude Code asks.",),
    )


def _codex() -> Client:
    folder = _from_environment("CODEX_HOME") or Path.home() / ".codex"
    return Client(
        "Codex",
        folder,
        folder / "config.toml",
        "mcp_servers",
        # It clears a server's environment. These go by name, as a proxy may have a password.
        server_options={"env_vars": ["https_proxy", "HTTPS_PROXY", "no_proxy", "NO_PROXY"]},
        hook=Hook(
            folder / "hooks.json",
            matcher=_SOURCES,
            options={"timeout": HOOK_SECONDS, "additionalContextLimit": 0},  # 0 lifts the cap
            needs_trust=True,
            off_switch=Setting(folder / "config.toml", "features.hooks", False),
            loads_agents=instructions.by_codex,
        ),
        turn_hooks=_turn_hooks(
            folder / "hooks.json",
            TURN_HOOK_SECONDS,
            "",
            prompt=("UserPromptSubmit", "prompt"),
            reply=("Stop", "last_assistant_message"),
        ),
        skills=folder / "skills",
        by_hand=("Start a new conversation.",),
    )


def _gemini() -> Client:
    folder = (_from_environment("GEMINI_CLI_HOME") or Path.home()) / ".gemini"
    return Client(
        "Gemini CLI",
        folder,
        folder / "settings.json",
        hook=Hook(
            folder / "settings.json",
            matcher="*",  # it has no event after compaction
            replays=False,
            options={"timeout": HOOK_SECONDS * 1000},
            off_switch=Setting(folder / "settings.json", "hooksConfig.enabled", False),
            loads_agents=lambda agents, cwd: instructions.by_gemini(agents, cwd, folder),
        ),
        turn_hooks=_turn_hooks(
            folder / "settings.json",
            TURN_HOOK_SECONDS * 1000,
            "",
            prompt=("BeforeAgent", "prompt"),
            reply=("AfterAgent", "prompt_response"),
        ),
        skills=folder / "skills",
        by_hand=("Start a new conversation, in a folder that Gemini CLI trusts.",),
    )


def _copilot() -> Client:
    folder = _from_environment("COPILOT_HOME") or Path.home() / ".copilot"
    hook = Hook(
        folder / "hooks/vault-librarian-cli.json",
        options={"timeoutSec": HOOK_SECONDS},
        preamble={"version": 1},
        reply_keys=_COPILOT_KEYS,
        races_prompt=True,
        borrows=("vscode", "claude-code"),
        has_sent=lambda event: "timestamp" in event and "COPILOT_CLI" in os.environ,
        off_switch=Setting(folder / "settings.json", "disableAllHooks", True),
        loads_agents=instructions.in_repository,
    )
    return Client(
        "Copilot CLI",
        folder,
        folder / "mcp-config.json",
        server_options={"type": "stdio", "tools": ["*"]},
        hook=hook,
        turn_hooks={
            "prompt": hook._replace(event="UserPromptSubmit", text_key="prompt"),
            "reply": hook._replace(event="Stop", text_key="transcript_path"),
        },
        sessions=folder / "session-state",
        captured_as="Copilot CLI or VS Code's Copilot harness",
        skills=folder / "skills",
        by_hand=("Start a new conversation, and allow the tools when Copilot asks.",),
    )


def _opencode() -> Client:
    folder = _xdg_config() / "opencode"
    plain, commented = folder / "opencode.json", folder / "opencode.jsonc"
    hooks = folder / "plugins/vault-librarian.json"
    return Client(
        "opencode",
        folder,
        commented if commented.exists() and not plain.exists() else plain,  # it reads both
        "mcp",
        server_options={"type": "local"},
        server_keys=("command", "command", "environment"),
        hook=Hook(hooks, loads_agents=instructions.by_opencode),
        turn_hooks=_turn_hooks(hooks, TURN_HOOK_SECONDS, None, **_CLAUDE_EVENTS),
        windows_shell="cmd",
        plugin=hooks.with_suffix(".js"),
        skills=folder / "skills",
        by_hand=("Restart opencode.",),
    )


def _claude_desktop() -> Client:
    # Installed as a Windows app package, it sees a private copy of the roaming folder.
    local = _from_environment("LOCALAPPDATA") or Path.home() / "AppData/Local"
    packaged = local / "Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming"
    folder = (packaged if packaged.is_dir() else _application_settings()) / "Claude"
    return Client(
        "Claude Desktop",
        folder,
        folder / "claude_desktop_config.json",
        must_be_closed=True,
        by_hand=(
            "Open Claude Desktop. If it was running just now, first quit it and run this again: "
            "it can overwrite its settings.",
            'It has no start hook, so add to your preferences in its settings: "Call load_context '
            'at the start of every conversation."',
        ),
    )


def _cursor() -> Client:
    folder = Path.home() / ".cursor"
    return Client(
        "Cursor",
        folder,
        folder / "mcp.json",
        workspace="${workspaceFolder}",
        hook=Hook(
            folder / "hooks.json",
            "sessionStart",
            preamble={"version": 1},
            reply_keys=("additional_context",),
            borrows=("claude-code",),
            has_sent=lambda event: "cursor_version" in event,
        ),
        skills=folder / "skills",
        by_hand=("Restart Cursor, and check that the server is on in its MCP settings.",),
    )


def _vscode() -> Client:
    folder, copilot = _application_settings() / "Code/User", Path.home() / ".copilot"
    return Client(
        "VS Code",
        folder,
        folder / "mcp.json",
        "servers",
        server_options={"type": "stdio"},
        workspace=None,  # with no folder open, or several, ${workspaceFolder} stops the server
        hook=Hook(
            copilot / "hooks/vault-librarian.json",
            reply_keys=_COPILOT_KEYS,
            borrows=("copilot", "claude-code"),
            has_sent=lambda event: event.get("source") == "new" or "hookEventName" in event,
        ),
        skills=copilot / "skills",
        by_hand=("Reload VS Code, and trust the server when it asks.",),
    )


def _turn_hooks(
    file: Path, timeout: int, matcher: str | None, **events: tuple[str, str]
) -> dict[Any, Hook]:
    """A hook for each moment of a turn, given the name of its event and the key of its text."""
    return {
        moment: Hook(file, event, matcher, text_key=key, options={"timeout": timeout})
        for moment, (event, key) in events.items()
    }


def _application_settings() -> Path:
    """The folder where desktop applications keep their settings."""
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support"
    if sys.platform == "win32":
        return _from_environment("APPDATA") or Path.home() / "AppData/Roaming"
    return _xdg_config()


def _xdg_config() -> Path:
    return _from_environment("XDG_CONFIG_HOME") or Path.home() / ".config"


def _from_environment(name: str) -> Path | None:
    return Path(value).expanduser().resolve() if (value := os.environ.get(name)) else None


# Functions, because the places depend on the environment.
CLIENTS: dict[str, Callable[[], Client]] = {
    "claude-code": _claude_code,
    "codex": _codex,
    "gemini": _gemini,
    "copilot": _copilot,
    "opencode": _opencode,
    "claude-desktop": _claude_desktop,
    "cursor": _cursor,
    "vscode": _vscode,
}
