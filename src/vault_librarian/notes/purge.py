"""Wipes what was forgotten from the history and the caches, so that no file of ours has it."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from .. import user
from ..errors import LibrarianError, NotFoundError
from ..index.queries import Index
from ..index.scrubbing import scrub
from ..markdown.resolver import name_of
from ..markdown.text import abridged, normalise, plural
from ..model.regions import find_regions, without_copies
from ..session import Session
from ..vault import git, history
from ..vault.draft import Draft
from ..vault.files import MAX_NOTE_BYTES, Vault, has_text
from ..vault.history import Change, Edit
from ..vault.places import TRASH
from ..vault.writer import Receipt, locked
from .forget import Forgotten, drop_leftovers
from .traces import bare, holds_any, openings


def purged(session: Session, what: str, gone: Forgotten, forget: Callable[[], Receipt]) -> Receipt:
    """Run `forget`, which fills `gone`, and wipe that. It may have left the notes earlier."""
    from ..search.embedding import drop_unused_vectors

    vault, asked = session.vault(), {bare(what)} - {""}
    miss = None
    try:
        receipt = forget()
    except NotFoundError as error:
        receipt, miss = Receipt("It has left the notes already."), error
        gone = _as_once_written(vault, what)
    swept = session.write("forget", lambda draft, index: _sweep(draft, index(), what, gone, miss))
    clues = openings("\n".join(gone.texts).split("\n")) | (set() if gone.note else asked)
    with locked(vault):
        count = _wipe_history(vault, gone, clues, swept.id)
    for file in user.turn_queue(vault.root).glob("*.json"):
        if holds_any(user.Store(file).read().get("turn", {}).get("text", ""), clues):
            file.unlink(missing_ok=True)
    if not session.read(scrub):
        session.rebuild()
    user.Store(user.folder("cache") / "hook.json").delete()
    with user.Store.of_vault(vault.root, "readings").editing() as readings:
        for *_, (sources, *_) in readings.values():  # a conversation's name has words of its own
            for path in [one for one in sources if not (vault.root / one).exists()]:
                sources["(gone).md"] = sources.pop(path)
    session.read(drop_unused_vectors)
    lines = [
        receipt.message,
        *filter(None, [swept.message]),
        f"Wiped it from the caches, and {plural(count, 'write')} from the history, for good.",
        *session.read(lambda index: list(_what_remains(index, gone, clues))),
    ]
    return Receipt("\n".join(lines), None, tuple(dict.fromkeys(receipt.paths + swept.paths)))


def _sweep(
    draft: Draft, index: Index, what: str, gone: Forgotten, miss: NotFoundError | None
) -> str:
    """Draft the removal of stale and held-back copies. A `miss` stands if that is not all."""
    asked = {bare(what)} - {""}
    paths = _notes_holding(index, asked) if miss else []
    with_regions = [file.path for file in index.files_with_regions()]
    quoting = sorted({*_notes_holding(index, asked, with_regions), *index.notes_with_prose()})
    message = drop_leftovers(draft, index, quoting, what, gone)
    if miss and not gone.note:
        texts = {path: normalise(draft.read(path) or "") for path in paths}
        left = [path for path in paths if holds_any(texts[path], asked)]
        typed = (
            x for x in left if holds_any(without_copies(texts[x], find_regions(texts[x])), asked)
        )
        if left:
            raise NotFoundError(
                f"{miss}\nIt is in {next(typed, left[0])}, but no entry. Edit it out."
            )
        if not (message or gone.paths):
            raise miss
    return message


def _as_once_written(vault: Vault, what: str) -> Forgotten:
    """What some words name in the history: a note that is gone, or lines."""
    gone = Forgotten(is_from_history=True)
    for change in history.changes(vault.root):
        for edit in change.edits:
            removed = ["\n".join(hunk.old) for hunk in edit.typed_hunks]
            if name_of(edit.path) == name_of(what) and not (vault.root / edit.path).exists():
                return Forgotten(removed, note=edit.path, is_from_history=True)
            if bare(what) and holds_any("\n".join(_lines(edit)), {bare(what)}):
                gone.paths.add(edit.path)
                gone.texts += removed if change.action == "forget" else []
    return replace(gone, texts=[what, *gone.texts])


def _wipe_history(vault: Vault, gone: Forgotten, clues: set[str], sweep: str | None) -> int:
    """Drop the edits of each write that holds the text, or an earlier wording of it."""
    notes, paths = {gone.note} - {None}, set(gone.paths)
    lines = set(map(bare, "\n".join(gone.texts).split("\n"))) - {""}
    doomed = {sweep}
    for change in history.changes(vault.root):  # newest first, so this follows each change back
        for names in (notes, paths):
            names.update(source for source, target in change.moves if target in names)
        for edit in change.edits:
            for hunk in edit.typed_hunks if edit.path in paths else ():
                if not lines.isdisjoint(map(bare, hunk.old + hunk.new)):
                    doomed.add(change.id)
                if len(hunk.new) == 1 and bare(hunk.new[0]) in lines:
                    lines |= set(map(bare, hunk.old)) - {""}
        is_quoted = any(holds_any("\n".join(_lines(edit)), clues) for edit in change.edits)
        if is_quoted or not notes.isdisjoint(change.paths):
            doomed.add(change.id)

    def revised(change: Change) -> Change | None:
        if change.id not in doomed:
            return change
        moves = [move for move in change.moves if notes.isdisjoint(move)]  # older writes need them
        moves = [] if change.action == "forget" else moves  # which renames only to lose a title
        return replace(change, edits=[], moves=moves) if moves else None

    return history.rewrite(vault.root, revised)


def _what_remains(index: Index, gone: Forgotten, clues: set[str]) -> Iterator[str]:
    root = index.vault.root
    if paths := _notes_holding(index, clues):
        yield f"Some of its words still stand in {abridged(paths, 10)}, and so in the index."
    trash = (path for path in (root / TRASH).rglob("*.md") if path.is_file())
    if any(holds_any(path.read_text("utf-8", "replace"), clues) for path in trash):
        yield f"A deleted note in {TRASH}/ still has some of it."
    if commits := git.commits_holding(root, "".join(gone.texts[:1]), gone.note):
        yield (
            f"Git still has it, in {plural(commits, 'commit')}, as does every clone. Only "
            "rewriting that history removes it, for example with `git filter-repo`."
        )
    yield "Other machines and backups keep their own copies."


def _notes_holding(index: Index, clues: set[str], among: list[str] | None = None) -> list[str]:
    """The visible notes that have a clue anywhere, in their headings and properties too."""
    phrases, paths = [sorted(clue.split(), key=len, reverse=True) for clue in clues], []
    for path in filter(has_text, index.roles() if among is None else among):
        with suppress(OSError, LibrarianError):
            # The bare file first, since few notes are worth the checks of `Vault.read`.
            with open(f"{index.vault.root}/{path}", "rb", buffering=0) as file:
                text = file.read(min(os.fstat(file.fileno()).st_size, MAX_NOTE_BYTES))
            folded = text.decode(errors="ignore").casefold()
            if any(all(word in folded for word in words) for words in phrases):
                paths += [path] if holds_any(index.vault.read(path), clues) else []
    return sorted(paths)


def _lines(edit: Edit) -> Iterator[str]:
    return (line for hunk in edit.hunks for line in (*hunk.old, *hunk.new))
