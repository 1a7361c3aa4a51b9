"""The list that `tasks` prints."""

from dataclasses import dataclass
from itertools import groupby

from ..index.queries import Index
from ..markdown.escaping import set_apart
from ..markdown.text import plural
from ..model.asides import aside_of, missing_tags, with_aside
from ..model.entry import ANY_TIME, Task, in_scope, unindented
from .tasks import for_project, ledger


@dataclass(frozen=True)
class Tasks:
    """A list of tasks, which prints under the paths of their notes."""

    project: str | None
    tasks: list[Task]
    notice: str | None = None

    def __str__(self) -> str:
        lines = [f"{plural(len(self.tasks), 'task')} in {self.project or 'all projects'}."]
        for path, tasks in groupby(self.tasks, lambda task: task.path):
            lines += [f"## {path}", *map(self._shown, tasks)]
        return "\n".join(filter(None, [*lines, self.notice]))

    def _shown(self, task: Task) -> str:
        tags = "" if self.project else missing_tags(task.projects, task.text, task.path)
        return set_apart(with_aside(unindented(task.text), aside_of(task.under, tags)))


def list_tasks(index: Index, project: str | None, closed: bool, checklists: bool) -> Tasks:
    book = ledger(index, ANY_TIME, checklists)
    tasks = [task for task in book.current if in_scope(task.projects, project)]
    listed = [for_project(task, project) for task in (tasks if closed else book.open(project))]
    notices = [index.unloaded_notice(), None if checklists else _filter_notice(index)]
    return Tasks(project, listed, "\n".join(filter(None, notices)) or None)


def _filter_notice(index: Index) -> str | None:
    """A line on the checkboxes of days that the Tasks plugin's global filter leaves out."""
    if not (needed := index.vault.settings.tasks.global_filter):
        return None
    tasks = {(one.path, one.line) for one in index.tasks(ANY_TIME, False)}
    boxes = (x for x in ledger(index, ANY_TIME, True).open() if (x.path, x.line) not in tasks)
    count = sum(one.path in index.daily_paths() for one in boxes)
    return (
        f"Left out for lack of {needed}: {count} in daily notes. See --checklists."
        if count
        else None
    )
