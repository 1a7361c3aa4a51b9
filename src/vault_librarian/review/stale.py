"""Checks for what has been left behind: old tasks, quiet projects and unconnected notes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, cached_property, partial
from itertools import chain

from ..markdown.resolver import name_of
from ..markdown.text import fold, plural
from ..memory.projects.overview import overview, tags_without_project
from ..memory.projects.project import ALL, FILES, list_projects
from ..memory.tasks import ledger
from ..model.calls import argument, call, tool
from ..model.entry import Task
from ..model.kinds import headline
from ..vault.privacy import is_within
from .findings import Advice, Finding, Found, Sketch, quote, trash
from .links.fixes import can_link_to, link_to
from .survey import Survey

OLD_TASK_DAYS = 30
STALE_PROJECT_DAYS = 45

_FEW = 5
_LINKED_AT_ONCE = 15
_SHORTEST_NAME = 4  # bytes
_ALONE = "No link or tag leads to it. `links` may show notes like it."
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
        if task.path in survey.leaving or task.recurs:
            continue
        if survey.days_since(book.since[task.key]) > OLD_TASK_DAYS and not can_wait:
            by_note[task.path].append(task)
    for path, tasks in by_note.items():
        first, *rest = tasks
        subject = quote(headline(first.text)) + (f" and {len(rest)} more" if rest else "")
        opening = f"{subject}, open since {book.since[first.key]}."
        message = f"{opening} Tick, or add {argument('cancelled', True)}."
        upwards = sorted(tasks, key=lambda task: -task.line)  # a tick may remove a line
        scope = ALL if any(task.projects for task in tasks) else None  # whatever the caller's is
        fixes = [call("finish_task", task=name_for(task), project=scope) for task in upwards]
        if not survey.can_edit(path):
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
            f"rename it with {tool('move_note')}."
        )
        yield Finding(
            "unknown project", last.path, last.line, message, [call("save_project", name=key)], key
        )


def orphans(survey: Survey) -> Iterator[Found]:
    """Notes with no link in or out and no tag, the longest first."""
    index = survey.index
    connected = survey.references.sources | survey.references.backlinks.keys()
    connected.update(index.tagged_paths(), (path for path, _ in index.named_by_agents()))
    knowledge = (index.vault.settings.knowledge_folder,)
    paths = [
        path
        for path, role in survey.topics.items()
        if role == "note" and path not in connected and name_of(path) not in _FRONT_PAGES
    ]
    if len(paths) > _FEW:  # the owner files notes without linking them
        paths = [path for path in paths if is_within(path, knowledge)]
    found = filter(None, map(index.file, sorted(set(paths) - survey.leaving)))
    mentions = _Mentions(survey)
    for place, file in enumerate(sorted(found, key=lambda file: file.size or 0, reverse=True)):
        if not survey.can_edit(file.path):
            continue
        if not file.size:
            message = "It is empty, and nothing links to it."
            yield Finding("orphan", file.path, None, message, [trash(file.path)])
        elif place < _LINKED_AT_ONCE:
            yield Sketch("orphan", file.path, None, partial(mentions.advice, file.path))
        else:
            yield Finding("orphan", file.path, None, _ALONE, [])


class _Mentions:
    """Finds a note that names an orphan, or else the one with the longest name that it has."""

    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self.text_of = cache(lambda path: fold(dict(survey.index.texts([path])).get(path, "")))

    def advice(self, path: str) -> Advice:
        own, others = _in_words(path), self._others
        holders = {one.path for one in self.survey.index.entries_like(own, are_whole=True)}
        naming = (one for one in others if one in holders and self._says(one, own))
        named = (one for one, name in others.items() if self._says(path, name))
        for other in chain(naming, named):
            if other != path and can_link_to(self.survey, other):
                text = f"See also {link_to(self.survey, other, path)}."
                message = f"No link or tag leads to it. It may belong with {other}."
                return message, [call("write_note", note=path, text=text)]
        return _ALONE, []

    @cached_property
    def _others(self) -> dict[str, str]:
        """Each note's name in words, by path, the longest first."""
        staying = sorted(self.survey.topics.keys() - self.survey.leaving)
        return dict(sorted(((x, _in_words(x)) for x in staying), key=lambda pair: -len(pair[1])))

    def _says(self, path: str, name: str) -> bool:
        text = self.text_of(path)
        is_telling = name in text and len(name.encode()) >= _SHORTEST_NAME
        return is_telling and bool(re.search(rf"(?a)(?<!\w){re.escape(name)}(?!\w)", text))


def _in_words(path: str) -> str:
    return name_of(path).replace("_", " ").replace("-", " ")
