"""Finds the days that a query names. Other languages' words for them are put into English first."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from functools import cache
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError
from ..model.languages import ENGLISH, Language, script_of
from ..model.words import UNSPACED, stem_of
from ..patterns import regex
from ..periods.dates import MONTHS, leading_date
from ..periods.locales import WEEKDAYS
from ..vault.periods import Periods

Span = tuple[date, date]  # the first day and the last

_MONTHS = MONTHS.split()
_SHORT = [name[:3] for name in _MONTHS]
_DAY = r"(\d\d?)(?:st|nd|rd|th)?\b"
_NAMED_DATE = regex(
    r"\b(?:(in|of|during|last|this|since|early|late|mid)\W)?"
    rf"(?:{_DAY}\s*(?:of )?)?({'|'.join([*_MONTHS, 'sept', *_SHORT])})\b"
    rf"(?:\s+{_DAY})?(?:,?\s*([12]\d{{3}}))?"
)
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "few": 3}
_UNIT_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_AMOUNT = rf"(\d{{1,2}}|{'|'.join(_COUNTS)}) (day|week|month|year)s?"
_MAY_NAME_A_DATE = regex(rf"\d|day|week|month|year|\b(?:{'|'.join(_SHORT)})")
_WORD = regex(rf"\d+|十[一二]|[{UNSPACED}]|[^\W\d{UNSPACED}]+")
_ASCII_WORD = regex(r"\d+|[a-z_]+")  # the same, and far quicker to compile
_CJK_DATE = regex(r"(?:([12]\d{3}) [年년] )?\b(1[0-2]|0?[1-9]) [月월] (?:(\d\d?) [日일号] )?")
_CHINESE_NUMBERS = {"两": "2"} | {
    word: str(number) for number, word in enumerate([*"一二三四五六七八九十", "十一", "十二"], 1)
}
_RELATIVE = {"0 day ago": "today", "1 day ago": "yesterday", "2 day ago": "2 days ago"} | {
    f"{back} {unit} ago": f"{which} {unit}"
    for back, which in enumerate(("this", "last"))
    for unit in ("week", "month", "year")
}


class _Phrase(NamedTuple):
    """One way in which a language names a date."""

    names: list[str]  # as stems. A text that has none of them cannot match
    pattern: str
    english: str  # a template


def spans_in(
    text: str, languages: Iterable[Language], periods: Periods, years: Sequence[int]
) -> list[Span]:
    """The spans of days that a text names. A date with no year counts in all `years`."""
    text = text.lower()
    if text.isascii():
        languages = [one for one in languages if not one.letters]
    else:
        languages = [*languages, script_of(text)]
    others = {one for one in languages if one.code and one is not ENGLISH}
    text = "; ".join([text, *(date for one in others for date in _in_english(text, one))])
    if not _MAY_NAME_A_DATE.search(text):
        return []
    spans = [*_numeric(text, periods), *_by_month(text, years), *_relative(text, periods)]
    named = (year for year in years if re.search(rf"(?<!\d){year}(?!\d)", text))
    return spans or [(date(year, 1, 1), date(year, 12, 31)) for year in named]


def _in_english(text: str, language: Language) -> Iterator[str]:
    """Each date that a text has in this language, as `_by_month` and `_relative` read them."""
    words = _stems(text.replace("这个", "本").replace("这周", "本周"), language)
    for year, month, day in () if text.isascii() else _CJK_DATE.findall(words):
        yield f"in {_MONTHS[int(month) - 1]} {day} {year}"
    for names, pattern, english in _phrases(language):
        if any(f" {name} " in words for name in names):  # the patterns are slow to compile
            for found in re.finditer(f"(?<= ){pattern}(?= )", words):
                yield " ".join(found.expand(english).split())


@cache
def _phrases(language: Language) -> list[_Phrase]:
    """The ways in which a language names a date."""
    data = _locale_data(language.code)

    def stems(names: Iterable[str]) -> list[str]:
        return sorted({_stems(name, language).strip() for name in names} - {""}, reverse=True)

    def in_full(key: str) -> list[str]:
        """Abbreviations are often words too, as Spanish "mar" is."""
        least = min(max(map(len, names := data.get(key, [])), default=0) - 1, 5)
        return stems(one for one in names if len(one) >= least and one.isalpha())

    phrases = []
    for key, english in _RELATIVE.items():
        names = stems(data.get("relative-type", {}).get(key, []))
        phrases.append(_Phrase(names, _any_of(names), english))
    small = _any_of(stems(language.function_words.split()))
    before = f"{small} " if language.code == "ru" else ""  # its Wednesday also means "amid"
    for day in WEEKDAYS:
        phrases.append(_Phrase(names := in_full(day), before + _any_of(names), f"on {day}"))
    for month in _MONTHS:  # after a day or a preposition, or before a year
        name = _any_of(names := in_full(month))
        lead = rf"(?:(\d\d?) (?:{small} )?|{small} |(?={name} [12]\d{{3}}))"
        pattern = rf"{lead}{name}(?: (?:{small} )?([12]\d{{3}}))?"
        phrases.append(_Phrase(names, pattern, rf"in \1 {month} \2"))
    ago = _any_of(stems(data.get("ago", [])))
    for unit in _UNIT_DAYS:
        length = rf"(\d\d?) (?:[个개かヶ] )?{_any_of(names := stems(data.get(unit, [])))}"
        for pattern in f"{ago} {length}", f"{length} {ago}":
            phrases.append(_Phrase(names, pattern, rf"\1 {unit}s ago"))
    return phrases


def _any_of(names: list[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, names)) or '(?!)'})"


@cache
def _locale_data(code: str) -> dict[str, Any]:
    """dateparser's words for a language. Importing the package would double a command's time."""
    package = find_spec("dateparser")
    file = Path((package and package.origin) or "").parent / f"data/date_translation_data/{code}.py"
    if not (file.is_file() and (spec := spec_from_file_location(code, file)) and spec.loader):
        return {}
    spec.loader.exec_module(module := module_from_spec(spec))
    return dict(module.info)


@cache
def _numbers(code: str) -> dict[str, str]:
    """The digits for each word that a language has for a number."""
    listed = _locale_data(code).get("simplifications", [])
    numbers = {word: number for one in listed for word, number in one.items() if number.isdigit()}
    return numbers | _CHINESE_NUMBERS


def _stems(text: str, language: Language) -> str:
    """Each word's stem between spaces, with numbers in digits, so that endings do not count."""
    numbers = _numbers(language.code)
    words = (_ASCII_WORD if text.isascii() else _WORD).findall(text.lower())
    return f" {' '.join(numbers.get(word) or stem_of(word, language) for word in words)} "


