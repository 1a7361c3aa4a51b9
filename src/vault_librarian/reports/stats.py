"""What the assistant can see of a vault, in figures. Private notes are not counted."""

from dataclasses import dataclass

from ..index.queries import Index
from ..markdown.text import plural
from ..memory.decisions import standing
from ..memory.projects.project import list_projects
from ..memory.tasks import ledger
from ..vault.files import is_note
from .garbage import collector_paused
from .graph import all_edges

_PROBLEMS = 10  # listed in the text


@dataclass(frozen=True)
class Stats:
    vault: str
    notes: int
    characters: int
    entries: int
    daily_notes: int
    daily_folder: str
    first_day: str | None
    last_day: str | None
    weekly_notes: int
    projects: int
    open_tasks: int
    standing_decisions: int
    links: int
    unresolved_links: int
    tags: int
    problems: list[str]
    search: str | None = None  # how far search by meaning is ready, after `index`

    def __str__(self) -> str:
        folder = f"{self.daily_folder}/" if self.daily_folder else "the root"
        span = f", {self.first_day} to {self.last_day}" if self.daily_notes else ""
        unlisted = len(self.problems) - _PROBLEMS
        return "\n".join(
            [
                self.vault,
                f"- {plural(self.notes, 'note')}, with {plural(self.entries, 'entry')} "
                f"in {plural(self.characters, 'character')}",
                f"- {plural(self.daily_notes, 'daily note')} in {folder}{span}",
                f"- {plural(self.weekly_notes, 'weekly note')}, {plural(self.projects, 'project')}",
                f"- {plural(self.open_tasks, 'open task')}, "
                f"{plural(self.standing_decisions, 'standing decision')}",
                f"- {plural(self.links, 'link')} ({self.unresolved_links:,} unresolved), "
                f"{plural(self.tags, 'tag')}",
                *(f"- Problem: {problem}" for problem in self.problems[:_PROBLEMS]),
                *([f"- {plural(unlisted, 'more problem')}"] if unlisted > 0 else []),
                *([f"- {self.search}"] if self.search else []),
            ]
        )


@collector_paused()
def stats_of(index: Index) -> Stats:
    files = index.files()
    notes = [file for file in files if file.role != "ignored" and is_note(file.path)]
    days = sorted(file.day for file in notes if file.role == "daily" and file.day)
    links = all_edges(index, {file.path for file in files})
    return Stats(
        vault=str(index.vault.root),
        notes=len(notes),
        characters=sum(file.size or 0 for file in notes),
        entries=index.count_entries(),
        daily_notes=len(days),
        daily_folder=index.vault.settings.daily_folder,
        first_day=min(days, default=None),
        last_day=max(days, default=None),
        weekly_notes=sum(file.role == "weekly" for file in notes),
        projects=len(list_projects(index.vault)),
        open_tasks=len(ledger(index).open()),
        standing_decisions=len(standing(index)),
        links=len(links),
        unresolved_links=sum(link.target is None for link in links),
        tags=len({tag for _, tag in index.tags()}),
        problems=[file.problem for file in index.files_with_problems() if file.problem],
    )
