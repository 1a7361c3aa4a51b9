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
_MARK = regex(f"{TAG.pattern}|{BLOCK_ID.pattern}")
_WORD = regex(r"[^\W_]|[\U0001f300-\U0001faff]")


def is_filler(text: str, words: str) -> bool:
    """Whether a block says nothing: an empty bullet or table, a live view, links to other days."""
    if words.startswith("<%") and words.endswith("%>"):
        return True
    if _may_be_live(words) and (rest := _LIVE.sub("", words)) != words:
        rest = _CALLOUT_TITLE.sub("", rest).strip()  # the callout or label that it stands in
        is_task = "[" in text.removesuffix(words)
        words = "" if _LABEL.fullmatch(rest) and not is_task else rest
    elif words == text and "|" in text and (head := _TABLE_HEAD.match(text)):
        words = text[head.end() :]
    elif words == text and ("[[" in text or "](" in text):
        for link in LINK.finditer(text):
            if _is_internal(link) and not _PERIOD_LINK.search(link[0]):
                return False
        if (rest := LINK.sub(lambda link: "" if _is_internal(link) else link[0], text)) != text:
            words = _NAVIGATION_WORDS.sub("", rest)
    return not words[:1].isalnum() and not _has_words(words)


def _may_be_live(text: str) -> bool:
    return "`" in text or "~~~" in text or ".base" in text or "{{" in text or "#+BEGIN" in text


def _is_internal(link: re.Match[str]) -> bool:
    return bool(link["inner"] or target_of(link[0]))


def _has_words(text: str) -> bool:
    """Whether a text has a letter, digit or emoji outside its tags and block ids."""
    if "#" in text or "^" in text:
        text = _MARK.sub("", text)
    return bool(_WORD.search(text))
