"""Checks for what has been left behind: old tasks, quiet projects and unconnected notes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from ..errors import LibrarianError
from ..markdown.note import parse
from ..markdown.resolver import name_of
from ..markdown.text import fold, plural
from ..memory.projects import ALL, FILES, list_projects, overview, tags_without_project
from ..memory.tasks import ledger
from ..model.calls import call
from ..model.entry import Task
from ..model.kinds import headline
from ..vault.privacy import is_within
from ..vault.settings import AGENTS
from .findings import Finding, quote, trash
from .relinking import can_edit, can_link_to, link_to
from .scope import Survey

OLD_TASK_DAYS = 30
STALE_PROJECT_DAYS = 45

_FEW = 5
_LINKED_AT_ONCE = 15
_SHORTEST_NAME = 4  # bytes
_RECURS = re.compile("🔁|repeat::")
_FRONT_PAGES = ("readme", "index", "_index", "home", "license", "claude", "gemini", "agents")


def old_tasks(survey: Survey) -> Iterator[Finding]:
    """Old open tasks by note, less those planned for later, of a paused project or recurring.

    To tick one that recurs would only bring the next, as overdue as itself.
    """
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
        if task.path in survey.leaving or _RECURS.search(task.title):
            continue
        if survey.days_since(book.since[task.key]) > OLD_TASK_DAYS and not can_wait:
            by_note[task.path].append(task)
    for path, tasks in by_note.items():
        first, *rest = tasks
        subject = quote(headline(first.text)) + (f" and {len(rest)} more" if rest else "")
        opening = f"{subject}, open since {book.since[first.key]}."
        message = f"{opening} Tick, or add cancelled=true."
        upwards = sorted(tasks, key=lambda task: -task.line)  # a tick may remove a line
        scope = ALL if any(task.projects for task in tasks) else None  # whatever the caller's is
        fixes = [call("finish_task", task=name_for(task), project=scope) for task in upwards]
        if not can_edit(survey, path):
            message, fixes = f"{opening} Only the vault's owner can tick it.", []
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
    with suppress(LibrarianError):
        linking |= {
            path for path, _ in index.names.meant_by_agents(parse(index.vault.read(AGENTS)))
        }
    found = [
        file
        for file in survey.topics
        if file.role == "note"
        and name_of(file.path) not in _FRONT_PAGES
        and not (survey.backlinks[file.path] or file.path in linking or file.path in tagged)
    ]
    if len(found) > _FEW:  # the owner files notes without linking them
        found = [file for file in found if is_within(file.path, knowledge)]
    found = [file for file in found if file.path not in survey.leaving]
    texts = {path: fold(text) for path, text in index.texts().items()} if found else {}
    for place, file in enumerate(sorted(found, key=lambda file: file.size or 0, reverse=True)):
        message, fixes = "No link or tag leads to it. `links` may show notes like it.", []
        if not can_edit(survey, file.path):
            continue
        if not file.size:
            message, fixes = "It is empty, and nothing links to it.", [trash(file.path)]
        elif place < _LINKED_AT_ONCE and (other := _mentioned(survey, texts, file.path)):
            message = f"No link or tag leads to it. It may belong with {other}."
            link = link_to(survey, other, file.path)
            fixes = [call("write_note", note=file.path, text=f"See also {link}.")]
        yield Finding("orphan", file.path, None, message, fixes)


def _mentioned(survey: Survey, texts: dict[str, str], path: str) -> str | None:
    """A note that names this one, or else the one with the longest name that this one has."""

    def names(holder: str, named: str) -> bool:
        name, text = re.sub("[_-]", " ", name_of(named)), texts.get(holder, "")
        is_telling = len(name.encode()) >= _SHORTEST_NAME and name in text
        return is_telling and bool(re.search(rf"(?a)(?<!\w){re.escape(name)}(?!\w)", text))

    others = [one.path for one in survey.topics if one.path not in (path, *survey.leaving)]
    others.sort(key=lambda one: -len(name_of(one)))
    found = chain((x for x in others if names(x, path)), (x for x in others if names(path, x)))
    return next((one for one in found if can_link_to(survey, one)), None)
