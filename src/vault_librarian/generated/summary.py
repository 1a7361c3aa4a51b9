"""The weekly summary: what was finished, decided and learnt, and what is still open."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time
from typing import NamedTuple

from ..errors import LibrarianError
from ..index.database import memoized
from ..index.headings import without_kind
from ..index.queries import Index
from ..memory.boilerplate import telling_intro
from ..model.entry import TRAIL, Entry, Task
from ..model.headings import kind_of_heading
from ..periods.locales import WEEKDAYS
from ..vault.files import TEMPLATES
from ..vault.periods import Week
from .lists import UNDATED, View, source_key
from .quoting import decision_copy, introduced, quoted
from .week import WeekNotes, notes_of, weekly_path

COMPLETED, DECISIONS, DISCOVERIES = "Completed", "Key Decisions", "Discoveries"
HIGHLIGHTS, OUTSTANDING, CONVERSATIONS = "Highlights", "Outstanding", "Conversations"

_TITLES = (COMPLETED, DECISIONS, DISCOVERIES, HIGHLIGHTS, OUTSTANDING, CONVERSATIONS)
_TEMPLATE = "summary.md"
_MAX_HIGHLIGHTS = 10
_SHARE_OF_WEEK = 0.195
# In bytes, which say about as much in any script.
_FRAME = 190  # the note's title, markers and headings
_LEAST_ROOM = 280  # even a quiet week gets a few lines
_LINK = 35  # what a line takes beside its words


class SummaryLine(NamedTuple):
    title: str
    projects: str
    source: str  # its path
    text: str

    @property
    def tags(self) -> str:
        return " ".join(f"#project/{key}" for key in self.projects.split())

    @property
    def size(self) -> int:
        return len(self.text.encode()) + 7  # with its line end, and its share of the headings


def summary(index: Index, week: Week) -> View:
    """A week's summary. Its key covers all that it is made from, so few calls render it."""
    notes = notes_of(index, week)
    sources = {path: source_key(index, path) for path in notes.sources}
    entries = [(sources[one.path], one.intro + one.text, *one[5:10]) for one in notes.entries]
    tasks = [
        (sources[one.path], one.text, *one[6:10]) for one in (*notes.completed, *notes.outstanding)
    ]
    inputs = _own_template(index), week, entries, tasks, notes.has_more_outstanding
    talks = [(sources[one.path], *one[1:4], notes.has_more_talks) for one in notes.talks]
    return View.of((*inputs, *talks), lambda: "" if notes.is_empty else _render(index, notes))


@memoized
def summary_lines(index: Index, week: Week) -> list[SummaryLine]:
    """The lines of a week's summary, by section and then by project."""
    notes = notes_of(index, week)
    listed = list(_listed(index, notes))
    lines = dict.fromkeys([*listed, *_highlights(index, notes, sum(one.size for one in listed))])
    lines |= dict.fromkeys(_conversations(index, notes))
    return sorted(lines, key=lambda line: (_TITLES.index(line.title), line.tags))


def week_values(week: Week) -> dict[str, object]:
    """A week's template variables. They stop the clock, so any day's run gives the same text."""
    return {"week": week, "date": week.start, "now": datetime.combine(week.start, time())}


def _render(index: Index, notes: WeekNotes) -> str:
    from ..rendering.templates import render

    groups: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for line in summary_lines(index, notes.week):
        groups[line.title][line.tags].append(line.text)
    sections = [
        {"title": title, "groups": [{"tags": tags, "lines": lines} for tags, lines in own.items()]}
        for title, own in groups.items()
    ]
    return render(index.vault, _TEMPLATE, {**week_values(notes.week), "sections": sections})


@memoized
def _own_template(index: Index) -> str | None:
    with suppress(LibrarianError):
        return "".join(index.vault.read(f"{TEMPLATES}/{_TEMPLATE}").split())
    return None


