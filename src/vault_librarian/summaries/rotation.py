"""Rotation: summarise finished weeks, then move old days to the archive. Nothing is deleted."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from datetime import date, timedelta

from ..errors import ConflictError, LibrarianError, RefusedError, StorageError, UnreadableError
from ..generated.update import update_index, update_lists, update_note
from ..generated.week import completed_by_week, weekly_path
from ..index.queries import Index
from ..index.refresh import Progress, previewing
from ..markdown.text import plural
from ..model.merging import is_appended, without_leftovers
from ..notes.relinking import Relinking, movable
from ..session import Session
from ..vault.draft import Draft
from ..vault.files import is_note
from ..vault.periods import Week
from ..vault.places import check_place
from ..vault.privacy import is_within
from ..vault.runs import record_run, recording_failure
from ..vault.writer import Receipt
from .summarize import Written, ask, write_summary
from .summarizer import Summarizer

_MAX_REMARKS = 10
_INCOMPLETE = "could not be read"
_WEEKS_OF_PROSE = 8  # so that a first run on years of notes does not call a model for each week


def rotate(session: Session, dry_run: bool) -> Receipt:
    """Rotate the vault, and record how that went."""
    if dry_run:
        report = session.read(
            lambda index: _plan(Draft(index.vault), index, {}, (), session.progress)
        )
        return Receipt(f"Dry run: nothing was changed. A real run would report:\n{report}")
    with recording_failure(session.root):
        prose, waiting, failure = _ask_for_prose(session)

        def plan(draft: Draft, index: Callable[[], Index]) -> str:
            return _plan(draft, index(), prose, waiting, session.progress)

        receipt = session.write("rotate", plan)
        if receipt.id:  # index the changes now, so that the next conversation need not wait
            session.read(lambda index: None)
        # Later lines can name notes, and those may be private by the time the record is read.
        outcome = receipt.message.partition("\n")[0]
        if failure:
            raise StorageError(
                f"{failure} Its weeks' old summaries stay. Apart from that: {outcome}"
            )
    record_run(session.root, _INCOMPLETE not in outcome, outcome)
    return receipt


def _ask_for_prose(session: Session) -> tuple[dict[Week, Written | None], list[Week], str]:
    """The summarizer's prose for recent weeks and, if it failed, the weeks left and the cause."""
    prose: dict[Week, Written | None] = {}
    weeks: list[Week] = []
    try:
        if summarizer := Summarizer.configured():
            since = session.vault().periods.today() - timedelta(weeks=_WEEKS_OF_PROSE)
            weeks = [week for week in session.read(_finished_weeks) if week.end >= since]
            for week in session.progress(weeks, "Writing prose"):
                prose[week] = ask(session, summarizer, week)
    except LibrarianError as error:
        return prose, [week for week in weeks if week not in prose], str(error)
    return prose, [], ""


def _finished_weeks(index: Index) -> list[Week]:
    """The finished weeks with something in them or a summary already, oldest first."""
    periods = index.vault.periods
    spoken = index.days_of_talks()
    days = map(date.fromisoformat, [*index.days("daily"), *index.days("weekly"), *spoken])
    weeks, today = {*map(periods.week, days), *completed_by_week(index)}, periods.today()
    return sorted(week for week in weeks if week.end < today)


