"""Finds who says what in a note that records a conversation with an assistant."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from ...patterns import regex
from ..entry import ABOUT, TRAIL, Entry, Excerpt

Speaker = Literal["person", "assistant"]

_PERSON = "user|human|you|me|prompt|пользователь|usuario|用户|ユーザー|사용자"
_ASSISTANT = (
    "assistant|ai|bot|chatgpt|gpt|claude|claude code|codex|gemini|copilot|reply|response"
    "|ассистент|asistente|助手|アシスタント|어시스턴트"
)
_NAME = rf"(?:(?P<person>{_PERSON})|{_ASSISTANT})(?: said)?"
_TIME = r"(?:[ ·,(\[]+\d[\d:/ T-]*+(?:[ap]m)?[)\]]?)?"
_LABEL = regex(  # `User:`, `- **User** (10:30):`, `> [!user]` or `> [!quote] User`
    rf"""(?im)\n(?:(?P<callout>>\ ?\[!(?:\w+\][-+]?\ )?)
        |[-*+>_\ ]{{0,6}}+(?:\[?\d\d?:\d\d\]?\ \**)?)
    {_NAME.replace(" ", "[ ]")}(?(callout)(?:\]|{_TIME}$)|[*_]*+{_TIME}(?:[:：]|(?<=\*)$))""",
    re.VERBOSE,
)
_HEADING = regex(rf"(?i)\W*+{_NAME}{_TIME}\W*")


class Part(NamedTuple):
    """As much of an entry as one speaker says."""

    excerpt: Excerpt
    speaker: Speaker | None = None
    starts_turn: bool = False


def turns_in(entries: list[Entry]) -> list[Part]:
    """The entries, cut where the speaker changes. Unless both speak, there are no turns."""
    if not _has_speaker(entries):
        return []
    parts: list[Part] = []
    speaker: Speaker | None = None
    section: list[str] | None = None  # the headings above the first turn
    for entry in entries:
        trail = entry.heading.split(TRAIL) if entry.heading else []
        headed = list(map(_speaker_of_heading, trail))
        by_heading, starts_turn = next(filter(None, headed), None), False
        if by_heading:
            section = trail[: headed.index(by_heading)]
            speaker, starts_turn = by_heading, by_heading != speaker
        elif entry.line == ABOUT or (section and trail[: len(section)] != section):
            speaker = section = None  # a turn may have headings of its own, but none this high
        start = 0
        for label in () if by_heading or entry.line == ABOUT else _labels(entry):
            if label.start():
                parts.append(Part(Excerpt(entry, start, label.start()), speaker, starts_turn))
            start, speaker, starts_turn = label.start(), _speaker(label), True
            section = trail if section is None else section
        parts.append(Part(Excerpt(entry, start, len(entry.text)), speaker, starts_turn))
    return parts if {"person", "assistant"} <= {part.speaker for part in parts} else []


def _has_speaker(entries: list[Entry]) -> bool:
    """Whether any line or heading names a speaker. One search of a whole note is soon done."""
    if _LABEL.search("\n" + "\n".join([entry.text for entry in entries])):
        return True
    trails = TRAIL.join({entry.heading for entry in entries})
    return any(map(_speaker_of_heading, trails.split(TRAIL)))


def _labels(entry: Entry) -> list[re.Match[str]]:
    """The speakers' labels in an entry. One inside code, a callout or a decision is only quoted."""
    lines = f"\n{entry.text}"  # so a match starts at the offset of its line in the entry
    if entry.text.startswith(("```", "~~~", "> [!")) or entry.kind == "decision":
        return list(filter(None, [_LABEL.match(lines)]))
    return list(_LABEL.finditer(lines))


@lru_cache(maxsize=1024)
def _speaker_of_heading(heading: str) -> Speaker | None:
    return _speaker(_HEADING.fullmatch(heading))


def _speaker(label: re.Match[str] | None) -> Speaker | None:
    return None if label is None else "person" if label["person"] else "assistant"
