"""Adds entries to daily notes. One that stands already is not repeated."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import product

from ..errors import ConflictError, InputError, RefusedError
from ..index.languages import main_code
from ..index.queries import Index
from ..index.refresh import previewing
from ..markdown.conflicts import find_conflicts
from ..markdown.edits import append
from ..markdown.escaping import as_item
from ..markdown.kanban import is_board
from ..markdown.note import Note, Section, parse
from ..markdown.text import fold, normalise, shared_start, shorten
from ..model.calls import Call, call
from ..model.entry import Entry, in_scope
from ..model.headings import OwnHeadings, heading_for, kind_of_heading
from ..model.kinds import LASTING, PINNED, Kind, headline
from ..model.merging import kind_sections, ready_to_merge
from ..model.parsing.parser import read_entries
from ..model.tasks.fields import due_on
from ..model.tasks.writing import due_mark
from ..patterns import regex
from ..periods.dates import leading_date
from ..vault.draft import Draft
from ..vault.privacy import is_within
from .annotating import annotate, block_id_of, with_marks
from .boilerplate import telling_intro
from .daily import daily_note
from .finishing import close
from .matching import MAX_OFFERED, fitting_better, matching, name_among, pick
from .new_entry import NewEntry
from .projects.project import ALL
from .projects.saving import ensure_project
from .repeats import as_entries, due_otherwise, repeated, without_repeats
from .rows import rows_of, struck
from .tasks import ledger

_MAY_INTRODUCE = regex(r"(?m)[:：*_][ \t]*$")


def remember(draft: Draft, index: Callable[[], Index], entries: Iterable[NewEntry]) -> str:
    """Add a batch of entries, and say where each went. A plain note needs no index."""
    lines = []
    for new in entries:
        path = daily_note(draft, index, new.day)
        if new.supersedes:
            with previewing(index(), draft):  # it may reverse an entry of this very batch
                lines.append(_supersede(draft, index(), path, new, new.supersedes))
        elif same := repeated(draft, index, path, new, item := new.as_item()):
            lines.append(_amend(draft, same, new))
            draft.drop_if_bare(path)
            continue
        else:
            earlier = due_otherwise(draft, index, path, new, item)
            draft.edit(path, partial(_add, draft, index, kind=new.kind, item=item))
            lines.append(f"Remembered in {_place(draft, path, new)}.")
            lines += [_offer_to_move(new, one) for one in earlier[-1:]]
        lines += ensure_project(draft, new.project)
    counted = Counter(lines).items()
    return "\n".join(line + f" ({count} entries)" * (count > 1) for line, count in counted)


def call_to_supersede(new: NewEntry, words: str | None) -> Call:
    """The call that writes an entry in place of the one that some words name, if any."""
    project = new.project.name if new.project else ALL
    extras = {"why": new.why, "pin": new.pin or None, "due": new.due and str(new.due)}
    return call(
        "remember", text=new.text, kind=new.kind, project=project, **extras, supersedes=words
    )


def _offer_to_move(new: NewEntry, old: Entry) -> str:
    """A line that names an entry with the same words and another due date, which may be meant."""
    words = headline(old.text)
    named = words if due_on(words) else f"{old.path}:{old.line} {words}"
    return (
        f"This stands too, in {old.path}: “{shorten(words, 160)}”. If its date has moved: "
        f"{call_to_supersede(new, named)}"
    )


def _place(draft: Draft, path: str, new: NewEntry, inherited: str = "") -> str:
    scope = new.project.name if new.project else ", ".join(inherited.split())
    section = _section(parse(draft.read(path) or ""), new.kind, new.conventions.headings)
    heading = section.heading.text if section else heading_for(new.kind, new.conventions.headings)
    return f"{path}, under {shorten(heading, 60)}, for {scope or 'all projects'}"


def _amend(draft: Draft, same: Entry, new: NewEntry) -> str:
    """Give an entry that stands the pin, due date or reason that its repeat comes with."""
    marks = ["#pinned"] * (new.pin and not PINNED.search(same.text))
    if new.due and not due_on(same.text):
        marks.append(due_mark(new.conventions.tasks, new.due).removeprefix(" "))
    reason = as_item(f"Why: {new.why.strip()}")[2:] if new.why and new.why.strip() else ""
    reason = "" if fold(reason) in fold(same.text.replace("\n  ", "\n")) else reason
    if not (marks or reason):
        return f"That already stands in {same.path}."
    draft.edit(same.path, partial(with_marks, entry=same, marks=" ".join(marks), child=reason))
    added = " and ".join([*map(str.strip, marks), *["the reason"] * bool(reason)])
    return f"That already stands in {same.path}. Added {added} to it."


def _supersede(draft: Draft, index: Index, path: str, new: NewEntry, words: str) -> str:
    """Add an entry, unless it stands already, and end the one that it replaces."""
    others, ended = _contenders(index, new, words)
    for old in matching(ended, words):
        retry = replace(new, kind=old.kind) if new.kind == "note" else new
        same = repeated(draft, lambda: index, path, retry, retry.as_item(old.projects))
        if same and (_was_last(old, others, words) or f"#^{block_id_of(same)}|" in old.text):
            return f"That already stands in {same.path}."
    old = _replaced(new, words, others, ended)
    new = replace(new, kind=old.kind if new.kind == "note" else new.kind)
    if any(old in rows_of(one) for one in others if one.path == old.path):
        raise _only_a_row(draft, new, old)
    if not new.due and (due := leading_date(due_on(old.text) or "")):
        new = replace(new, due=due[0])
    project = new.project if old.projects or new.names_project else None
    new = replace(new, pin=new.pin or old.is_pinned, project=project)
    item = new.as_item(old.projects)
    if not repeated(draft, lambda: index, path, new, item):
        draft.edit(path, partial(_add, draft, lambda: index, kind=new.kind, item=item))
    if not (added := repeated(draft, lambda: index, path, new, item)):
        raise InputError("That text reads as superseded itself. Word it differently.")
    if old.kind == "task":
        close(draft, old, cancelled=True)
    else:
        back = index.names.link(old.path, old.date, f"#^{block_id_of(old)}", source=added.path)
        forth = index.names.link(added.path, added.date, f"#^{block_id_of(added)}", source=old.path)
        draft.edit(added.path, partial(annotate, decision=added, remark=f"Supersedes {back}"))
        draft.edit(old.path, partial(annotate, decision=old, remark=f"Superseded by {forth}"))
    place = _place(draft, added.path, new, old.projects)
    warning = "\nThat held in all projects. The others now have neither."
    warning *= bool(project and not old.projects)
    return f"Remembered in {place}.\nSuperseded: {headline(old.text)}{warning}"


def _only_a_row(draft: Draft, new: NewEntry, row: Entry) -> RefusedError:
    """The refusal for a row, which has no place for a remark, with the calls that replace it."""
    saved, above = normalise(draft.read(row.path) or ""), ""
    for line in reversed(saved.split("\n")[: row.line - 1]):
        if saved.count(above + row.text) <= 1:  # `find` has to occur once
            break
        above = f"{line}\n{above}"
    strike = call("edit_note", note=row.path, text=above + struck(row), find=above + row.text)
    return RefusedError(
        f"That is one row of a table in {row.path}, and the others would end with it. Nothing was "
        f"written. Strike the row through, and then add the new entry:\n"
        f"- {strike}\n- {call_to_supersede(new, None)}"
    )


def _contenders(index: Index, new: NewEntry, words: str) -> tuple[list[Entry], list[Entry]]:
    """The standing and the ended entries of the likeliest kinds that the words fit.

    An exact fit counts first, but not that of a plain note, which may be a mere label.
    """

    @cache
    def among(kinds: tuple[Kind, ...]) -> tuple[list[Entry], list[Entry]]:
        peers = [one for kind in kinds for one in _of_kind(index, kind, words)]
        peers += [row for one in peers for row in rows_of(one)]
        others = without_repeats(new, [one for one in peers if one.holds])
        return others, [one for one in peers if not one.holds]

    groups = list(_replaceable(new.kind))
    for exactly, kinds in product((True, False), groups):
        if exactly and "note" in kinds:
            continue
        others, ended = among(kinds)
        if matching([*others, *ended], words, exactly=exactly):
            return others, ended
    return [one for kind in groups[0] for one in _of_kind(index, kind) if one.holds], []


def _was_last(task: Entry, others: list[Entry], words: str) -> bool:
    """Whether a closed task leaves no open one that the words fit as well, as in a retry."""
    peers = [one for one in others if one.projects == task.projects]
    return task.kind == "task" and bool(fitting_better([task], peers, words))


def _replaceable(kind: Kind) -> Iterator[tuple[Kind, ...]]:
    """The kinds of entry that one of this kind may replace, the likeliest first."""
    yield ("decision",) if kind == "note" else (kind,)
    if kind == "note" or kind in LASTING:
        yield LASTING
    if kind == "note":
        yield from (("task",), ("note", "focus"))


def _of_kind(index: Index, kind: Kind, words: str = "") -> list[Entry]:
    """The entries of a kind, whatever their status. Of notes, only those that may hold `words`."""
    if kind == "note":
        knowledge = (index.vault.settings.knowledge_folder,)
        journal = {file.path for file in index.files("daily", "project")}
        notes = (one for one in index.entries_like(words) if one.kind == kind)
        return [one for one in notes if one.path in journal or is_within(one.path, knowledge)]
    if kind == "task":
        return as_entries(index, ledger(index).current)
    return index.entries_of_kind(kind)


def _replaced(new: NewEntry, words: str, others: list[Entry], ended: list[Entry]) -> Entry:
    """The standing entry that the words name: the project's own first, then a shared one."""
    project, named = new.project, matching(others, words, every=True)
    near = [one for one in others if not project or in_scope(one.projects, project.name)]
    own = [one for one in named if project and project.key in one.projects.split()]
    shared = [one for one in named if project and not one.projects]
    pool, retry = own or shared or named, partial(call_to_supersede, new)
    if named and project:
        ended = [one for one in ended if in_scope(one.projects, project.name)]
    if better := fitting_better(ended, pool, words):
        last = better[-1]
        calls = [f"\n- {retry(name_among([*others, *ended], x))}" for x in pool[-MAX_OFFERED:]]
        advice = " Supersede what replaced it, which a search for the old one shows first."
        advice = " If you mean one of these:" if calls else advice * (last.status != "done")
        raise ConflictError(
            f"That {last.kind} is {last.status} already, in {last.path}.{advice}{''.join(calls)}"
        )
    kind, *more = {one.kind for one in matching(pool, words)} or {*next(_replaceable(new.kind))}
    noun = f"standing {'entry' if more else kind}".replace("standing task", "open task")
    old = pick(pool or near, words, noun, retry)
    if project and not in_scope(old.projects, project.name):
        raise RefusedError(
            f"That {old.kind} belongs to {old.projects}, and this one to {project.name}. "
            "To reverse it, name its project."
        )
    return old


