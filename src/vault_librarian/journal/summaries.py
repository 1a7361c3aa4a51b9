"""The weekly summary: what was finished, decided and learnt, and what is still open."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import partial

from ..errors import LibrarianError
from ..index.records import Entry, Task
from ..index.refresh import previewing
from ..index.store import Index
from ..markdown.entries import TRAIL
from ..markdown.items import as_text
from ..markdown.kinds import PROJECT_TAG, headline, kind_of_heading
from ..markdown.note import BLOCK_ID
from ..markdown.regions import PROSE, set_region
from ..vault.draft import Draft
from ..vault.folder import revision_of
from ..vault.periods import Week
from .days import template_entries
from .generated import decision_line, link_to, quoted
from .highlights import LENGTH, gist, most_telling
from .tasks import ledger

SUMMARY = "summary"
COMPLETED, DECISIONS, DISCOVERIES = "Completed", "Key Decisions", "Discoveries"
HIGHLIGHTS, OUTSTANDING = "Highlights", "Outstanding"

_MAX_HIGHLIGHTS = 10
_MAX_OLDER_TASKS = 5
_SHARE_OF_WEEK = 0.15  # highlights stop once the summary is this large


@dataclass(frozen=True)
class Group:
    tags: str  # of the project that these lines belong to
    lines: list[str]


@dataclass(frozen=True)
class Section:
    title: str
    groups: list[Group]


@dataclass(frozen=True)
class Material:
    """What a week's summary, and any prose about it, is made from."""

    week: Week
    entries: list[Entry]
    completed: list[Task]
    outstanding: list[Task]

    @property
    def sources(self) -> dict[str, str]:
        """The date of each note drawn on, by path."""
        used: list[Entry | Task] = [*self.entries, *self.completed, *self.outstanding]
        return {one.path: one.date for one in sorted(used, key=lambda one: one.date)}

    @property
    def mark(self) -> str:
        """Stands in the prose, and changes when the week's own words do."""
        words = [entry.text for entry in self.entries if entry.kind != "task"]
        return f"<!-- {revision_of(repr([words, [task.key for task in self.completed]]))} -->"


def material_of(index: Index, week: Week) -> Material:
    first, last = str(week.start), str(week.end)
    boilerplate = index.cached(template_entries)
    entries = index.entries("f.role = 'daily' AND f.day BETWEEN ? AND ?", first, last)
    entries = [entry for entry in entries if entry.text.strip() not in boilerplate]
    book = index.cached(ledger)
    still_open = [
        task
        for task in index.cached(_open_in_days)
        if book.since[task.key] <= last and task.text.strip() not in boilerplate
    ]
    older = [task for task in still_open if book.since[task.key] < first][-_MAX_OLDER_TASKS:]
    own = [task for task in still_open if book.since[task.key] >= first]
    return Material(week, entries, index.cached(completed_by_week).get(week, []), older + own)


def completed_by_week(index: Index) -> dict[Week, list[Task]]:
    """A task counts in the week it was finished, which outside a daily note it has to state."""
    weeks, days = defaultdict(list), index.cached(_daily_paths)
    for task in index.cached(ledger).current:
        if task.status == "done" and (task.finished or task.path in days):
            with suppress(ValueError, OverflowError):  # typed by hand, and not a date
                week = index.vault.periods.week(date.fromisoformat(task.finished or task.date))
                weeks[week].append(task)
    return weeks


def summary_path(index: Index, week: Week) -> str:
    usual = index.vault.periods.week_path(week)
    found = [file.path for file in index.files("role = 'weekly' AND day = ?", str(week.start))]
    return found[0] if found and usual not in found else usual


def summarize(
    draft: Draft, index: Index, material: Material, prose: str | None = None
) -> str | None:
    """Draft a week's summary and return its path, or None if there is nothing to summarise."""
    from ..vault.templates import render, render_period

    week, path = material.week, summary_path(index, material.week)
    is_empty = not material.entries and not material.completed
    if draft.read(path) is None:
        if is_empty:
            return None
        title = path.rpartition("/")[2].removesuffix(".md")
        scaffold = render_period(draft.vault, "weekly", week.start, {"title": title, "week": week})
        path = draft.create(path, scaffold, is_scaffold=True)
    old = index.entries_in(path)
    if not is_empty or any(entry.origin == "copy" and "]])" in entry.text for entry in old):
        sections = _sections(index, material, [entry for entry in old if entry.origin == "kept"])
        text = render(draft.vault, "summary.md", {"week": week, "sections": sections})
        draft.edit(path, partial(set_region, name=SUMMARY, generated=text))
    if prose:
        sources = ", ".join(link_to(index, *source) for source in material.sources.items())
        text = f"{as_text(prose)}\n\n*Written from {sources or 'this note'}.* {material.mark}"
        draft.edit(path, partial(set_region, name=PROSE, generated=text, above=SUMMARY))
    return path


