"""Makes a folder a vault: a new one from the templates, or one that has notes as it stands."""

import json
import os
import posixpath
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from .. import user
from ..clients.launch import shell_line
from ..errors import InputError, StorageError
from ..markdown.edits import set_properties
from ..markdown.links import format_link
from ..markdown.resolver import name_of, stem
from ..markdown.text import fold
from ..rendering.templates import render
from ..vault import disk, git
from ..vault.files import Vault, is_note
from ..vault.layout.found import read_layout
from ..vault.settings import AGENTS, INDEX, SUMMARY_FORMAT, Settings, parse_settings
from ..vault.writer import locked
from .daily_layout import counts_weeks_from_monday, daily_settings, language_in_text
from .git_files import add_missing_lines
from .understood import understood

if TYPE_CHECKING:
    from ..librarian import Librarian

Share = Literal["all", "memory"]

_FOLDERS = ("daily", "weekly", "knowledge", "projects", "conversations", "archive")


def needs_choice(root: Path) -> bool:
    """Whether the folder has notes, which may be a diary, and nobody has said what to share."""
    if (root / AGENTS).exists() and parse_settings(Vault.open(root).read(AGENTS)):
        return False
    return any(is_note(path) and path != AGENTS for path in Vault(root, Settings()).walk())


def initialise(root: Path, share: Share | None, with_git: bool) -> list[str]:
    """Add what is missing, and return a line about each thing that was done."""
    if share is None and needs_choice(root):
        raise InputError(
            f"{root} already has notes, and some may be personal. Pass --share all to let the "
            "assistant read them, or --share memory to show it only new folders of its own."
        )
    try:
        root.mkdir(parents=True, exist_ok=True)
        is_vault = (root / AGENTS).exists()
        vault = Vault.open(root) if is_vault else Vault(root, Settings(**read_layout(root, {})))
        with locked(vault):
            done = _add_missing(vault, vault.read(AGENTS) if is_vault else None, share, with_git)
        return [*done, "It is now the default vault."] if user.adopt_as_default(root) else done
    except (OSError, disk.OvertakenError) as error:
        cause = error if isinstance(error, OSError) else "it changed meanwhile. Run this again"
        raise StorageError(f"Cannot set up {root}: {cause}.") from error


def account_of(librarian: "Librarian") -> str:
    """What the assistant will see of a vault, how it is understood, and what is amiss."""
    from .checks.layout import doubts

    vault = librarian.session.vault()
    if (visible := vault.settings.visible_folders) is None:
        rule = "every note but those in a folder named private, or with `private: true`"
    else:
        rule = f"only AGENTS.md, {', '.join(visible)}"
    lines = [f"The assistant will see {rule}:", str(librarian.stats()), "", "Understood:"]
    lines += [f"- {line}" for line in understood(vault)]
    if amiss := [f"- {found} {fix}".rstrip() for _, found, fix in doubts(librarian)]:
        lines += ["", "Not read, or not as you may expect:", *amiss]
    return "\n".join(lines)


def next_steps(root: Path) -> str:
    """The commands to go on with. They name the vault unless it is the default one."""
    default = user.find_vault(None)
    named = [] if default == root else ["--vault", str(root)]
    context, setup = (
        shell_line(["librarian", *words, *named]) for words in (["context"], ["setup", "CLIENT"])
    )
    line = f"Next: `{context}` shows what it loads, and `{setup}` connects it."
    if named and not os.environ.get("LIBRARIAN_VAULT"):
        gone = "" if default.exists() else ", which is gone"
        change = f"To change that, set `vault` in {user.config_file()}."
        return f"The default vault is still {default}{gone}. {change}\n{line}"
    return line


