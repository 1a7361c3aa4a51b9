"""Writes conversations into their notes. Saving the same turns again changes nothing.

`capture` is for a hook: it needs no `Session`, index or history. An import drafts many
conversations with `Saver`, in an ordinary write.
"""

import os
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from pathlib import Path, PureWindowsPath

from ..errors import RefusedError
from ..markdown.text import plural
from ..memory.projects import repositories
from ..memory.projects.project import Project, as_project, hidden_projects, list_projects
from ..memory.projects.saving import ensure_project
from ..memory.projects.scope import scope
from ..model.entry import project_key
from ..patterns import regex
from ..vault import writer
from ..vault.draft import Draft
from ..vault.files import Vault
from ..vault.places import protection
from ..vault.writer import Receipt
from . import note
from .cleaning import cleaned
from .excluded import is_excluded
from .finding import Finder, log_saved
from .turns import Conversation, Turn

_Cwd = str | repositories.RemoteFolder | None

_WORKTREE = regex(r"[/\\](?:\.claude[/\\]|\.)worktrees[/\\].*|\.git\Z")


def capture(root: Path, conversation: Conversation) -> Receipt:
    """Add a hook's turns to their note, durably. There is no commit, and nothing to undo.

    Raises a LibrarianError if the folder may not be written. A turn with no words of its own, or
    of a conversation that is kept out, is dropped: the receipt then has no paths.
    """
    vault, hashes = Vault.open(root), list[str]()
    check_folder(vault)
    conversation = made_clean(conversation)

    def plan(draft: Draft) -> str:
        saver = Saver(draft, is_live=True)
        count = saver.add(conversation)
        hashes[:] = saver.hashes
        return f"Saved {plural(count or 0, 'turn')}."

    receipt = writer.write(vault, "capture", plan, is_recorded=False)
    log_saved(root, None, hashes)
    return receipt


def check_folder(vault: Vault) -> None:
    """Refuse a vault whose conversations folder is private, read-only or not among the visible."""
    if reason := protection(vault, f"{vault.settings.conversations_folder}/YEAR"):
        raise RefusedError(
            f"No conversation is saved: {reason}. In AGENTS.md, allow "
            f"{vault.settings.conversations_folder}/ or set another conversations_folder."
        )


def made_clean(conversation: Conversation) -> Conversation:
    """The conversation with only what may be kept of it."""
    turns = (one._replace(text=cleaned(one.speaker, one.text)) for one in conversation.turns)
    title = cleaned("person", conversation.title or "")
    return replace(conversation, title=title, turns=[one for one in turns if one.text])


class Saver:
    """Drafts clean conversations. They are whole transcripts, unless they come `is_live`."""

    def __init__(self, draft: Draft, is_live: bool = False) -> None:
        self.draft, self.is_live, self.finder = draft, is_live, Finder(draft)
        self.hashes: list[str] = []  # of what was drafted, for `log_saved`
        self._made: dict[str, str] = {}
        self._verdicts: dict[tuple[_Cwd, str | None], bool] = {}
        self._projects: dict[tuple[_Cwd, str | None], Project | None] = {}

    def add(self, conversation: Conversation) -> int | None:
        """Draft what is new, and return how many turns that is.

        None means that it is kept out: it was forgotten or deleted, or is private or read-only.
        """
        vault, key = self.draft.vault, conversation.key
        if self.finder.is_forgotten(key) or self.is_hidden(conversation.cwd, conversation.repo):
            return None
        path = self._made.get(key) or self.finder.path_of(key)
        was_deleted = not path and self.finder.saved[key]
        if was_deleted or (path and (protection(vault, path) or vault.hides(path))):
            return None
        turns = [x for x in conversation.turns if not (x.cwd and self.is_hidden(x.cwd, None))]
        if not turns:
            return 0
        began = next((one.time for one in turns if one.time), vault.periods.now())
        conversation = replace(conversation, turns=list(_timed(turns, began)))
        once_saved = None if self.is_live else self.finder.saved
        if path:
            saved = self.draft.read(path) or ""
            text, added = note.with_turns(vault, saved, conversation, once_saved)
            self.draft.edit(path, lambda _: text)
        else:
            day = vault.periods.day_at(began.timestamp())
            project = self.project_of(conversation.cwd, conversation.repo)
            opening = note.opening(vault, conversation, day, project)
            text, added = note.with_turns(vault, opening, conversation, once_saved)
            name = note.name_for(day, note.title_of(conversation), key)
            self._made[key] = self.draft.create(f"{note.folder_for(vault, day)}/{name}", text)
            self.hashes.append(key)
        self.hashes += added
        return len(added)

    def project_of(self, cwd: _Cwd, repo: str | None) -> Project | None:
        """A folder's project, drafted if it is new. A repository that is gone has only its name."""
        if (cwd, repo) not in self._projects:
            drafted = [one for one in self._projects.values() if one and one.is_new]
            project = scope(self.draft.vault, None, _folder(cwd), drafted)
            ensure_project(self.draft, project)
            if not project and repo and _name_of(repo):
                project = self._of_missing(repo)
            self._projects[cwd, repo] = project
        return self._projects[cwd, repo]

    def is_hidden(self, cwd: _Cwd, repo: str | None) -> bool:
        """Whether a folder is excluded, or its project private, and so what is said there too."""
        if (cwd, repo) not in self._verdicts:
            folder = _folder(cwd)
            own = repositories.identities_of(folder, repo) if self._hidden else []
            repos = (one for project in self._hidden for one in project.repos)
            self._verdicts[cwd, repo] = (
                is_excluded(folder, repo)
                or any(project.key == _name_of(repo) for project in self._hidden)
                or any(repositories.matches(x, one) for one in repos for x in own)
            )
        return self._verdicts[cwd, repo]

    def _of_missing(self, repo: str) -> Project:
        """The project of a repository that is gone. A namesake with another remote is not it."""
        address, name = repositories.normalised(repo), _name_of(repo)
        known = [one for one in list_projects(self.draft.vault) if one.repos]
        for project in known:
            if any(repositories.matches(address, one) for one in project.repos):
                return project
        if "/" in address and not os.path.isabs(address) and any(x.key == name for x in known):
            name = f"{_name_of(address.rpartition('/')[0])}-{name}"
        return replace(as_project(name, {}), folder="")

    @cached_property
    def _hidden(self) -> list[Project]:
        return hidden_projects(self.draft.vault)


def _timed(turns: list[Turn], time: datetime) -> Iterator[Turn]:
    """The turns, each with its own time or else that of the one before."""
    for turn in turns:
        time = turn.time or time
        yield turn._replace(time=time)


def _folder(cwd: _Cwd) -> repositories.Folder | None:
    return Path(cwd) if cwd and isinstance(cwd, str) else cwd or None


def _name_of(repo: str | None) -> str:
    """The project key that a repository's folder or remote gives, on any system."""
    return project_key(PureWindowsPath(_WORKTREE.sub("", repo or "")).name)
