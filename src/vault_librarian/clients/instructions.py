"""Tells whether a client working in `cwd` loads the vault's AGENTS.md by itself.

In doubt the answer is no: instructions sent twice cost tokens, but unsent ones are not followed.
"""

from pathlib import Path

_CLAUDE_FILES = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")
_CODEX_BYTES = 32 * 1024  # it drops the rest


def in_workspace(agents: Path, cwd: Path) -> bool:
    """Whether an editor loads it, as it does from the folder that is open."""
    return _is_among(agents, [cwd], [agents.name])


def in_repository(agents: Path, cwd: Path) -> bool:
    """Whether it is in this folder or one above it in the repository, where most clients look."""
    return _is_among(agents, _up_to_repository(cwd), [agents.name])


def by_opencode(agents: Path, cwd: Path) -> bool:
    """Whether opencode loads it. Outside a repository, it looks in every folder above."""
    folders = [cwd, *cwd.parents]
    is_outside = not any((folder / ".git").exists() for folder in folders)
    return _is_among(agents, folders if is_outside else _up_to_repository(cwd), [agents.name])


def by_claude_code(agents: Path, cwd: Path) -> bool:
    """Whether Claude Code loads it. It reads each CLAUDE.md from here up, or else AGENTS.md."""
    folders = [cwd, *cwd.parents]
    own = [folder / name for folder in folders for name in _CLAUDE_FILES]
    own = [file for file in own if file.is_file() and file.parent != Path.home() / ".claude"]
    if not own:
        return _is_among(agents, folders, [agents.name])
    return any(file.samefile(agents) or _imports(file, agents, cwd) for file in own)


def by_codex(agents: Path, cwd: Path) -> bool:
    """Whether Codex loads all of it."""
    return (
        in_repository(agents, cwd)
        and not agents.with_name("AGENTS.override.md").exists()
        and agents.stat().st_size <= _CODEX_BYTES
    )


def by_gemini(agents: Path, cwd: Path, folder: Path) -> bool:
    """Whether Gemini CLI loads it. It reads GEMINI.md, unless its settings name other files."""
    from .settings_file import SettingsFile  # which every other hook can do without

    names = SettingsFile.read(folder / "settings.json").at("context", "fileName") or "GEMINI.md"
    return _is_among(agents, _up_to_repository(cwd), [names] if isinstance(names, str) else names)


def _is_among(agents: Path, folders: list[Path], names: list[str]) -> bool:
    files = (folder / name for folder in folders for name in names)
    return any(file.is_file() and file.samefile(agents) for file in files)


def _imports(file: Path, agents: Path, cwd: Path) -> bool:
    """Whether a CLAUDE.md imports it from `cwd`. Other imports need approval, so do not count."""
    lines = file.read_text("utf-8", "replace").splitlines()
    return file.parent == agents.parent == cwd and f"@{agents.name}" in map(str.rstrip, lines)


def _up_to_repository(cwd: Path) -> list[Path]:
    """This folder and those above it in its repository. Outside one, this folder alone."""
    folders = [cwd, *cwd.parents]
    top = next((n for n, folder in enumerate(folders) if (folder / ".git").exists()), 0)
    return folders[: top + 1]
