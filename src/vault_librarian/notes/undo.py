"""Takes back a past write, and keeps the edits made since."""

import os
from collections.abc import Collection, Iterator

from ..conversations.finding import unlog
from ..errors import ConflictError, NotFoundError
from ..index.queries import Index
from ..markdown.text import Splice, abridged, normalise, plural, shorten, splice
from ..memory.projects.project import FILES
from ..model.regions import find_regions
from ..model.secrets import without_secrets
from ..vault.draft import Draft
from ..vault.files import revision_of
from ..vault.history import RETENTION_DAYS, Change, Edit
from ..vault.patches import diff, revert_around_edits
from .history import is_shown, with_present_paths
from .relinking import Relinking
from .retagging import retag

_SHOWN_LINES = 20
_SHOWN_WIDTH = 200


def undo(draft: Draft, index: Index, id: str | None) -> str:
    """Draft the reverse of the write with an id, or else of the latest, and say what changes."""
    change, now, is_latest = _find(index, id)
    draft.undoes = change
    refusal = f"Cannot undo {change.id}"
    if not all(is_shown(index, now[source]) for source, _ in change.moves):
        raise ConflictError(f"{refusal}: a note that it moved is gone, or private.")
    changed = [edit for edit in change.edits if not _is_as_left(draft, index, edit, now[edit.path])]
    # A move's edits only followed it. Where a note has changed since, they follow it back.
    following = {now[edit.path] for edit in changed} if change.action == "move" else set()
    taken_back = {now[edit.path] for edit in change.edits} - following
    if not is_latest and change.action != "project save":  # later writes rely on a new project
        made = (edit.path for edit in change.edits if edit.before is None)
        taken_back -= {now[path] for path in made if _is_scaffold_of_project(draft, path)}
    lines: list[str] = []
    for edit in change.edits:
        if (path := now[edit.path]) in taken_back:
            before, after = _take_back(draft, index, edit, path, refusal)
            if not draft.vault.is_private(path, after):
                lines += _difference(before, after)

    def is_as_before(path: str) -> bool:
        """Whether a note's links are from before the move, and so mean what they did again."""
        is_older = os.path.getmtime(draft.vault.root / path) < change.written_at
        return path in taken_back or (is_older and path not in following)

    moved = (source for source, _ in change.moves if now[source] != source)
    moves = {now[source]: draft.move(now[source], source) for source in moved}
    Relinking(index, moves).apply(draft, keep=is_as_before)
    retag(draft, index, moves, keep=is_as_before)
    if not moves and not any(draft.outcome()):
        raise ConflictError(f"{refusal}: it changed nothing that can be taken back alone now.")
    if change.action == "import":
        unlog(draft.vault.root, change.id)
    # The latest write comes back byte for byte, its regions too.
    draft.has_current_regions = is_latest and not changed
    paths = [path for path in dict.fromkeys(now.values()) if is_shown(index, path)]
    place = f", in {abridged(paths)}" if paths else ""
    lines[:0] = (f"{source} -> {target}" for source, target in moves.items())
    shown = [f"    {shorten(line, _SHOWN_WIDTH)}" for line in lines[:_SHOWN_LINES]]
    if rest := len(lines) - len(shown):
        shown.append(f"    and {plural(rest, 'more line')}")
    return "\n".join([f"Undid {change.id} ({change.action} at {change.time[:16]}){place}.", *shown])


def latest_among(index: Index, ids: Collection[str]) -> str | None:
    """The id of the latest of these writes that still stands, and is no undo itself."""
    standing = (change for change, _, stands in _past(index) if stands and not change.undoes)
    return next((change.id for change in standing if change.id in ids), None)


def _difference(before: str, after: str) -> Iterator[str]:
    """The lines that go and come. Regions are left out, since their sources may be private now."""

    def own_text(saved: str) -> str:
        regions = find_regions(text := normalise(saved))
        return without_secrets(splice(text, (Splice(one.start, one.end, "") for one in regions)))

    for hunk in diff(own_text(before), own_text(after)):
        for sign, lines in (("-", hunk.old), ("+", hunk.new)):
            yield from (f"{sign} {line}" for line in lines if line.strip())


def _is_scaffold_of_project(draft: Draft, path: str) -> bool:
    return bool(draft.vault.project_of(path)) and os.path.basename(path) in FILES


def _is_as_left(draft: Draft, index: Index, edit: Edit, path: str) -> bool:
    if edit.after is None:
        return True
    return bool(index.file(path)) and revision_of(draft.read(path) or "") == edit.after


def _take_back(draft: Draft, index: Index, edit: Edit, path: str, refusal: str) -> tuple[str, str]:
    """Draft a note without an edit, and return its text before and after."""
    saved, text = "", None
    if edit.after is None:
        draft.restore(draft.vacant(path), text := edit.taken_back(""))
    elif index.file(path):
        saved = draft.read(path) or ""
        text = edit.taken_back(saved)
        if text is None:  # generated lines are made afresh, so only the rest has to come out
            text = revert_around_edits(saved, edit.typed_hunks)
        if text is None:
            raise ConflictError(
                f"{refusal}: the same lines of {path} have changed since. Edit it instead."
            )
        is_bare = edit.before is None and (revision_of(text) == edit.scaffold or not text.strip())
        draft.restore(path, None if is_bare else text)
    elif edit.typed_hunks:
        raise ConflictError(f"{refusal}: a note that it changed is gone, or private.")
    return saved, text or ""


def _past(index: Index) -> Iterator[tuple[Change, dict[str, str], bool]]:
    """Each change, newest first; its notes' paths now; and whether it stands."""
    undone: set[str | None] = set()
    for change, now in with_present_paths(index):
        yield change, now, (stands := change.id not in undone)
        if stands:
            undone.add(change.undoes)


def _find(index: Index, id: str | None) -> tuple[Change, dict[str, str], bool]:
    """The change with an id, or else the latest; its notes' paths now; and if it is the latest."""
    is_latest = True
    for change, now, stands in _past(index):
        if change.id == (id or "").strip() and not stands:
            raise ConflictError(f"{change.id} is undone already.")
        is_own = change.is_local and not change.undoes
        if change.id == (id or "").strip() or (not id and stands and is_own):
            return change, now, is_latest
        if stands:
            is_latest = is_latest and bool(change.undoes)
    raise NotFoundError(f"No such write is on record. History is kept for {RETENTION_DAYS} days.")
