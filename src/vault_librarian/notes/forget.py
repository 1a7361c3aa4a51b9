"""Removes an entry or a note, together with all that was generated from it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from ..conversations.finding import key_in, list_as_forgotten
from ..errors import AmbiguousError, InputError, LibrarianError, NotFoundError, RefusedError
from ..generated import prose
from ..generated.quoting import as_opening
from ..generated.splicing import set_region, with_withheld_pruned
from ..generated.update import update_note, updated
from ..generated.views import backed_prose
from ..index.filters import Filters
from ..index.queries import Index
from ..index.refresh import previewing
from ..markdown.edits import remove_lines
from ..markdown.note import BULLET, Note
from ..markdown.resolver import name_of
from ..markdown.text import abridged, fold, normalise, plural, shorten
from ..memory.decisions import successor
from ..memory.matching import PLACE, NoMatchError, matching, pick, with_place
from ..memory.projects.project import ALL
from ..memory.repeats import wording
from ..memory.rows import rows_of
from ..model.calls import Call, call, tool
from ..model.entry import Entry, in_scope, project_key
from ..model.kinds import LASTING, headline
from ..model.marks import source_of
from ..model.parsing.intros import ENDINGS
from ..model.parsing.parser import as_indexed
from ..model.regions import FOOTER, PROSE, WITHHELD, Line, find_region, find_regions
from ..patterns import regex
from ..vault.draft import Draft
from ..vault.files import is_note
from ..vault.places import protection
from .forget_turns import drop_title, titled
from .links import still_linking
from .traces import bare, holds_any, openings

_CHILD = regex(rf"([ \t]+){BULLET}[ \t](?!Why:)")
_INDENTED = regex(r"(?:> |(?!>))[ \t]")


@dataclass
class Forgotten:
    """What a write removed, for a purge to look for elsewhere."""

    texts: list[str] = field(default_factory=list)
    paths: set[str] = field(default_factory=set)  # that they stood in
    note: str | None = None  # if it went whole
    is_from_history: bool = False  # it had left the notes, so `paths` may lack some


def forget(draft: Draft, index: Index, what: str, project: str | None, gone: Forgotten) -> str:
    """Draft the removal of the note with a name, or else of the entry that holds some words."""
    if not what.strip():
        raise InputError("Name an entry by a piece of its text, or a note.")
    entries = _holding(index, what, are_whole=True)
    gone.note, gone.texts = _named_note(index, what, entries), []
    if path := gone.note:
        owners = (one.projects for one in index.entries_in(path) if one.said)
        _check_scope(what, next(owners, project_key(index.vault.project_of(path) or "")), project)
        gone.texts = [one.words for one in index.entries_in(path)]
        if key := key_in(draft.read(path) or ""):
            list_as_forgotten(draft, key)
        linking = still_linking(index, {path})
        draft.restore(path, "")  # its copies go as those of deleted lines do, and are not held back
        remarks = _clear_regions(draft, index, {path}, what, gone)
        draft.restore(path, None)
        return "\n".join([f"Forgot the note {path}.", *remarks, *linking])

    entries = entries or _holding(index, what, are_whole=False)  # a passage may end in mid-word
    doomed = _named_entries(entries, what, project)
    for path in {one.path for one in doomed}:
        draft.edit(path, partial(draft.vault.tidied, path, draft.vault.role_of(path)[0]))
    for entry in sorted(doomed, reverse=True):
        draft.edit(entry.path, partial(_without, entry=entry))
    gone.texts, gone.paths = [one.words for one in doomed], {one.path for one in doomed}
    remarks = [
        *_left_superseded(index, doomed),
        *_clear_regions(draft, index, gone.paths, what, gone),
    ]
    for path in {one.path for one in doomed if one.said}:
        if title := drop_title(draft, index, path, what, gone.texts):
            gone.texts.append(title)
            remarks.append("The conversation's title had those words too, so it is renamed.")
    if others := [one for one in matching(entries, what, every=True) if not _is_in(one, doomed)]:
        fetch = call("search", query=f'"{what}"', project="all")
        remarks.append(f"Those words still stand in {plural(len(others), 'other entry')}: {fetch}")
    lines = doomed[-1].words.count("\n")
    words = shorten(headline(doomed[-1].words), 200)
    words += f" (and {plural(lines, 'line')} below it)" * bool(lines)
    return "\n".join([f"Forgot, from {abridged(sorted(gone.paths), 5)}: {words}", *remarks])


def _holding(index: Index, what: str, *, are_whole: bool) -> list[Entry]:
    """The entries, sub-bullets and rows that have the words whole, since much is at stake."""
    is_place = PLACE.fullmatch(what.strip())
    found = index.entries_like(what, are_whole=are_whole and not is_place)
    entries = [part for one in found for part in (one, *_children(one), *rows_of(one))]
    clues = {bare(what)}
    return entries if is_place else [one for one in entries if holds_any(one.text, clues)]


def _named_note(index: Index, what: str, entries: list[Entry]) -> str | None:
    """The note with this very name or path. An alias or a day's name may well be a mere word."""
    if paths := titled(index, what):
        if entries or paths[1:]:
            lines = [with_place(one) for one in entries[:20]]
            raise AmbiguousError(
                "That is a conversation's title. Give one of these.", paths + lines
            )
        return paths[0]
    with suppress(NotFoundError):
        name = what.strip().removeprefix("[[").removesuffix("]]")
        if not index.names.resolver.files_named(name_of(name)):
            return None
        if not is_note(path := index.names.find_note(what, exactly=True)):
            raise InputError(f"{path} is not a Markdown note. {tool('move_note')} can delete it.")
        if namesakes := [one for one in entries if wording(one.text) == wording(what)]:
            lines = [with_place(one) for one in namesakes]
            raise AmbiguousError(
                "That names a note and an entry. Give one of these.", [path, *lines]
            )
        return path
    return None


