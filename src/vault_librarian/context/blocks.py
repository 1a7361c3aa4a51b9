"""How the excerpts of one entry read in a reply."""

import re
from collections.abc import Sequence
from functools import lru_cache

from ..markdown.escaping import as_blockquote, set_apart
from ..model.entry import OMITTED, Entry, Excerpt, project_key
from ..patterns import regex

GAP = "[…]"

_FENCE = regex(r"(?m)^(```+|~~~+)(?!.*`)")
_OUR_MARKS = regex(r"(?m) \^d-\w{6}$|\n[ \t]*[-*+] Supersedes \[(?:\[[^\]]*\]\]|[^\]]*\]\(\S+\))$")
_PROJECT_TAG = regex(r"(?i)(?:^| )#project/[\w-]+(?![^\s])")


def without_bookkeeping(entry: Entry, project: str | None) -> Entry:
    """The entry less our block ids and links, and the tag of the project that is in scope."""
    text, heading = entry.text, entry.heading
    if project and entry.projects == project_key(project):
        text, heading = _PROJECT_TAG.sub(_omitted, text), _PROJECT_TAG.sub("", heading)
    if "^d-" in text:
        text = _OUR_MARKS.sub(_omitted, text)
    is_same = text == entry.text and heading == entry.heading
    return entry if is_same else entry._replace(text=text, heading=heading.strip(" ›"))


def with_gaps(excerpts: Sequence[Excerpt]) -> str:
    """Some excerpts of one entry, below the lines that they need, with a mark at each gap."""
    entry, text = excerpts[-1].entry, ""
    at = said.start if (said := entry.said) else 0
    for excerpt in excerpts:
        for part in [*(one for one in excerpt.above() if one.start >= at), excerpt]:
            if part.start > at:
                text += f" {GAP} " if text[-1:].strip() else f"{GAP} "
            text, at = text + part.words, max(at, part.end)
    return text.rstrip() + (f" {GAP}" if at < len(entry.text) else "")


def speaker_line(entry: Entry) -> str:
    """The line that says whose words follow, if they are from a turn."""
    return f"{said.name}, {said.time}:\n" if (said := entry.said) else ""


@lru_cache(maxsize=2048)
def block_of(*excerpts: Excerpt) -> str:
    """The excerpts of one entry as a block of the reply, with no code left open."""
    entry, text = excerpts[0].entry, with_gaps(excerpts)
    fences = _FENCE.findall(text) if "```" in text or "~~~" in text else []
    is_open = fences and sum(fence.startswith(fences[0]) for fence in fences) % 2
    return speaker_line(entry) + kept_apart(entry, f"{text}\n{fences[0]}" if is_open else text)


def kept_apart(entry: Entry, words: str) -> str:
    """Words that cannot pass for the reply's own. Those of a turn are always quoted."""
    return as_blockquote("\n".join(words.splitlines())) if entry.said else set_apart(words)


def _omitted(found: re.Match[str]) -> str:
    return OMITTED * len(found[0])
