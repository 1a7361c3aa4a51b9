"""Turns someone's words into a copy: a line that links to its source, and to nothing else."""

import re
from functools import lru_cache

from ..index.queries import Index
from ..markdown.escaping import as_text
from ..markdown.links import unlink
from ..markdown.note import BULLET
from ..markdown.text import shorten
from ..memory.boilerplate import telling_intro
from ..model.entry import Entry
from ..model.kinds import PROJECT_TAG
from ..model.marks import statement
from ..model.regions import SOURCE
from ..patterns import regex
from ..periods.dates import without_date

_CODE = regex(r"(`[^`\n]+`)")
_CHILD = regex(rf"\n[ \t]*{BULLET}[ \t]+")
_MARKUP = regex(r"\[.\](?:\s|$)|```|~~~")
_REASON = regex(rf"(?im)^[ \t]+{BULLET} +[*_]*(?:why|because|reason|rationale)[*_]*:[*_]* *(.*)")


def unlinked(text: str) -> str:
    """The text with each link as its label. What only looks like a link, in code, stays."""
    parts = _CODE.split(text)
    parts[::2] = [unlink(part.replace("![", "[")) for part in parts[::2]]
    return "".join(parts)


@lru_cache(maxsize=4096)
def quoted(text: str, length: int = 300) -> str:
    """The text on one line, with no link, secret or markup that could escape the line."""
    words = shorten(unlinked(text), length)
    if words.count("`") % 2:
        words += "`"
    words = as_text(re.sub(r"\[(?=\[)", "[ ", words)).partition("\n")[0]
    return "\\" + words if _MARKUP.match(words) else words


def introduced(index: Index, entry: Entry, words: str) -> str:
    """Some of an entry's words, after its intro if that says anything."""
    return as_opening(telling_intro(index, entry)) + words


def as_opening(intro: str) -> str:
    """An intro as a copy starts with it. Its colon tells where the entry's own words begin."""
    words = " ".join(unlinked(PROJECT_TAG.sub("", intro)).replace("**", "").split())
    return words and f"{words.rstrip(':：*_')}: "


def decision_copy(index: Index, decision: Entry, source: str) -> str:
    """A decision and its reason as a list item that ends with the link `source`."""
    words = SOURCE.sub("", statement(decision.text)).removeprefix("Superseded: ")
    words = introduced(index, decision, without_date(words) or words)
    if decision.status == "superseded":
        return f"- Superseded: ~~{quoted(words.replace('~~', ''))}~~ ({source})"
    lines = [f"- {quoted(words)} ({source})"]
    if reason := _REASON.search(decision.text):
        lines.append(f"  - Why: {quoted(reason[1])}")
    else:  # people give their reasons without saying so
        children = filter(None, map(statement, _CHILD.split(decision.text)[1:3]))
        lines += [f"  - {quoted(one)} ({source})" for one in children if one[:10] != "Supersedes"]
    return "\n".join(lines)