def _listed(index: Index, notes: WeekNotes) -> Iterator[SummaryLine]:
    """The lines for what the days themselves mark as a task, a decision or a discovery."""
    from .highlights import on_one_line, trimmed

    for title, tasks in ((COMPLETED, notes.completed), (OUTSTANDING, notes.outstanding)):
        for task in tasks:
            yield _line(index, notes.week, title, task, quoted(task.title, 160))
    if notes.has_more_outstanding:
        yield SummaryLine(OUTSTANDING, "", "", "- Older ones: `librarian tasks`")
    for entry in notes.entries:
        if entry.kind == "decision":
            text = decision_copy(index, entry, _source(index, notes.week, entry))
            yield SummaryLine(DECISIONS, entry.projects, entry.path, text)
        elif entry.kind == "discovery" and not entry.status:
            words = quoted(introduced(index, entry, trimmed(on_one_line(entry.text), 400)), 560)
            yield _line(index, notes.week, DISCOVERIES, entry, words)


def _conversations(index: Index, notes: WeekNotes) -> Iterator[SummaryLine]:
    for talk in notes.talks:
        source = Entry(talk.path, 0, "", date=talk.day, projects=talk.projects)
        yield _line(index, notes.week, CONVERSATIONS, source, quoted(talk.title.replace("#", "")))
    if notes.has_more_talks:
        span = f"--since {notes.week.start} --until {notes.week.end}"
        rest = f"`librarian list --folder {index.vault.settings.conversations_folder} {span}`"
        yield SummaryLine(CONVERSATIONS, "", "", f"- The rest: {rest}")


def _highlights(index: Index, notes: WeekNotes, used: int) -> list[SummaryLine]:
    """The best lines of the days that do not say what matters under our headings."""
    from .highlights import LENGTH, most_telling

    def topic_of(entry: Entry) -> str:
        """An entry's nearest heading, unless that only names a kind."""
        return without_kind(index, entry._replace(heading=_nearest_heading(entry))).heading

    own = index.vault.settings.headings
    sorted_days = {
        entry.path
        for entry in {(one.path, one.heading): one for one in notes.entries}.values()
        if entry.heading and not topic_of(entry)  # which spares loading the words of headings
        if kind_of_heading(_nearest_heading(entry), own) in ("decision", "discovery")
    }
    loose = [
        entry
        for entry in notes.entries
        if entry.kind in ("note", "focus", "handoff", "preference") and not entry.status
        if entry.path not in sorted_days
    ]
    size = sum(len(entry.text.encode()) + 1 for entry in notes.entries)
    room = max(_SHARE_OF_WEEK * size - _FRAME - used, _LEAST_ROOM)
    picks: dict[Entry, SummaryLine] = {}
    misses = 0
    # In little room, two short highlights say more of a week than one long one.
    length = min(LENGTH, max(int(room / 2) - _LINK, LENGTH * 2 // 3))
    for pick in most_telling({entry: topic_of(entry) for entry in loose}, length):
        words = quoted(pick.after(telling_intro(index, pick.entry)))
        line = _line(index, notes.week, HIGHLIGHTS, pick.entry, words)
        if line.size <= room or not picks:
            picks[pick.entry], room = line, room - line.size
        else:
            misses += 1
        if len(picks) == _MAX_HIGHLIGHTS or misses > 3:
            break
    return [picks[entry] for entry in loose if entry in picks]


def _nearest_heading(entry: Entry) -> str:
    return entry.heading.rpartition(TRAIL)[2]


def _line(index: Index, week: Week, title: str, one: Entry | Task, words: str) -> SummaryLine:
    return SummaryLine(title, one.projects, one.path, f"- {words} ({_source(index, week, one)})")


def _source(index: Index, week: Week, one: Entry | Task) -> str:
    label = one.date or UNDATED
    if str(week.start) <= one.date <= str(week.end):  # `%a` would follow the system's language
        label = WEEKDAYS[date.fromisoformat(one.date).weekday()][:3].title()
    return index.names.link(one.path, label, source=weekly_path(index, week))