def _named_entries(entries: list[Entry], what: str, project: str | None) -> list[Entry]:
    """The entry that the words name, and every other that says just the same of its projects."""

    def retry(words: str) -> Call:
        return call("forget", what=words, project=project or ALL)

    near = [one for one in entries if in_scope(one.projects, project)]
    if not matching(near, what) and (others := matching(entries, what)):
        _check_scope(what, others[0].projects, project)
    distinct = {(one.projects, wording(one.text)): one for one in matching(near, what)}
    if not distinct:
        raise NoMatchError("No note or entry goes by that.", what, Filters(project), retry)
    named = pick(list(distinct.values()), what, "entry", retry)
    same = (one for one in near if one.projects == named.projects)
    same = (one for one in same if wording(one.text) == wording(named.text))
    return sorted({one.key: one for one in same}.values())


def _check_scope(what: str, owners: str, project: str | None) -> None:
    if not in_scope(owners, project):
        owner = owners.split()[0]
        raise RefusedError(
            f"That belongs to {owner}, and not to {project}. To forget it all the same: "
            f"{call('forget', what=what, project=owner)}"
        )


def _left_superseded(index: Index, entries: list[Entry]) -> Iterator[str]:
    """A line for each entry that one of these replaced, and that may or may not hold again."""
    for old in (one for kind in LASTING for one in index.entries_of_kind(kind) if one.status):
        if successor(index, old) in entries:
            words, project = headline(old.text), (old.projects or ALL).split()[0]
            again = call("remember", text=words, kind=old.kind, project=project)
            yield f"What it replaced stays superseded. If that holds again: {again}"


def _children(entry: Entry) -> list[Entry]:
    """An entry's sub-bullets, each with its own. One of them can go without the rest."""
    lines, children = entry.text.split("\n"), []
    for at, line in enumerate(lines):
        if at and (child := _CHILD.match(line)):
            below = (n for n in range(at + 1, len(lines)) if lines[n][: len(child[1]) + 1].strip())
            text = "\n".join(lines[at : next(below, len(lines))]).rstrip()
            last_line = entry.line + at + text.count("\n")
            children.append(entry._replace(line=entry.line + at, last_line=last_line, text=text))
    return children


def _is_in(entry: Entry, others: list[Entry]) -> bool:
    return any(one.path == entry.path and one.line <= entry.line <= one.last_line for one in others)


def _without(saved: str, entry: Entry) -> str:
    note, ends = Note(saved), (entry.line, entry.last_line + 1)
    start, end = (len("\n".join(note.text.split("\n")[: line - 1])) for line in ends)
    if as_indexed(note, start, end).split() != entry.text.split():
        raise NotFoundError(f"The entry has just changed in {entry.path}. Read it, and edit it.")
    return remove_lines(saved, entry.line, entry.last_line)


