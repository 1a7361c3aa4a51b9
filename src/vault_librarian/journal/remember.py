"""Adds an entry to today's note."""

import os
import re
from collections.abc import Callable
from functools import partial

from ..errors import InputError
from ..index.store import Index
from ..markdown.edits import add_entry
from ..markdown.entries import read_entries
from ..markdown.items import as_item
from ..markdown.kinds import HEADINGS, Kind, headline
from ..markdown.note import BLOCK_ID, BULLET, Note
from ..markdown.text import normalise
from ..vault.draft import Draft
from .days import todays_note
from .decisions import block_id_of, mark_superseded, new_block_id, standing
from .generated import keep_current, link_to
from .naming import pick
from .projects import Project
from .summaries import refresh_summary_of

MAX_ENTRY = 20_000

_TYPED_BULLET = re.compile(r"\A[-*+][ \t]+(?:\[ \][ \t]+)?|\A\[ \][ \t]+")
_HANDOFF_LINE = re.compile(rf"(?im)^(?!{BULLET} )(?=[*_]*(?:done|next|decided)\b[*_]*:)")
_BOOKKEEPING = re.compile(r"\A- \d\d:\d\d(?= )|\A-|\n +- Supersedes \[\[.*|\\")


def remember(
    draft: Draft,
    index: Callable[[], Index],
    text: str,
    kind: Kind,
    project: Project | None,
    why: str | None,
    supersedes: str | None,
) -> str:
    """`index` is opened only if it is needed, which for most entries it is not."""
    if supersedes and kind not in ("note", "decision"):
        raise InputError("Only a decision can supersede another. Use kind=decision.")
    kind = "decision" if supersedes else kind
    text = _TYPED_BULLET.sub("", normalise(text).strip())
    if not text or len(text) + len(why or "") > MAX_ENTRY:
        raise InputError(f"An entry needs 1 to {MAX_ENTRY:,} characters. For more, use write_note.")
    periods = draft.vault.periods
    if kind == "handoff":
        first, newline, rest = text.partition("\n")
        text = f"{periods.now():%H:%M} {first}{newline}{_HANDOFF_LINE.sub('- ', rest)}"
    suffix = [project.tag] if project and project.tag not in text.lower().split() else []
    children = [f"Why: {why.strip()}"] if why and why.strip() else []
    item = partial(as_item, text, box="[ ]" if kind == "task" else "")

    path = periods.day_path(periods.today())
    if not os.path.lexists(draft.vault.root / path):
        path = todays_note(draft, index())
    place = f"{path}, under {HEADINGS[kind]}, for {project.name if project else 'all projects'}"
    twin = _standing_twin(
        draft.read(path) or "", item(suffix=" ".join(suffix), children=children), kind
    )
    if twin is not None and (not supersedes or "- Supersedes [[" in twin):
        return f"That already stands in {place}."

    old = None
    if supersedes:
        others = [one for one in standing(index()) if one.text != twin]
        near = [one for one in others if not project or project.key in one.projects.split()]
        has_match = any(supersedes.lower() in one.text.lower() for one in near)
        old = pick(near if has_match else others, supersedes, "standing decision")
        block_id = new_block_id(f"{draft.read(path)}{text}")
        forward = link_to(index(), path, str(periods.today()), f"#^{block_id}")
        draft.edit(old.path, partial(mark_superseded, decision=old, link=forward))
        children.append(
            f"Supersedes {link_to(index(), old.path, old.date, f'#^{block_id_of(old)}')}"
        )
        if not project and old.projects:  # the new decision holds where the old one did
            suffix = [f"#project/{key}" for key in old.projects.split()]
            place = place.replace("for all projects", f"for {old.projects}")
        suffix.append(f"^{block_id}")
    entry = item(suffix=" ".join(suffix), children=children)
    draft.edit(path, lambda saved: add_entry(saved, kind, entry))

    if old:
        refresh_summary_of(draft, index(), old.path)
    if ("#project/" in entry and (kind == "decision" or "decided" in text.lower())) or old:
        keep_current(draft, index())
    return f"Remembered in {place}." + (f"\nSuperseded: {headline(old.text)}" if old else "")


def _standing_twin(saved: str, entry: str, kind: Kind) -> str | None:
    """The entry as today's note has it already, as it will if a call is retried."""
    if " ".join(_words(entry.partition("\n")[0])) not in " ".join(saved.replace("\\", "").split()):
        return None
    for old in read_entries(Note(saved)):
        is_same_kind = old.kind == kind or old.place.kind == kind
        if is_same_kind and old.status in ("", "open") and _words(old.text) == _words(entry):
            return old.text
    return None


def _words(entry: str) -> list[str]:
    return _BOOKKEEPING.sub("", BLOCK_ID.sub("", entry)).split()
