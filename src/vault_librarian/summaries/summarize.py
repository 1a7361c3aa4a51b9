"""Writes one week's summary and its prose. The summarizer runs while no lock is held."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from .. import user
from ..context.weekly import whole_week
from ..errors import ConflictError, InputError, NotFoundError, RefusedError
from ..generated import prose
from ..generated.prose import Basis
from ..generated.summary import week_values
from ..generated.update import held_regions, updated, with_held_text_kept, with_prose
from ..generated.week import notes_of, weekly_path
from ..index.queries import Index
from ..markdown.text import normalise
from ..model.calls import tool
from ..model.caps import Cap
from ..model.regions import FOOTER, PROSE, SUMMARY, find_region
from ..model.secrets import without_secrets
from ..model.words import keywords_of
from ..session import Session
from ..vault.draft import Draft
from ..vault.periods import Week
from ..vault.places import protection
from ..vault.writer import Receipt
from .summarizer import REQUEST, Summarizer

_WRITING_SECONDS = 86_400  # how long after reading a week its prose may still be from that reading

Written = tuple[str, Basis]
"""The words of some prose, and what they were written from."""


def summarize_week(
    session: Session, name: str, words: str | None, cap: Cap | None, unattended: bool, keep: bool
) -> Receipt:
    """Write a week's summary. Without `words` of prose, an assistant gets the week to read."""
    week = session.vault().periods.parse_week(name)
    dates = f"{week.label} ({week.start} to {week.end})"
    is_unsure = name.strip().lower() == "last" and words is None and not unattended
    hint = ' That is last week. For the one under way, pass week="this".' * is_unsure
    summarizer = Summarizer.configured() if words is None and unattended and not keep else None
    written = ask(session, summarizer, week) if summarizer else None

    def plan(draft: Draft, fresh: Callable[[], Index]) -> str:
        index = fresh()
        path = write_summary(draft, index, week, written)
        days = index.files_dated("daily", str(week.start), str(week.end))
        problems = "".join(f" Left out: {one.problem}" for one in days if one in index.unloaded())
        if path is None:
            message = f"{dates} has no notes to summarise.{hint}{problems}"
            if words is not None:
                raise InputError(f"{message} Nothing was written. Name another week.")
            return message
        if keep:
            draft.edit(path, partial(with_held_text_kept, index, path))
        if words is not None:
            _refuse_resent(index, path, week, draft.read(path) or "", words)
            text = prose.with_footer(index, path, words, _basis_as_read(index, week))
            draft.edit(path, partial(with_prose, index, path, text=text))
        is_changed = path in draft.changes
        message = f"Summarised {week.label} in {path}." if is_changed else f"{path} is up to date."
        message += problems
        if any(held_regions(index, path, draft.read(path) or "")):
            message += " Some of it is held back, since words that it came from are gone."
        if words is not None or keep:
            return message
        _note_reading(index, week, is_whole=not unattended)
        if unattended:
            return message
        message += f'{hint} To add prose, call summarize_week(week="{week.label}", summary=...).'
        room = cap and Cap(cap.limit - 300, cap.unit)
        return whole_week(notes_of(index, week), message, index.vault.settings.budget, room)

    receipt = session.write("summarize", plan)
    if words is not None:
        with _readings(session.vault().root).editing() as readings:
            readings.pop(week.label, None)
    return receipt


def write_summary(draft: Draft, index: Index, week: Week, written: Written | None) -> str | None:
    """Draft a week's summary and return its path, or None if there is nothing to summarise."""
    path = weekly_path(index, week)
    try:
        is_new = draft.read(path) is None
    except NotFoundError:
        raise RefusedError("That week's note cannot be written: its place is private.") from None
    if is_new and notes_of(index, week).is_empty:
        return None
    if is_new:
        from ..rendering.templates import create_period

        path = create_period(draft, "weekly", path, week.start, week_values(week))
    draft.edit(path, partial(updated, index, path, add=SUMMARY))
    # A day can turn private while the summarizer writes. It will be asked again.
    text = prose.with_footer(index, path, *written) if written else ""
    if text and prose.is_backed(index, path, week, text):
        draft.edit(path, partial(with_prose, index, path, text=text))
    return path


def ask(session: Session, summarizer: Summarizer, week: Week) -> Written | None:
    """The summarizer's prose for a week, unless the week has no use for any."""

    def request(index: Index) -> Written | None:
        notes, path = notes_of(index, week), weekly_path(index, week)
        if not notes.entries or protection(index.vault, path) or index.names.is_private(path):
            return None
        old = find_region(normalise(index.vault.read(path)), PROSE) if index.file(path) else None
        is_current = old and prose.is_up_to_date(old.copies, notes)
        if old and is_current and prose.is_backed(index, path, week, old.copies):
            return None
        opening = f"{REQUEST}\n\nWeek {week.label}, {week.start} to {week.end}."
        return whole_week(notes, opening, summarizer.budget, None), Basis.of(index, notes)

    asked = session.read(request)
    return (summarizer.write(without_secrets(asked[0])), asked[1]) if asked else None


def _refuse_resent(index: Index, path: str, week: Week, saved: str, words: str) -> None:
    """Refuse a revision of prose whose day is hidden now, until the week has been read again."""
    old = find_region(normalise(saved), PROSE)
    if not old or week.label in _readings(index.vault.root).read():
        return
    before, now = keywords_of(FOOTER.sub("", old.copies)), keywords_of(words)
    is_alike = 3 * len(before & now) > 2 * len(before)
    if is_alike and None in prose.sources_of(index, path, old.copies):
        raise ConflictError(
            f"That prose was written from a day that is gone. Call {tool('summarize_week')} "
            "without a summary, and write it from what the week holds now."
        )


def _note_reading(index: Index, week: Week, is_whole: bool) -> None:
    """Record how a week stood when it was read, whole or as a summary, for prose that follows."""
    with _readings(index.vault.root).editing() as readings:
        readings[week.label] = time.time(), is_whole, Basis.of(index, notes_of(index, week))


def _basis_as_read(index: Index, week: Week) -> Basis:
    """What prose that arrives now was written from: a recent reading, or else the present notes."""
    read_at, is_whole, fields = _readings(index.vault.root).read().get(week.label, (0, False, None))
    if time.time() - read_at < _WRITING_SECONDS:
        basis = Basis(*fields)
        if is_whole or not all(map(index.file, basis.sources)):
            return basis
    return Basis.of(index, notes_of(index, week))


def _readings(root: Path) -> user.Store:
    return user.Store.of_vault(root, "readings", is_durable=False)