def _plan(
    draft: Draft,
    index: Index,
    prose: dict[Week, Written | None],
    waiting: Collection[Week],
    progress: Progress,
) -> str:
    """Draft a rotation. A summary that is `waiting` for its summarizer stays as it is."""
    unread = [one.problem or "" for one in index.files("daily") if one.state == "unreadable"]
    done, changed, remarks = set(), [], unread.copy()
    tidied = _tidy(draft, index) if index.vault.settings.git_commit else 0
    for week in progress(_finished_weeks(index), "Summarising weeks"):
        try:
            if week not in waiting or not index.file(weekly_path(index, week)):
                if path := write_summary(draft, index, week, prose.get(week)):
                    changed += [week.label] * (draft.texts[path].before != draft.texts[path].after)
                done.add(week)
        except (ConflictError, RefusedError, UnreadableError) as error:
            draft.drop_if_bare(weekly_path(index, week))
            remarks.append(f"{week.label} was skipped. {error}")
    # Regions are updated before the moves, or every archived day would be indexed again.
    update_index(draft, index)
    update_lists(draft, index)
    this_week = weekly_path(index, index.vault.periods.week(index.vault.periods.today()))
    for path in (*index.notes_with_doubtful_regions(), this_week):
        update_note(draft, index, path)
    draft.has_current_regions = True
    archived = _archive(draft, index, done, remarks)

    lines = list(_report(len(unread), changed, archived, tidied))
    lines = lines or ["Updated the generated lists." if draft.changes else "Nothing to do."]
    if len(remarks) > _MAX_REMARKS:
        remarks[_MAX_REMARKS:] = [f"And {len(remarks) - _MAX_REMARKS:,} more."]
    return "\n".join([*lines, *remarks])


def _tidy(draft: Draft, index: Index) -> int:
    """Draft the removal of what git's merges have doubled, and count the notes."""
    for path, role in sorted(index.roles().items()):
        if is_appended(role, path):
            with suppress(LibrarianError):  # replies are right either way
                draft.edit(path, without_leftovers)
    return len(draft.changes)


def _archive(draft: Draft, index: Index, summarized: set[Week], remarks: list[str]) -> list[str]:
    """Draft the moves of old, summarised days, and return those days."""
    vault, periods = draft.vault, draft.vault.periods
    if not vault.settings.archive_after_days:
        return []
    cutoff = periods.today() - timedelta(vault.settings.archive_after_days)
    sources: dict[str, str] = {}  # by target, so that two days never claim one place
    days = {}
    for file in index.files_dated("conflict", "", str(cutoff - timedelta(1))):
        remarks.append(f"{file.path} stays. It is a conflict copy, which `review` can merge.")
    for file in index.files_dated("daily", "", str(cutoff - timedelta(1))):
        if file.state != "visible" or is_within(file.path, (periods.archive_folder,)):
            continue
        day = days[file.path] = date.fromisoformat(file.day or "")
        try:
            if periods.week(day) in summarized:
                check_place(vault, file.path)
                sources.setdefault(draft.vacant(periods.archive_path(file.path, day)), file.path)
        except LibrarianError as error:
            remarks.append(f"{file.path} stays. {error}")
    if not (moves := {source: target for target, source in sources.items()}):
        return []
    if vault.settings.links_by_path and _has_hidden_notes(index):
        remarks.append(
            "Old days stay where they are. Obsidian is set to link by path, and links to them in "
            "private notes, which are never read, would break. Move them in Obsidian instead."
        )
        return []
    with previewing(index, draft):  # so that the new summaries' links are kept too
        free = movable(index, moves)
        remarks += [
            f"{path} stays: moving it would break a link." for path in moves if path not in free
        ]
        for source, target in free.items():
            draft.move(source, target)
        Relinking(index, free).apply(draft)
    return sorted(str(days[path]) for path in free)


def _has_hidden_notes(index: Index) -> bool:
    return any(is_note(path) and not index.names.is_shown(path) for path in index.vault.walk())


def _report(unread: int, weeks: list[str], days: list[str], tidied: int) -> Iterator[str]:
    if unread:
        yield f"Incomplete: {plural(unread, 'day')} {_INCOMPLETE}."
    if weeks:
        yield f"Summarised {plural(len(weeks), 'week')}: {_span(weeks)}."
    if days:
        yield f"Archived {plural(len(days), 'day')}: {_span(days)}."
    if tidied:
        yield f"Tidied {plural(tidied, 'note')} after a merge."


def _span(names: list[str]) -> str:
    return ", ".join(names) if len(names) <= 3 else f"{names[0]} to {names[-1]}"
