"""Checks of the vault: its settings, its repository and its index."""

from collections.abc import Iterator

from ... import user
from ...clients.launch import shell_line
from ...index.queries import Index
from ...librarian import Librarian
from ...markdown.note import Note
from ...markdown.text import plural
from ...vault.git import is_tracked
from ...vault.settings import AGENTS, INDEX, exists_in_any_case, misspelt
from ..git_files import missing_lines
from .findings import Check, Verdict


def _settings(librarian: Librarian) -> Iterator[Verdict]:
    vault = librarian.session.vault()
    keys = Note(vault.read(AGENTS)).properties.values
    typos = {key: meant for key in keys if (meant := misspelt(key))}
    for key, meant in typos.items():
        yield "fault", f"{key} is no setting, so it is ignored.", f"In {AGENTS}, write {meant}."
    folders = (*vault.settings.read_only_folders, *(vault.settings.visible_folders or ()))
    made = [one for key, one in vault.settings._asdict().items() if key.endswith("_folder")]
    for folder in folders:
        if folder not in (*made, INDEX) and not exists_in_any_case(vault.root, folder):
            yield "note", f"{folder} is listed, but does not exist.", f"Check it in {AGENTS}."
    if not typos:
        yield "ok", f"{vault.settings.days} days, in {vault.settings.budget:,} tokens.", ""


def _git(librarian: Librarian) -> Iterator[Verdict]:
    vault = librarian.session.vault()
    if not is_tracked(vault.root):
        return
    if missing_lines(vault) or not vault.settings.git_commit:
        fix = f"Run `{shell_line(['librarian', 'init', str(vault.root), '--git'])}`."
        yield "note", "Two clones will conflict: the vault is not set up for merging.", fix
    else:
        yield "ok", "Clones merge their entries and lists by themselves.", ""


def _index(librarian: Librarian) -> Iterator[Verdict]:
    def look(index: Index) -> tuple[bool, int, list[str]]:
        problems = [file.problem or "" for file in index.unloaded()]
        problems += [f"{file.path} is a sync conflict copy." for file in index.files("conflict")]
        return index.is_sound(), len(index.files()), problems

    is_sound, count, problems = librarian.session.read(look)
    if is_sound:
        yield "ok", f"Up to date, with {plural(count, 'visible file')}.", ""
    else:
        yield "fault", "It is damaged.", "Run `librarian index --rebuild`."
    if librarian.session.is_in_memory:
        found = f"{user.folder('cache')} cannot be written, so each command reads every note."
        yield "note", found, "Make it writable, or set LIBRARIAN_HOME."
    if problems:
        found = f"{plural(len(problems), 'note')} cannot be loaded whole. {problems[0]}"
        yield "note", found, "`librarian review` lists them."


CHECKS: dict[str, Check] = {"Settings": _settings, "Git": _git, "Index": _index}