def refresh_summary_of(draft: Draft, index: Index, path: str) -> None:
    """Bring the summary of a day's week in line with the draft, if the week has one."""
    if not (day := draft.vault.periods.day_of(path)):
        return
    week = draft.vault.periods.week(day)
    if any(entry.origin == "copy" for entry in index.entries_in(summary_path(index, week))):
        with previewing(index, draft), suppress(LibrarianError):
            summarize(draft, index, material_of(index, week))


def _sections(index: Index, material: Material, kept: list[Entry]) -> list[Section]:
    titles = (COMPLETED, DECISIONS, DISCOVERIES, HIGHLIGHTS, OUTSTANDING)
    lines: dict[str, dict[str, list[str]]] = {title: defaultdict(list) for title in titles}
    for entry in kept:
        title = entry.heading.partition(TRAIL)[0]
        lines[title if title in lines else HIGHLIGHTS][entry.projects].append(entry.text)
    for title, projects, line in _lines(index, material):
        lines[title][projects].append(line)
    return [
        Section(
            title,
            [
                Group(" ".join(f"#project/{key}" for key in keys.split()), list(dict.fromkeys(own)))
                for keys, own in sorted(groups.items())
            ],
        )
        for title, groups in lines.items()
        if groups
    ]


def _lines(index: Index, material: Material) -> Iterator[tuple[str, str, str]]:
    """Each line, after the title and the projects that it goes under."""

    def source(one: Entry | Task) -> str:
        is_this_week = str(material.week.start) <= one.date <= str(material.week.end)
        label = f"{date.fromisoformat(one.date):%a}" if is_this_week else one.date
        return link_to(index, one.path, label)

    def line(one: Entry | Task, words: str, length: int) -> str:
        return f"- {quoted(PROJECT_TAG.sub('', BLOCK_ID.sub('', words)), length)} ({source(one)})"

    lines = [
        (COMPLETED, one.projects, line(one, headline(one.text), 160)) for one in material.completed
    ]
    for entry in material.entries:
        if entry.kind == "decision":
            lines.append((DECISIONS, entry.projects, decision_line(entry, source(entry))))
        elif entry.kind == "discovery":
            lines.append((DISCOVERIES, entry.projects, line(entry, gist(entry), 300)))
    lines += [
        (OUTSTANDING, one.projects, line(one, headline(one.text), 160))
        for one in material.outstanding
    ]
    yield from lines

    # Days that use our headings have said what matters. In the others it has to be found.
    sorted_days = {
        entry.path for entry in material.entries if entry.kind in ("decision", "discovery")
    }
    loose = [one for one in material.entries if one.kind != "task" and one.path not in sorted_days]
    room = _SHARE_OF_WEEK * sum(len(entry.text) for entry in material.entries)
    room -= sum(len(text) for *_, text in lines)
    picks: dict[Entry, str] = {}
    for entry in most_telling(loose):
        topic = entry.heading.rpartition(TRAIL)[2] if not kind_of_heading(entry.heading) else ""
        text = line(entry, f"{topic}: {gist(entry)}" if topic else gist(entry), LENGTH)
        room -= len(text)
        if len(picks) == _MAX_HIGHLIGHTS or (room < 0 and len(picks) + len(lines) >= 3):
            break
        picks[entry] = text
    yield from ((HIGHLIGHTS, entry.projects, picks[entry]) for entry in loose if entry in picks)


def _daily_paths(index: Index) -> set[str]:
    return set(index.column("SELECT path FROM files WHERE role = 'daily'"))


def _open_in_days(index: Index) -> list[Task]:
    """Tasks elsewhere have no date of their own to put them in a week."""
    days = index.cached(_daily_paths)
    return [task for task in index.cached(ledger).open() if task.path in days]
