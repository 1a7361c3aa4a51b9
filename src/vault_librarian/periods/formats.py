"""Finds the Moment format that some notes' paths were made with."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import lru_cache
from itertools import islice, product
from typing import NamedTuple

from ..patterns import regex
from .languages import read_date, words_in
from .locales import Locale
from .moment import fold_date

_SAMPLES, _MOST_SHAPES = 4, 12  # of path: those that formats are drawn from, and those tried
_MOST_PIECES, _MOST_CHOICES, _MOST_FORMATS = 16, 999, 200
_JOINERS = r"[\W_]+|[年月日년월일]|de\b|[гр]\b"
# A part twice in one name; the year, the day and then the month; the month first with dots.
_UNLIKELY = regex(
    r"D[^D]+D|dd[^d]+dd|Y[^Y]+Y|(?<!M)MM?[^M]+MM?(?![M月월])|Y.*D.*(?<!M)MM?(?!M)|^MM?\.D.*Y"
)
_DATE_PARTS = {
    r"[12]\d{3}": ["YYYY"],
    r"[12]\d{5}": ["YYYYMM"],
    r"\d{8}": ["YYYYMMDD", "DDMMYYYY", "MMDDYYYY"],
    r"0\d": ["MM", "DD"],
    r"1[0-2]": ["MM", "DD", "M", "D"],
    r"[1-3]\d": ["DD", "D"],
    r"[1-9]": ["M", "D"],
    r"1[5-9]|[23]\d": ["YY"],
    r"[123]\d{5}": ["YYMMDD"],
    r"q[1-4]": ["[Q]Q"],
    r"w\d\d?": ["[W]WW", "[W]W", "[W]ww", "[W]w"],
}


class Guess(NamedTuple):
    pattern: str
    days: int  # how many of the paths it reads
    is_ambiguous: bool  # day first and month first fit as well


def guess_format(paths: Sequence[str], likely: str | None = None) -> Guess | None:
    """The format that reads most of these paths as days. The `likely` one wins a tie."""
    shapes = {re.sub(r"\d", "0", re.sub(r"[^\W\d_]+", "a", path)): path for path in paths[::-1]}
    drawn = filter(None, map(_formats, sorted(shapes.values(), key=paths.index)[:_MOST_SHAPES]))
    patterns = [one for formats in islice(drawn, _SAMPLES) for one in formats]
    patterns = [likely, *patterns] if likely else patterns
    days = {one: [_day(path, one) for path in paths] for one in dict.fromkeys(patterns)}
    counts = {pattern: sum(map(bool, read)) for pattern, read in days.items()}
    best = [pattern for pattern, count in counts.items() if count == max(counts.values()) > 0]
    if best and best[0] == likely:
        return Guess(best[0], counts[best[0]], False)
    if best and "YYYY" not in best[0]:  # numbered notes and versions look so too
        spans = {one: max(read := list(filter(None, days[one]))) - min(read) for one in best}
        best = [one for one in best if spans[one] == min(spans.values()) and counts[one] > 2]
    if not best:
        return None
    rivals = (pair for other in best for pair in zip(days[best[0]], days[other], strict=True))
    return Guess(best[0], counts[best[0]], any(one and two and one != two for one, two in rivals))


@lru_cache(maxsize=4096)
def is_part_of_date(name: str) -> bool:
    """Whether a folder's name could belong to a format, as `2027` and `01-January` do.

    `3D` and `4K` do not, though some language has such an ordinal or weekday.
    """
    return not re.fullmatch(r"\d\d?[A-Za-z]{1,2}", name) and bool(_pieces(name))


def _day(path: str, pattern: str) -> date | None:
    """The day that a path names. Only a name shows another language: `14a` may be no ordinal."""
    found = read_date(path, pattern, Locale.named("en"))
    return found[0] if found and (found[1].name == "en" or re.search("MMM|dd", pattern)) else None


def _formats(path: str) -> list[str]:
    """Every format that could have made a path, the likeliest first."""
    segments = [list(_segment_formats(name)) for name in path.split("/")]
    patterns = map("/".join, islice(product(*segments), _MOST_CHOICES))
    return [one for one in islice(filter(_names_a_day, patterns), _MOST_FORMATS) if _day(path, one)]


def _segment_formats(name: str) -> Iterator[str]:
    pieces = _pieces(name)
    patterns = map("".join, islice(product(*pieces), _MOST_CHOICES if pieces else 0))
    return (pattern for pattern in patterns if not _UNLIKELY.search(pattern))


def _names_a_day(pattern: str) -> bool:
    """Whether it has a year, a month, and a day in the note's own name. A short year needs pads."""
    has_year = "YYYY" in pattern or all(token in pattern for token in ("YY", "MM", "DD"))
    return has_year and "M" in pattern and "D" in pattern.rpartition("/")[2]


def _pieces(name: str) -> list[list[str]]:
    """What each part of a name could stand for. Empty if one is no part of a date."""
    text, pieces = fold_date(name), list[list[str]]()
    words = list(words_in(text)) if re.search(r"[^\W\d_]", text) else []
    while text and len(pieces) < _MOST_PIECES:
        length, options = _piece(text, words)
        if not length:
            break
        pieces.append(options)
        text = text[length:]
    has_month_name = any("MMM" in one for options in pieces for one in options)
    if has_month_name:  # beside which a day is seldom padded
        pieces = [sorted(options, key=lambda one: one != "D") for options in pieces]
    return [] if text or not any(re.search("[YMDQW]", "".join(one)) for one in pieces) else pieces


def _piece(text: str, words: list[tuple[str, str]]) -> tuple[int, list[str]]:
    """The length of the longest part of a date that a text starts with, and what it could be."""
    found: list[tuple[int, str]] = []
    for shape, tokens in _DATE_PARTS.items():
        if number := re.match(rf"(?:{shape})(?!\d)", text):
            found += [(number.end(), token) for token in tokens]
    if joiner := re.match(_JOINERS, text):
        is_plain = not re.search(r"[a-z\[\]\\]", joiner[0])
        found.append((joiner.end(), joiner[0] if is_plain else f"[{joiner[0]}]"))
    for word, token in words:
        if _is_number(word, token):
            continue
        if name := re.match(rf"{re.escape(word)}(?![a-z])", text):
            found.append((name.end(), token))
            if text[name.end() :].startswith("."):  # which may be the abbreviation's own
                found += [(name.end() + 1, token), (name.end() + 1, f"{token}.")]
    longest = max((length for length, _ in found), default=0)
    return longest, list(dict.fromkeys(one for length, one in found if length == longest))


def _is_number(word: str, token: str) -> bool:
    """Whether a word is better read as a number and a joiner, as `3月` and `14日` are."""
    return word[0].isdigit() and (token != "Do" or word.lstrip("0123456789") in ("", "日", "일"))