def _add_missing(
    vault: Vault, agents: str | None, share: Share | None, with_git: bool
) -> list[str]:
    root, own = vault.root, parse_settings(agents or "")
    notes = [path for path in vault.walk() if is_note(path) and path != AGENTS]
    is_new = not notes and not own
    wanted = _wanted_settings(vault, own, notes, share) | ({"git_commit": True} if with_git else {})
    vault = _with_settings(root, own, wanted)
    settings = vault.settings
    files = _missing_files(vault, notes, has_agents=agents is not None)
    if is_new or "visible_folders" in wanted:
        for name in _FOLDERS[:-2]:
            (root / getattr(settings, f"{name}_folder")).mkdir(parents=True, exist_ok=True)
    if is_new and not (settings.days_source or (root / ".obsidian").exists()):
        files[".obsidian/daily-notes.json"] = json.dumps({"folder": settings.daily_folder}) + "\n"
    if agents is None:  # last, since it is what makes the folder a vault
        files[AGENTS] = set_properties(files.pop(AGENTS), wanted)
    for path, text in files.items():
        disk.create(root / path, text.encode())
    done = [f"Created {', '.join(files)}."] if files else []
    if agents is not None and (updated := set_properties(agents, wanted)) != agents:
        disk.replace((root / AGENTS).resolve(), agents.encode(), updated.encode())
        done.append(f"Added settings to {AGENTS}: {', '.join(wanted)}.")
    if with_git:
        has_loose_notes = bool(notes) and not git.is_tracked(root)
        git.start_repository(root)
        if changed := add_missing_lines(vault):
            done.append(f"Added lines to {' and '.join(changed)}, so that clones merge cleanly.")
        git.commit_paths(root, [*files, AGENTS, *changed], "librarian init")
        done.append("Each write will be a git commit.")
        if has_loose_notes:  # some may be personal, and a commit is for good
            done.append("Your notes are not in git yet. In the vault, `git add --all` adds them.")
    if share == "all" and "visible_folders" in own:
        done.append(f"To share every folder, remove visible_folders from {AGENTS}.")
    return done


def _wanted_settings(
    vault: Vault, own: dict[str, Any], notes: list[str], share: Share | None
) -> dict[str, Any]:
    """The settings to add. `days` and `budget` are among them, to show where settings go."""
    shown = {key: getattr(Settings(), key) for key in ("days", "budget") if key not in own}
    if share == "memory" and "visible_folders" not in own:
        return shown | _own_folders(vault)
    if not notes and not own:
        return shown | {"archive_after_days": 30}
    if share != "all":
        return shown
    wanted = shown | ({} if "daily_folder" in own else daily_settings(vault, notes))
    vault = _with_settings(vault.root, own, wanted)
    if not (own or vault.settings.week_locale or vault.settings.language):
        if language := language_in_text(vault, notes):
            wanted["week_locale"] = language
        elif counts_weeks_from_monday(vault, notes):
            wanted["week_locale"] = "iso"
    return {key: value for key, value in wanted.items() if key not in own}


def _with_settings(root: Path, own: dict[str, Any], wanted: dict[str, Any]) -> Vault:
    """The vault as it will be once `AGENTS.md` has the wanted settings too."""
    added = parse_settings(set_properties("", wanted))
    return Vault(root, Settings(**read_layout(root, own | added)))


def _missing_files(vault: Vault, notes: list[str], *, has_agents: bool) -> dict[str, str]:
    """The notes to create, by path. They avoid names in use, whose links they could capture."""
    names, files = {name_of(path) for path in notes}, {}
    if "index" not in names and not vault.is_private(INDEX):
        files[INDEX] = render(vault, INDEX, {})
    if not has_agents:
        folder = vault.settings.knowledge_folder
        path = f"{folder}/Preferences.md"
        if "preferences" in names and not (vault.root / path).exists():
            path = f"{folder}/Assistant preferences.md"
        if not (vault.root / path).exists():
            values = {"title": stem(path), "text": f"# {stem(path)}", "day": vault.periods.today()}
            files[path] = render(vault, "note.md", values)
        target = path.removesuffix(".md") if vault.settings.links_by_path else stem(path)
        link = format_link(target, stem(path), is_markdown=vault.settings.markdown_links)
        link = link.replace(f"[[{stem(path)}|", "[[")
        values = {"knowledge_folder": folder, "preferences": stem(path), "preferences_link": link}
        files[AGENTS] = render(vault, AGENTS, values)
    return files


def _own_folders(vault: Vault) -> dict[str, Any]:
    """Settings for folders that hold none of the person's notes."""
    taken = {fold(path.partition("/")[0]) for path in vault.walk()}
    parent = ""
    if taken & set(_FOLDERS):
        parent = next(
            name for n in range(1, 999) if (name := f"memory {n}".removesuffix(" 1")) not in taken
        )
    folders = {f"{name}_folder": posixpath.join(parent, name) for name in _FOLDERS}
    visible = [parent] if parent else list(_FOLDERS)
    if not any(name_of(path) == "index" for path in vault.walk()):
        visible.append(INDEX)
    settings = {"daily_format": Settings().daily_format, "weekly_format": SUMMARY_FORMAT}
    for key, folder in folders.items():
        if parent or key in ("daily_folder", "weekly_folder"):
            settings[key] = folder
    return {"visible_folders": visible, **settings}
