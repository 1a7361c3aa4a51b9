"""Runs the weekly work: a summary, its prose, a rotation.

It stands above `journal` because a model reads the week within a budget, and the summarizer runs
while no lock is held.
"""

from collections.abc import Callable
from datetime import datetime, timedelta

from ..errors import InputError, LibrarianError, StorageError
from ..index.live import LiveIndex
from ..index.store import Index
from ..journal.rotation import purge_private, rotate, weeks_to_summarize
from ..journal.summaries import Material, material_of, summarize, summary_path
from ..journal.summarizer import MAX_PROSE, REQUEST, Summarizer
from ..vault.draft import Draft
from ..vault.periods import Week
from ..vault.runs import Run, record_run
from ..vault.writer import Receipt
from .caps import Cap
from .whole import whole_week

_WEEKS_OF_PROSE = 8  # so that a first run on years of notes does not call a model for each week


def summarize_week(
    live: LiveIndex, name: str, prose: str | None, cap: Cap | None, unattended: bool
) -> Receipt:
    """Without prose, an assistant gets the week's material to write it from."""
    vault = live.vault()
    week = vault.periods.parse_week(name)
    if prose is not None and not 0 < len(prose.strip()) <= MAX_PROSE:
        raise InputError(f"A summary needs 1 to {MAX_PROSE:,} characters. The old one stays.")
    if prose is None and unattended and (summarizer := Summarizer.configured()):
        prose = _prose(live, summarizer, week)

    def plan(draft: Draft, index: Callable[[], Index]) -> str:
        purge_private(draft, index())
        material = material_of(index(), week)
        path = summarize(draft, index(), material, prose)
        if path is None:
            return f"{week.label} ({week.start} to {week.end}) has no notes to summarise."
        is_same = draft.texts[path].before == draft.texts[path].after
        message = f"{path} is up to date." if is_same else f"Summarised {week.label} in {path}."
        if prose or unattended:
            return message
        message += f' To add prose, call summarize_week(week="{week.label}", summary=...).'
        room = cap and Cap(cap.limit - 300, cap.unit)
        return whole_week(material, message, vault.settings.budget, room)

    return live.write("summarize", plan)


def rotate_vault(live: LiveIndex, dry_run: bool) -> Receipt:
    if dry_run:
        message = live.read(lambda index: rotate(Draft(index.vault), index, {}, live.progress))
        return Receipt(f"Dry run: nothing was changed. A real run would report:\n{message}")
    started = datetime.now().astimezone().isoformat(timespec="seconds")
    try:
        receipt = _rotate(live)
    except Exception as error:
        record_run(live.root, Run(started, False, str(error)))
        raise
    record_run(live.root, Run(started, True, receipt.message))
    return receipt


def _rotate(live: LiveIndex) -> Receipt:
    prose: dict[Week, str | None] = {}
    failure = None
    if summarizer := Summarizer.configured():
        since = live.vault().periods.today() - timedelta(weeks=_WEEKS_OF_PROSE)
        for week in live.progress(
            [w for w in live.read(weeks_to_summarize) if w.end >= since], "Writing prose"
        ):
            try:
                if failure:
                    prose[week] = None
                elif text := _prose(live, summarizer, week):
                    prose[week] = text
            except LibrarianError as error:
                prose[week], failure = None, error

    receipt = live.write(
        "rotate", lambda draft, index: rotate(draft, index(), prose, live.progress)
    )
    live.read(lambda index: None)  # an unattended run can spare the time, and the next reader not
    if failure:
        raise StorageError(f"{failure} Its weeks were left as they were.\n{receipt}")
    return receipt


def _prose(live: LiveIndex, summarizer: Summarizer, week: Week) -> str | None:
    """New prose, unless the week is empty or its prose was written from the same words."""

    def wanted(index: Index) -> Material | None:
        material, path = material_of(index, week), summary_path(index, week)
        is_current = index.file(path) and material.mark in index.read(path)
        return material if material.entries and not is_current else None

    if material := live.read(wanted):
        opening = f"{REQUEST}\n\nWeek {week.label}, {week.start} to {week.end}."
        return summarizer.write(whole_week(material, opening, summarizer.budget, None))
    return None
