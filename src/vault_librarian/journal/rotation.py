"""Rotation: summarise finished weeks, then move old days to the archive. Nothing is deleted."""

from collections.abc import Mapping
from datetime import date, timedelta
from functools import partial

from ..errors import ConflictError, LibrarianError, RefusedError, UnreadableError
from ..index.refresh import Progress, previewing
from ..index.store import Index
from ..markdown.regions import purge
from ..markdown.text import plural
from ..vault.draft import Draft
from ..vault.periods import Week
from ..vault.places import check_place
from ..vault.visibility import is_within
from .generated import keep_current
from .relinking import Relinking, movable
from .summaries import completed_by_week, material_of, summarize


def weeks_to_summarize(index: Index) -> list[Week]:
    """Finished weeks with something in them or a summary already, oldest first."""
    periods = index.vault.periods
    days = index.column("SELECT DISTINCT day FROM files WHERE role IN ('daily', 'weekly')")
    weeks = {periods.week(date.fromisoformat(day)) for day in days}
    today = periods.today()
    return sorted(
        week for week in weeks | index.cached(completed_by_week).keys() if week.end < today
    )


def rotate(draft: Draft, index: Index, prose: Mapping[Week, str | None], progress: Progress) -> str:
    """A week whose `prose` is None lost its summarizer, and is left as it stands."""
    purged = purge_private(draft, index)
    done, changed, remarks = set(), [], []
    for week in progress(weeks_to_summarize(index), "Summarising weeks"):
        if week in prose and prose[week] is None:
            continue
        try:
            path = summarize(draft, index, material_of(index, week), prose.get(week))
        except (ConflictError, RefusedError, UnreadableError) as error:
            remarks.append(f"{week.label} was skipped. {error}")
            continue
        done.add(week)
        if path and draft.texts[path].before != draft.texts[path].after:
            changed.append(week.label)
    archived = _archive(draft, index, done, remarks)
    keep_current(draft, index)

    lines = [f"Summarised {plural(len(changed), 'week')}: {_span(changed)}."] if changed else []
    lines += [f"Archived {plural(len(archived), 'day')}: {_span(archived)}."] if archived else []
    lines += (
        [f"Removed lines that are now private from {plural(purged, 'note')}."] if purged else []
    )
    if not lines:
        lines = ["Updated the generated lists." if draft.outcome()[0] else "Nothing to do."]
    return "\n".join([*lines, *remarks[:10]])


def purge_private(draft: Draft, index: Index) -> int:
    """Remove generated lines whose source has turned private, and count the notes changed."""
    count = 0
    where = "id IN (SELECT file FROM depends JOIN files USING (name) WHERE state = 'private')"
    for file in index.files(where):
        is_private = partial(index.may_be_private, source=file.path)
        try:
            before = draft.read(file.path)
            draft.edit(file.path, partial(purge, is_private=is_private))
            count += draft.read(file.path) != before
        except LibrarianError:  # it cannot be changed, but replies still withhold those lines
            continue
    return count


def _archive(draft: Draft, index: Index, summarized: set[Week], remarks: list[str]) -> list[str]:
    vault, periods = draft.vault, draft.vault.periods
    if not vault.settings.archive_after_days:
        return []
    cutoff = periods.today() - timedelta(vault.settings.archive_after_days)
    moves: dict[str, str] = {}
    days = {}
    for file in index.files("role = 'daily' AND state = 'visible' AND day < ?", str(cutoff)):
        day = days[file.path] = date.fromisoformat(file.day or "")
        if not is_within(file.path, (periods.archive_folder,)) and periods.week(day) in summarized:
            try:
                check_place(vault, file.path)
                moves[file.path] = draft.vacant(periods.archive_path(file.path, day))
            except LibrarianError as error:
                remarks.append(f"{file.path} stays. {error}")
    if not moves:
        return []
    moves = {source: target for target, source in {t: s for s, t in moves.items()}.items()}
    with previewing(index, draft):  # so that the new summaries' links are kept too
        free = movable(index, moves)
        remarks += [
            f"{path} stays: moving it would break a link." for path in moves if path not in free
        ]
        for source, target in free.items():
            draft.move(source, target)
        Relinking(index, free).apply(draft)
    return sorted(str(days[path]) for path in free)


def _span(names: list[str]) -> str:
    return ", ".join(names) if len(names) <= 3 else f"{names[0]} to {names[-1]}"
