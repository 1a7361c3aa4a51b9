"""The public API. The command line and the server take their parameters and help from here."""

from __future__ import annotations

import datetime
import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, get_args

from . import user
from .conversations.sources import Importable
from .errors import InputError, StorageError
from .index.filters import Filters, Wanted
from .index.queries import Index
from .index.refresh import Progress, quietly
from .memory.projects.project import find_project
from .memory.projects.repositories import Folder, describe
from .memory.projects.scope import scope
from .model.caps import Cap
from .model.headings import as_kind
from .model.kinds import Kind, as_choice
from .session import Session

if TYPE_CHECKING:
    from .context.assemble import Context
    from .context.results import Results
    from .memory.projects.overview import Overview
    from .memory.task_list import Tasks
    from .notes.edit import Page
    from .notes.history import History
    from .notes.links import Links
    from .reports.graph import Graph
    from .reports.stats import Stats
    from .review.checks import Review
    from .vault.draft import Draft
    from .vault.writer import Receipt

Day = str | datetime.date


class Librarian:
    """One vault as memory. Every result prints as the Markdown that an assistant would get.

    Args:
        vault: Its folder. By default `LIBRARIAN_VAULT`, or else the first vault initialised.
        watch: Learn of changes from the system, rather than look at every file on each call.
        progress: Wraps long lists of jobs, to show how far they have come.
    """

    def __init__(
        self,
        vault: str | os.PathLike[str] | None = None,
        *,
        watch: bool = False,
        progress: Progress = quietly,
    ) -> None:
        self.root = user.find_vault(vault)
        self.session = Session(self.root, watch=watch, progress=progress)
        self._cap: Cap | None = None
        self._cwd: Folder | None = Path(".")

    @classmethod
    def init(
        cls,
        path: str | os.PathLike[str],
        share: Literal["all", "memory"] | None = None,
        git: bool = False,
    ) -> Self:
        """Make a folder a vault, adding only what is missing, and open it."""
        from .install.init import initialise

        initialise(Path(path).expanduser().resolve(), share, git)
        return cls(path)

    def for_client(self, cap: Cap | None, cwd: Folder | None) -> Self:
        """The same vault for a caller with a size limit, and a working directory or none."""
        other = object.__new__(type(self))  # which takes a tenth of the time of `copy.copy`
        vars(other).update(vars(self), _cap=cap, _cwd=cwd)
        return other

    def close(self) -> None:
        self.session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    # Reading

    def load_context(
        self,
        query: str | None = None,
        project: str | None = None,
        days: int | None = None,
        budget: int | None = None,
        date: Day | None = None,
        also: list[str] | None = None,
        *,
        quick: bool = False,
        instructions: bool = True,
    ) -> Context:
        """Load memory: instructions, preferences, the last handoff, days, tasks and decisions.

        Args:
            query: Also load the passages that answer this.
            project: Or "all". Default: the working directory's.
            days: How many recent days.
            budget: The most tokens to return.
            date: Load as of this day, YYYY-MM-DD.
            also: With a query, give two rewordings in the notes' words and language.
            quick: On a vault that is not indexed yet, read only the journal.
            instructions: False leaves AGENTS.md out, for a client that has loaded it itself.
        """
        from .context.assemble import assemble, essentials

        def job(index: Index) -> Context:
            settings, periods = index.vault.settings, index.vault.periods
            return assemble(
                index,
                query=query,
                also=also or [],
                project=scope(index.vault, project, self._cwd),
                days=settings.days if days is None else days,
                budget=settings.budget if budget is None else budget,
                until=str(periods.parse_day(date)) if date else None,
                cap=self._cap,
                instructions=instructions,
            )

        return self.session.read(job, essentials(self.session.vault()) if quick else None)

    def search(
        self,
        query: str = "",
        project: str | None = None,
        kind: Kind | None = None,
        tag: str | None = None,
        folder: str | None = None,
        where: str | None = None,
        since: Day | None = None,
        until: Day | None = None,
        limit: int | None = None,
        include_content: bool = False,
        status: Wanted | None = None,
        sort: Literal["relevance", "newest", "oldest"] | None = None,
        offset: int = 0,
        budget: int | None = None,
        also: list[str] | None = None,
    ) -> Results:
        """Find passages in all notes, by keyword and meaning. With no query, list the newest.

        Args:
            query: Words, a question, or a "quoted phrase".
            project: Or "all". Default: the working directory's.
            where: A note's property, as KEY=VALUE.
            since: YYYY-MM-DD, or such as "last week".
            budget: Tokens of whole passages to return. Use it for a question.
            also: Always give two rewordings, in the notes' words and language.
        """
        from .context.listing import Sort, bound
        from .context.results import Paging, search

        order = as_choice("sort", sort, get_args(Sort)) if sort else None
        page = Paging(order, offset, limit, budget, include_content, self._cap)

        def job(index: Index) -> Results:
            span = bound(index.vault.periods, since, 0), bound(index.vault.periods, until, 1)
            wanted = as_choice("status", status, get_args(Wanted)) if status else None
            name = self._name(project, index)
            filters = Filters(
                name, as_kind(kind) if kind else None, tag, folder, where, *span, wanted
            )
            return search(index, query, also or [], filters, page)

        return self.session.read(job)

    def read_note(self, note: str, section: str | None = None, offset: int = 0) -> Page:
        """Read a note, and get its revision.

        Args:
            note: Its path, its name as in a wikilink, or a day such as "yesterday".
            section: Only this heading, or this ^block.
            offset: Go on from here, where a reply was cut.
        """
        from .notes.edit import read

        fit: Callable[[str], str] = partial(self._cap.fit, reserve=1000) if self._cap else str
        return self.session.read(lambda index: read(index, note, section, offset, fit))

    def links(self, note: str, depth: int = 1) -> Links:
        """List a note's links, its backlinks with their lines, and similar notes.

        Args:
            depth: Also list notes up to this many links away.
        """
        from .notes.links import links_of
        from .search.similar import similar_notes

        def job(index: Index) -> Links:
            path = index.names.find_note(note)
            return links_of(index, path, depth, similar_notes(index, path))

        return self.session.read(job)

    def tasks(
        self, project: str | None = None, closed: bool = False, checklists: bool = False
    ) -> Tasks:
        """List open tasks, oldest first.

        Args:
            project: Or "all". Default: the working directory's.
            closed: Also list finished and cancelled tasks.
            checklists: Also list the checkboxes that are not tasks.
        """
        from .memory.task_list import list_tasks

        return self.session.read(
            lambda index: list_tasks(index, self._name(project, index), closed, checklists)
        )

    def graph(self) -> Graph:
        """List every link, as Obsidian resolves it."""
        from .reports.graph import whole_graph

        return self.session.read(whole_graph)

    def stats(self) -> Stats:
        """Count what the assistant can see."""
        from .reports.stats import stats_of

        return self.session.read(stats_of)

    def load_all(self) -> str:
        """Print every visible note, for a very large context window."""
        from .reports.listings import whole_vault

        return self.session.read(whole_vault)

    def review(self, project: str | None = None, *, dismiss: list[str] | None = None) -> Review:
        """List what needs attention, each with the call that fixes it. Changes nothing.

        Args:
            project: Or "all". Default: the working directory's.
            dismiss: Leave the finding with this id out from now on, on every machine.
        """
        from .review import dismissals
        from .review.checks import ranked, review

        def plan(draft: Draft, index: Index) -> str:
            found = (ranked(index, one) for one in {None, scope(index.vault, project, self._cwd)})
            findings = [finding for listed, rest in found for finding in (*listed, *rest)]
            return dismissals.dismiss(draft, findings, [ids] if isinstance(ids, str) else ids)

        if ids := dismiss or []:
            self._write("dismiss", plan)
        return review(self.session, scope(self.session.vault(), project, self._cwd))

    def history(self, note: str | None = None, limit: int = 20, *, removed: bool = True) -> History:
        """List past writes with their diffs, newest first.

        Args:
            removed: False leaves out text that is no longer in its note, as for an assistant.
        """
        from .notes.history import past_writes

        return self.session.read(lambda index: past_writes(index, note, max(limit, 1), removed))

    def list_projects(self) -> Overview:
        """List the projects: status, summary, last activity and open tasks."""
        from .memory.projects.overview import overview

        return self.session.read(overview)

    def show_project(self, name: str) -> str:
        """Print a project's context, decisions and notes."""
        from .reports.listings import whole_project

        return self.session.read(
            lambda index: whole_project(index, find_project(index.vault, name))
        )

    def analytics(self) -> Any:
        """An `obsidiantools.api.Vault` of the visible notes, for pandas and NetworkX."""
        from .reports.analytics import analytics

        return self.session.read(analytics)

    def report(self) -> str:
        """Print a Markdown report: hubs, clusters, growth and a picture of the graph."""
        from .reports.report import report

        return self.session.read(report)

    def index(self, rebuild: bool = False) -> Stats:
        """Bring the index up to date, and prepare search by meaning.

        Args:
            rebuild: Start from nothing.
        """
        from .search.model import Model

        if rebuild:
            self.session.rebuild()
        if not Model.configured():
            return self.stats()

        from .search.embedding import embed_now
        from .search.meaning import status

        try:
            embed_now(self.session)
        except StorageError as error:  # offline, most likely, and keywords work without it
            return replace(self.stats(), search=f"Search runs on keywords alone. {error}")
        return replace(self.stats(), search=self.session.read(status))

    # Writing

    def remember(
        self,
        text: str = "",
        kind: Kind = "note",
        project: str | None = None,
        why: str | None = None,
        supersedes: str | None = None,
        pin: bool = False,
        due: Day | None = None,
        entries: list[dict[str, Any]] | None = None,
    ) -> Receipt:
        """Add entries to today's note. A repeat is not stored.

        Args:
            text: One fact that will make sense alone. A handoff has Done:, Next:, Decided: lines.
            kind: A preference is how the user likes to work, and always loads.
            project: Or "all", if it holds everywhere. Default: the working directory's.
            why: The reason for a decision.
            supersedes: Words of the entry that this one replaces.
            pin: Load it in every conversation.
            due: A task's date, YYYY-MM-DD.
            entries: Several at once, each with the parameters above.
        """
        from .advice.writing import write_entries
        from .memory.new_entry import new_entries

        own = {"text": text, "why": why, "supersedes": supersedes, "pin": pin, "due": due}
        shared = {"kind": kind, "project": project}
        make = partial(new_entries, cwd=self._cwd, own=own, listed=entries, shared=shared)
        return write_entries(self.session, make)

    def finish_task(
        self, task: str | list[str], cancelled: bool = False, project: str | None = None
    ) -> Receipt:
        """Tick open tasks where they were written.

        Args:
            task: Words that no other open task has, or a list of such.
            cancelled: It will not be done.
            project: If it is not the working directory's.
        """
        from .memory.finishing import finish

        names = [task] if isinstance(task, str) else task
        plan = partial(finish, names=names, cancelled=cancelled, project=self._name(project))
        return self._write("done", plan)

    def forget(self, what: str, project: str | None = None, *, purge: bool = False) -> Receipt:
        """Remove an entry or a note from all memory. What was once true is better superseded.

        Args:
            what: A piece of the entry's text, or the note's name.
            project: If it is not the working directory's.
            purge: Also wipe it from the history and the caches. That cannot be undone.
        """
        from .notes.forget import Forgotten, forget
        from .notes.purge import purged

        plan = partial(forget, what=what, project=self._name(project), gone=(gone := Forgotten()))
        write = partial(self._write, "forget", plan)
        return purged(self.session, what, gone, write) if purge else write()

    def import_from(
        self,
        source: Importable,
        path: str | None = None,
        since: Day | None = None,
        dry_run: bool = False,
    ) -> Receipt:
        """Import past conversations, or Claude Code's auto memory. A rerun adds what is new.

        Args:
            path: A file, a folder or an export's zip. Default: where the client keeps them.
            since: Leave out those that ended before this day.
            dry_run: Say what would be added, and change nothing.
        """
        from .context.listing import bound
        from .conversations.importing import Import

        if source not in (sources := get_args(Importable)):
            raise InputError(f"There is no source {source[:60]!r}. Use: {', '.join(sources)}.")
        first = bound(self.session.vault().periods, since, 0)
        cwd = self._cwd if isinstance(self._cwd, Path) else None
        run = Import(self.session, source, first, dry_run, cwd).run
        return run(Path(path).expanduser() if path else None)

    def write_note(
        self,
        note: str,
        text: str,
        section: str | None = None,
        tags: list[str] | None = None,
        create: bool = False,
    ) -> Receipt:
        """Append to a note, or create one. Never overwrites.

        Args:
            note: Its path or name. A new note with a bare name goes in knowledge/.
            section: Add under this heading, which is made if need be.
            create: Make a new note.
        """
        from .memory.projects.saving import ensure_project
        from .notes import edit as notes

        action = notes.create if create else notes.append

        def plan(draft: Draft, index: Index) -> str:
            message = action(draft, index, note, text, section, tags or [])
            return "\n".join([message, *ensure_project(draft, scope(draft.vault, None, self._cwd))])

        return self._write(action.__name__, plan)

    def edit_note(
        self,
        note: str,
        text: str | None = None,
        find: str | None = None,
        section: str | None = None,
        revision: str | None = None,
        properties: dict[str, Any] | None = None,
    ) -> Receipt:
        """Replace some text, a section or a whole note with `text`, or set properties.

        Args:
            find: Replace this exact text, which must occur once.
            section: Replace all that is under this heading.
            revision: From read_note. Alone, it replaces the whole note.
            properties: Set these. null removes one.
        """
        from .notes.edit import edit

        plan = partial(edit, name=note, find=find, section=section, revision=revision)
        return self._write("edit", partial(plan, text=text, properties=properties))

    def move_note(self, note: str, to: str) -> Receipt:
        """Move or rename a note, or a project's folder, and update the links to it.

        Args:
            to: A new name or path. archive/ archives, and .trash/ deletes.
        """
        from .notes.move import move

        return self._write("move", partial(move, name=note, to=to))

    def save_project(
        self,
        name: str,
        summary: str | None = None,
        status: str | None = None,
        repo: str | None = None,
    ) -> Receipt:
        """Create a project, or update one.

        Args:
            summary: One line.
            status: Such as active, paused or done.
            repo: Its git URL or folder ("." for here), so that work there finds the project.
        """
        from .memory.projects.saving import save_project

        values = {"summary": summary, "status": status, "repo": repo and describe(repo, self._cwd)}
        return self._write(
            "project save", lambda draft, _: save_project(draft, name, values, self._cwd)
        )

    def delete_project(self, name: str) -> Receipt:
        """Move a project's folder to the trash."""
        return self.move_note(find_project(self.session.vault(), name).folder, ".trash/")

    def today(self) -> Receipt:
        """Create today's note if it is missing, and print its path."""
        from .memory.daily import daily_note

        return self.session.write(
            "today", partial(daily_note, day=self.session.vault().periods.today())
        )

    def summarize_week(
        self,
        week: str = "last",
        summary: str | None = None,
        *,
        unattended: bool = False,
        keep: bool = False,
    ) -> Receipt:
        """Write a week's summary and get its material. Call again with `summary` to add prose.

        Args:
            week: Such as 2026-W53, a date in it, this or last.
            summary: Prose to put on top.
            unattended: Have the configured summarizer write the prose, and return no material.
            keep: Make the lines and prose that the note holds back your own, so that they show.
        """
        from .summaries.summarize import summarize_week

        return summarize_week(self.session, week, summary, self._cap, unattended, keep)

    def rotate(self, dry_run: bool = False) -> Receipt:
        """Summarise finished weeks, and archive old days.

        Args:
            dry_run: Say what would change, and change nothing.
        """
        from .summaries.rotation import rotate

        return rotate(self.session, dry_run)

    def undo(self, id: str | None = None) -> Receipt:
        """Take back a write, and keep the edits made since.

        Args:
            id: What the write returned. Default: the latest write; over MCP, your own latest.
        """
        from .notes.undo import undo

        return self._write("undo", partial(undo, id=id))

    def _write(self, action: str, plan: Callable[[Draft, Index], str]) -> Receipt:
        from .advice.writing import write

        return write(self.session, action, lambda draft, index: plan(draft, index()))

    def _name(self, project: str | None, index: Index | None = None) -> str | None:
        found = scope(index.vault if index else self.session.vault(), project, self._cwd, (), index)
        return found.name if found else None
