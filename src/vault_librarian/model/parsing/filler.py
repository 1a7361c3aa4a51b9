"""Tells the blocks that say nothing themselves: empty frames, and what a plugin fills in."""

import re

from ...markdown.links import LINK, target_of
from ...markdown.note import BLOCK_ID, TAG
from ...patterns import regex

# The languages of the code blocks that Obsidian or a plugin replaces with a view or a control.
_VIEWS = (
    r"dataview(?:js)?|datacore\w*|tasks(?:-\w+)?|query|base|button|meta-bind[\w-]*|js-engine"
    r"|todoist|tracker|habit-?tracker|habitt|heatmap[\w-]*|contributionGraph|activityHistory"
    r"|journals?-[\w-]+|calendar-(?:nav|timeline)|(?:dynamic-)?toc|table-of-contents|gEvent"
    r"|jira-(?:search|count)|folder-overview|ccard|toggl|weather[\w-]*|dailynav|daily-note-nav"
)
_LIVE = regex(
    rf"""(?P<fence>```++|~~~++)[ ]*+(?i:{_VIEWS})(?![\w-]).*?(?:(?P=fence)|\Z)
      | `\$?=[ ][^`]*+`                             # Dataview within a line
      | `(?:BUTTON|INPUT|VIEW)\[[^`]*+`             # Meta Bind
      | !\[\[[^\[\]\n.]*+\.base\b[^\[\]\n]*+\]\]
      | \{{\{{(?:query|renderer)[ ][^{{}}]*+\}}\}}  # Logseq
      | \#\+BEGIN_QUERY.*?(?:\#\+END_QUERY|\Z)
    """,
    re.VERBOSE | re.DOTALL,
)
_CALLOUT_TITLE = regex(r"(?m)^[> ]*+\[![\w|-]++\].*")
_TABLE_HEAD = regex(r"\A.*\|.*+\n[-:| \t]++(?=\n|\Z)")
_LABEL = regex(r"[^\n:：]{1,40}[:：][*_: ]*")
_PERIOD_LINK = regex(r"\d{4}-?(?:\d\d|W\d|Q\d)")
_NAVIGATION_WORDS = regex(
    r"\b(?:yesterday|tomorrow|today|prev(?:ious)?|next|last|this|day|week|month|year)\b|[昨明今]天",
    re.IGNORECASE,
)
_MARK_OR_WORD = regex(rf"(?P<mark>{TAG.pattern}|{BLOCK_ID.pattern})|[^\W_]|[\U0001f300-\U0001faff]")


def is_filler(text: str, words: str) -> bool:
    """Whether a block says nothing: an empty bullet or table, a live view, links to other days."""
    if words[:1].isalnum() and not any(sign in words for sign in ("[[", ".md)", "|", "`")):
        return False
    if words.startswith("<%") and words.endswith("%>"):
        return True
    if (rest := _LIVE.sub("", words)) != words:  # with the callout or label that it stands in
        rest = _CALLOUT_TITLE.sub("", rest).strip()
        is_task = "[" in text.removesuffix(words)
        words = "" if _LABEL.fullmatch(rest) and not is_task else rest
    elif words == text and (head := _TABLE_HEAD.match(text)):
        words = text[head.end() :]
    elif words == text and (links := [link[0] for link in LINK.finditer(words)]):
        inner = [link for link in links if link.startswith("[[") or target_of(link)]
        if not all(map(_PERIOD_LINK.search, inner)):
            return False
        if inner == links:
            words = _NAVIGATION_WORDS.sub("", LINK.sub("", words))
    return all(found["mark"] for found in _MARK_OR_WORD.finditer(words))
