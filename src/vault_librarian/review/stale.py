"""Checks for what has been left behind: old tasks, quiet projects and unconnected notes."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from ..markdown.resolver import name_of
from ..markdown.text import plural
from ..memory.projects import FILES, list_projects, overview, tags_without_project
from ..memory.tasks import ledger
from ..model.calls import call
from ..model.entry import Task
from ..model.kinds import headline
from ..vault.privacy import is_within
from .findings import Finding, quote, trash
from .scope import Survey

OLD_TASK_DAYS = 30
STALE_PROJECT_DAYS = 45

_FEW = 5
_FRONT_PAGES = ("readme", "index", "_index", "home", "license", "claude", "gemini", "agents")


def old_tasks(survey: Survey) -> Iterator[Finding]:
    """Old open tasks by note, less those that are planned for later or of a paused project."""
    book = ledger(survey.index)
    paused = {one.key for one in list_projects(survey.index.vault) if one.is_paused}
    by_note = defaultdict(list)
    headlines = Counter(headline(task.text)[:120].lower() for task in book.open())

    def name_for(task: Task) -> str:
        words = headline(task.text)[:120]
        return words if headlines[words.lower()] == 1 else f"{task.path}:{task.line} {words}"

    for task in sorted(book.open(survey.project), key=lambda task: book.since[task.key]):
        is_planned = task.last_planned >= str(survey.today)
        can_wait = is_planned or paused.intersection(task.projects.split())
        if survey.days_since(book.since[task.key]) > OLD_TASK_DAYS and not can_wait:
            by_note[task.path].append(task)
    for path, tasks in by_note.items():
        first, *rest = tasks
        subject = quote(headline(first.text)) + (f" and {len(rest)} more" if rest else "")
        message = f"{subject}, open since {book.since[first.key]}. Tick, or add cancelled=true."
        fixes = [call("finish_task", task=name_for(task)) for task in tasks]
        yield Finding("old task", path, first.line, message, fixes, headline(first.text))


def stale_projects(survey: Survey) -> Iterator[Finding]:
    for row in reversed(overview(survey.index).projects):
        project, last = row.project, row.last_active
        is_stale = project.is_active and last and survey.days_since(last) > STALE_PROJECT_DAYS
        if is_stale and survey.project in (None, project.name):
            message = f"{project.name} is {project.status}, but has had nothing new since {last}."
            fix = call("save_project", name=project.name, status="paused")
            yield Finding(
                "stale project", f"{project.folder}/{FILES[0]}", None, message, [fix], project.key
            )


def unknown_projects(survey: Survey) -> Iterator[Finding]:
    """Tags that name no project, as after its folder was renamed in Obsidian."""
    for key, entries in tags_without_project(survey.index).items():
        last = entries[-1]
        message = (
            f"#project/{key} is on {plural(len(entries), 'entry')}, but no project has that name, "
            "so no project loads them. Add it. If its folder was renamed, move that back, and "
            "rename it with move_note."
        )
        yield Finding(
            "unknown project", last.path, last.line, message, [call("save_project", name=key)], key
        )


def orphans(survey: Survey) -> Iterator[Finding]:
    """Notes with no link in or out and no tag, the longest first."""
    index = survey.index
    linking = {link.source for link in survey.all_references}
    tagged = {path for path, _ in index.tags()}
    knowledge = (index.vault.settings.knowledge_folder,)
    found = [
        file
        for file in survey.topics
        if file.role == "note"
        and name_of(file.path) not in _FRONT_PAGES
        and not (survey.backlinks[file.path] or file.path in linking or file.path in tagged)
    ]
    if len(found) > _FEW:  # the owner files notes without linking them
        found = [file for file in found if is_within(file.path, knowledge)]
    for file in sorted(found, key=lambda file: file.size or 0, reverse=True):
        if file.size:
            message = "No link or tag leads to it. Link it to one of the notes that are like it."
            yield Finding("orphan", file.path, None, message, [call("links", note=file.path)])
        else:
            message = "It is empty, and nothing links to it."
            yield Finding("orphan", file.path, None, message, [trash(file.path)])