def drop_leftovers(draft: Draft, index: Index, paths: list[str], what: str, gone: Forgotten) -> str:
    """Draft the removal of the copies and prose, in some notes, that outlived what they quote."""
    clues, names, changed = {bare(what)}, set(map(name_of, gone.paths)), []

    def is_doomed(path: str, target: str, text: str) -> bool:
        source = index.names.resolve(target, path) if target else None
        if gone.note:
            return not source and name_of(target) == name_of(gone.note)
        if source and not (gone.is_from_history or name_of(source) in names):
            return False  # the person added the words to a copy of something else
        entries = index.entries_in(source) if source else []
        return holds_any(text, clues) and not any(holds_any(one.text, clues) for one in entries)

    for path in paths:
        with suppress(LibrarianError):  # it is not ours to change, and the reply names it
            saved = draft.read(path) or ""
            text = _without_kept_copies(updated(index, path, saved), partial(is_doomed, path))
            has_lost = _count(text, clues) < _count(saved, clues)
            old = find_region(normalise(text), PROSE)
            if old and old.copies and not backed_prose(index, path, old):
                is_from_it = not names.isdisjoint(map(name_of, prose.footer_targets(old.copies)))
                quotes_it = gone.is_from_history and holds_any(old.copies, clues)
                if has_lost := has_lost or is_from_it or quotes_it:
                    gone.texts.append(old.copies)
                    text = set_region(text, PROSE, "", hold=partial(_is_own, said=clues))
            if has_lost:
                draft.restore(path, text)
                changed.append(path)
    return f"Removed what was left of it in {abridged(changed, 5)}." if changed else ""


def _count(text: str, clues: set[str]) -> int:
    return sum(holds_any(line, clues) for line in text.splitlines())


def _clear_regions(
    draft: Draft, index: Index, sources: set[str], what: str, gone: Forgotten
) -> list[str]:
    """Update each region that draws on the sources, and drop what it would only hold back."""
    names, remarks = {name_of(path) for path in sources}, []
    clues = {""} if gone.note else openings((text.partition("\n")[0] for text in gone.texts), 1)

    def is_doomed(target: str, text: str) -> bool:
        return name_of(target) in names and holds_any(text, clues)

    with previewing(index, draft):
        for path in [file.path for file in index.files_with_regions()]:
            saved = draft.read(path) or ""
            if protection(draft.vault, path) or not any(name in fold(saved) for name in names):
                continue
            draft.edit(path, partial(_without_intros, intros=gone.texts))
            update_note(draft, index, path)
            draft.edit(path, partial(_without_kept_copies, is_doomed=is_doomed))
            old = find_region(normalise(saved), PROSE)
            if old and sources.intersection(prose.sources_of(index, path, old.copies)):
                gone.texts.append(old.copies)
                is_own = partial(_is_own, said={bare(what), *openings(gone.texts)})
                draft.edit(path, partial(set_region, name=PROSE, text="", hold=is_own))
                remarks.append(f"Removed the prose of {path}, which was written from it.")
    return remarks


def _without_intros(saved: str, intros: list[str]) -> str:
    """The note with some intros taken from its struck copies, which so still count."""
    for intro in (one for one in intros if one.endswith(ENDINGS)):
        saved = saved.replace(f"- ~~{as_opening(intro)}", "- ~~")
    return saved


def _is_own(item: list[Line], said: set[str]) -> bool:
    """Whether the person edited a line of prose, and it does not repeat what is forgotten."""
    return not (item[0].is_unedited or FOOTER.match(item[0].text) or holds_any(item[0].text, said))


def _without_kept_copies(saved: str, is_doomed: Callable[[str, str], bool]) -> str:
    """The note less some copies that an update leaves: those ticked, struck or held back.

    `is_doomed` takes the target of a copy's link to its source, and one of its lines.
    """
    text, doomed, target, is_under_doomed = normalise(saved), [], "", False
    for region in find_regions(text):
        for line in (one for one in region.lines if one.role == "mark" or region.name == WITHHELD):
            if not (is_child := bool(_INDENTED.match(line.text))) or source_of(line.text):
                target = source_of(line.text)
            goes = (is_child and is_under_doomed) or is_doomed(target, line.text)
            is_under_doomed = is_under_doomed if is_child else goes
            if goes:
                doomed.append((text.count("\n", 0, line.start) + 1, line.text.count("\n")))
    for first, more in reversed(doomed):
        saved = remove_lines(saved, first, first + more)
    return with_withheld_pruned(saved) if doomed else saved
