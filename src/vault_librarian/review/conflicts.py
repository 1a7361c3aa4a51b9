"""A sync tool's conflict copies: which note each is of, and the edit that merges it."""

from ..generated.views import read_note
from ..index.queries import File
from ..markdown.text import Splice, abridged, normalise, plural, shared_ends
from ..model.calls import Call, call
from ..model.regions import PROSE, WITHHELD, find_regions
from ..model.secrets import without_secrets
from .findings import Advice, edit, quote, trash
from .survey import Survey
from .union import merge

_QUOTED_LINES = 10


def original_of(survey: Survey, copy: File) -> str | None:
    """The note that a conflict copy is of: the one whose name it adds to, or else its day's."""
    index = survey.index
    same_day = index.files_dated("daily", copy.day, copy.day) if copy.day else []
    found = filter(None, [index.file(copy.original or ""), *same_day])
    return next((x.path for x in found if x.state == "visible" and x.role != "conflict"), None)


def merge_of(survey: Survey, copy: str, original: str) -> Advice:
    """What only a conflict copy says, and the calls that merge it. None deletes what is left."""
    index = survey.index
    saved, other = (normalise(index.vault.read(path)) for path in (original, copy))
    text = normalise(read_note(index, original))
    merged, added, left = merge(text, without_secrets(other))
    unmerged = [_quoted(left)] if left else []
    if count := len(_unshown(other) - set(saved.split("\n"))):
        unmerged.append(f"{plural(count, 'line')} with a secret, or kept in a generated region")
    if not (added or unmerged):
        return f"{original} has all that it says.", [trash(copy)]
    lacks = f"It has {plural(len(added), 'line')} that {original} lacks: {_quoted(added)}."
    edits = [_edit(original, text, merged)] if added else []
    if not unmerged:
        return f"{lacks} Merge, then delete.", [*edits, trash(copy)]
    opening = f"{lacks} The merge leaves out" if added else f"No merge can bring into {original}"
    advice = f"Carry over by hand what should stay, and only then delete: {trash(copy)}"
    return f"{opening} {'; and '.join(unmerged)}. {advice}", [*edits, call("read_note", note=copy)]


def _quoted(lines: list[str]) -> str:
    return abridged([quote(line) for line in lines], _QUOTED_LINES)


def _edit(path: str, text: str, merged: str) -> Call:
    if not text:
        return call("write_note", note=path, text=merged)
    head, tail = shared_ends(text, merged)
    start = max(text.rfind("\n", 0, max(head - 1, 0)), 0)  # so that there is something to find
    return edit(path, text, Splice(start, len(text) - tail, merged[start : len(merged) - tail]))


def _unshown(text: str) -> set[str]:
    """The lines that no reply may quote, and that no rule could write again."""
    kept = {
        one
        for region in find_regions(text)
        for line in region.lines
        if line.role == "mark"
        or (line.role == "copy" and (region.name in (PROSE, WITHHELD) or not line.is_unedited))
        for one in line.text.split("\n")
    }
    return kept | set(text.split("\n")) - set(without_secrets(text).split("\n"))
