"""How the projects stand: their activity, and the tags that name none of them."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from ...index.queries import Index
from ...markdown.text import plural, shorten
from ...model.calls import tool
from ...model.entry import Entry
from ..tasks import ledger
from .project import FILES, Project, keys_in_use, list_projects, subfolders


@dataclass(frozen=True)
class Activity:
    """A project's line in the overview."""

    project: Project
    last_active: str | None
    open_tasks: int

    def __str__(self) -> str:
        project = self.project
        facts = [shorten(project.status, 40)]
        facts += [f"last active {self.last_active}"] if self.last_active else []
        facts += [plural(self.open_tasks, "open task")] if self.open_tasks else []
        summary = f": {shorten(project.summary, 160)}" if project.summary else ""
        return f"- {project.name} ({', '.join(facts)}){summary}"


@dataclass(frozen=True)
class Overview:
    """Every project, a line each."""

    projects: list[Activity]

    def __str__(self) -> str:
        return (
            "\n".join(map(str, self.projects))
            or f"No projects yet. Add one with {tool('save_project')}."
        )


def overview(index: Index) -> Overview:
    """The projects: those under way first, and then the most recently active."""
    last: dict[str, str] = {}
    for keys, day in index.last_activity(str(index.vault.periods.today())):
        last |= {key: max(day, last.get(key, "")) for key in keys.split()}
    open_tasks = Counter(key for task in ledger(index).open() for key in task.projects.split())
    rows = []
    for project in list_projects(index.vault):
        context = index.file(f"{project.folder}/{FILES[0]}")
        last_active = last.get(project.key) or (context.date if context else None)
        rows.append(Activity(project, last_active, open_tasks[project.key]))
    rows.sort(key=lambda row: (row.project.is_active, row.last_active or ""), reverse=True)
    return Overview(rows)


def tags_without_project(index: Index) -> dict[str, list[Entry]]:
    """Days' entries by the project they name, where it has no folder: not even an archived one."""
    if not subfolders(index.vault, index.vault.settings.projects_folder):
        return {}
    known = keys_in_use(index.vault)
    found = defaultdict(list)
    for entry in index.entries_of_projects("daily"):
        for key in set(entry.projects.split()) - known:
            found[key].append(entry)
    return found