def _add(draft: Draft, index: Callable[[], Index], saved: str, kind: Kind, item: str) -> str:
    """The note with an item under the heading for its kind, however the note words that."""
    note, own = parse(saved), draft.vault.settings.headings
    others = [one.text for one in note.outline.headings]

    def new_heading() -> str:
        return heading_for(kind, own, others, "en" if others else main_code(index()))

    if find_conflicts(note.text):  # the section may end within one, where nothing is loaded
        return append(saved, f"## {new_heading()}\n\n{item}")
    if draft.vault.settings.git_commit:
        saved, item = ready_to_merge(saved, item, own)
        note = parse(saved)
    section = _section(note, kind, own)
    added = append(saved, item, section or new_heading())
    if section and _joins_intro(index, parse(added), shared_start(note.text, normalise(added))):
        return append(saved, f"**{new_heading()}:**\n\n{item}", section)
    return added


def _joins_intro(index: Callable[[], Index], note: Note, at: int) -> bool:
    """Whether the entry that was added at an offset stands under words such as `We rejected:`."""
    if is_board(note) or not _MAY_INTRODUCE.search(note.text, 0, at):
        return False
    added = next((one for one in read_entries(note) if note.start_of(one.line) >= at), None)
    return bool(added and added.intro and telling_intro(index(), added))


def _section(note: Note, kind: Kind, own: OwnHeadings) -> Section | None:
    """The outermost section for a kind. The note's title counts only if there is no other."""
    found = (x for x in kind_sections(note, own) if kind_of_heading(x.heading.text, own) == kind)
    return min(found, key=lambda x: (x.heading is note.title, x.heading.level), default=None)