def _numeric(text: str, periods: Periods) -> Iterator[Span]:
    """Dates such as 2027-01-06, 2027-01 and 2027-W01."""
    for found in re.finditer(r"(?<!\d)([12]\d{3})(?:-?w\d\d?|[-/.年](\d\d?)(?!\d))", text):
        with suppress(InputError, ValueError):
            if day := leading_date(text[found.start() :]):
                yield day[0], day[0]
            elif found[2]:
                yield _month(int(found[1]), int(found[2]))
            else:
                week = periods.parse_week(found[0])
                yield week.start, week.end


def _by_month(text: str, years: Sequence[int]) -> Iterator[Span]:
    """Dates such as "in March", "3rd of May" and "Jan 6, 2027"."""
    for lead, before, name, after, year in _NAMED_DATE.findall(text):
        day, month = before or after, _SHORT.index(name[:3]) + 1
        if lead or day or year:  # and not "may I" or "march on"
            for one in [int(year)] if year else years:
                with suppress(ValueError):
                    yield (date(one, month, int(day)),) * 2 if day else _month(one, month)


def _relative(text: str, periods: Periods) -> Iterator[Span]:
    """Dates such as "yesterday", "last week", "two months ago" and "the past 3 days"."""
    today = periods.today()
    for word in re.findall(r"\b(?:today|yesterday)\b", text):
        yield (periods.parse_day(word),) * 2
    for which, name in re.findall(rf"\b(last|this|on) ({'|'.join(WEEKDAYS)})\b", text):
        back = (today.weekday() - WEEKDAYS.index(name)) % 7 or 7 * (which == "last")
        yield (today - timedelta(back),) * 2
    for which, unit in re.findall(r"\b(last|this) (week|month|year)\b", text):
        back = which == "last"
        if unit == "week":
            week = periods.parse_week(which)
            yield week.start, week.end
        elif unit == "month":
            inside = today.replace(day=1) - timedelta(back)
            yield _month(inside.year, inside.month)
        else:
            yield date(today.year - back, 1, 1), date(today.year - back, 12, 31)
    for count, unit in re.findall(rf"\b{_AMOUNT} ago\b", text):
        middle, leeway = today - _length(count, unit), timedelta(_UNIT_DAYS[unit] // 2)
        yield middle - leeway, middle + leeway
    for count, unit in re.findall(rf"\b(?:last|past) {_AMOUNT}\b", text):
        yield today - _length(count, unit), today


def _length(count: str, unit: str) -> timedelta:
    return timedelta((_COUNTS.get(count) or int(count)) * _UNIT_DAYS[unit])


def _month(year: int, month: int) -> Span:
    return date(year, month, 1), date(year + month // 12, month % 12 + 1, 1) - timedelta(1)
