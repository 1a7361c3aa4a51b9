"""Moment.js date formats, which name Obsidian's notes, in both directions.

A token is a field of the date and a way to spell it. Parsing looks the spellings up, then returns
only a day that has every field it read, so the two directions cannot drift apart.

English matches Moment exactly. Other languages take their words from pendulum, whose abbreviations
sometimes differ from Moment's, and a language that pendulum lacks is written in English. Digits
are read in any script and written in ASCII.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from functools import lru_cache

from vault_librarian.vault.weeks import ISO, WEEKDAYS, Locale


def format_moment(when: date | datetime, pattern: str, locale: Locale) -> str:
    """Write `when` as Moment would. A date means its midnight, and no zone means the system's."""
    instant = when if isinstance(when, datetime) else datetime.combine(when, time())
    return "".join(
        part if isinstance(part, str) else part.spell(part.field.of(instant, locale), locale)
        for part in _split(pattern, locale)
    )


def parse_moment(text: str, pattern: str, locale: Locale, *, prefix: bool = False) -> date | None:
    """The day that `text` names, or None unless it fits `pattern` strictly, case aside.

    A week, month, quarter or year gives its first day; `W` weeks start on Monday in any locale.
    A pattern without a year names no day. With `prefix`, anything but a digit may follow the date.
    """
    regex, readers = _compile(pattern, locale, prefix)
    match = regex.match(_fold(text))
    if not match:
        return None
    found: dict[_Field, int] = {}
    for (field, read), spelling in zip(readers, match.groups(), strict=True):
        value = read(spelling)
        if found.setdefault(field, value) != value:
            return None
    return _day_with(found, locale)


# Fields


@dataclass(frozen=True, eq=False)
class _Field:
    """One number that an instant has."""

    of: Callable[[datetime, Locale], int]
    values: Sequence[int] = ()
    """Every value it takes, where they are few enough to list."""


def _offset_minutes(when: datetime) -> int:
    zoned = when if when.tzinfo else when.astimezone()
    return (zoned.utcoffset() or timedelta()) // timedelta(minutes=1)


_YEAR = _Field(lambda t, _: t.year)
_QUARTER = _Field(lambda t, _: (t.month + 2) // 3, range(1, 5))
_MONTH = _Field(lambda t, _: t.month, range(1, 13))
_DAY = _Field(lambda t, _: t.day, range(1, 32))
_DAY_OF_YEAR = _Field(lambda t, _: t.timetuple().tm_yday, range(1, 367))
_WEEK_YEAR = _Field(lambda t, locale: locale.week_of(t)[0])
_WEEK = _Field(lambda t, locale: locale.week_of(t)[1], range(1, 54))
_ISO_YEAR = _Field(lambda t, _: t.isocalendar().year)
_ISO_WEEK = _Field(lambda t, _: t.isocalendar().week, range(1, 54))
_ISO_WEEKDAY = _Field(lambda t, _: t.isoweekday(), range(1, 8))
_DAYS_SINCE_SUNDAY = _Field(lambda t, _: t.isoweekday() % 7, range(7))
_DAYS_INTO_WEEK = _Field(lambda t, locale: (t.weekday() - locale.first_weekday) % 7, range(7))
_ERA = _Field(lambda t, _: 1, [1])
_HALF_DAY = _Field(lambda t, _: t.hour // 12 + 1, [1, 2])
_HOUR = _Field(lambda t, _: t.hour, range(24))
_HOUR_TO_12 = _Field(lambda t, _: t.hour % 12 or 12, range(1, 13))
_HOUR_TO_24 = _Field(lambda t, _: t.hour or 24, range(1, 25))
_MINUTE = _Field(lambda t, _: t.minute, range(60))
_SECOND = _Field(lambda t, _: t.second, range(60))
_MILLISECOND = _Field(lambda t, _: t.microsecond // 1000)
_OFFSET = _Field(lambda t, _: _offset_minutes(t))
_UNIX_SECONDS = _Field(lambda t, _: int(t.replace(microsecond=0).timestamp()))
_UNIX_MILLISECONDS = _Field(lambda t, _: _UNIX_SECONDS.of(t, ISO) * 1000 + t.microsecond // 1000)

_YEARS = (_YEAR, _WEEK_YEAR, _ISO_YEAR)
_WEEKDAYS = (_ISO_WEEKDAY, _DAYS_SINCE_SUNDAY, _DAYS_INTO_WEEK)
_CALENDAR = {*_YEARS, *_WEEKDAYS, _QUARTER, _MONTH, _DAY, _DAY_OF_YEAR, _WEEK, _ISO_WEEK}


# Words

_MONTHS = "January February March April May June July August September October November December"
_ENGLISH = {
    "months.wide": _MONTHS.split(),
    "months.abbreviated": [month[:3] for month in _MONTHS.split()],
    "days.wide": [day.title() for day in WEEKDAYS],
    "days.abbreviated": [day.title()[:3] for day in WEEKDAYS],
    "days.short": [day.title()[:2] for day in WEEKDAYS],
    "day_periods": ["AM", "PM"],
}

# pendulum has only the form these languages use after a day ("1 января"), not the plain name.
_PLAIN_MONTHS = {
    "cs": "leden únor březen duben květen červen červenec srpen září říjen listopad prosinec",
    "lt": (
        "sausis vasaris kovas balandis gegužė birželis liepa rugpjūtis rugsėjis spalis lapkritis "
        "gruodis"
    ),
    "pl": (
        "styczeń luty marzec kwiecień maj czerwiec lipiec sierpień wrzesień październik listopad "
        "grudzień"
    ),
    "ru": "январь февраль март апрель май июнь июль август сентябрь октябрь ноябрь декабрь",
    "uk": (
        "січень лютий березень квітень травень червень липень серпень вересень жовтень листопад "
        "грудень"
    ),
}

_ORDINAL_SUFFIXES = {
    **dict.fromkeys(["cs", "da", "de", "fi", "fo", "hu", "nb", "nn", "pl", "sk"], "."),
    **dict.fromkeys(["es", "it", "pt"], "º"),
}
_DAY_SUFFIXES = {"ja": "日", "ko": "일", "ru": "-го", "uk": "-го", "zh": "日"}

_LONG_NAMES = ("LT", "LTS", "L", "LL", "LLL", "LLLL")
_US_FORMATS = "h:mm A|h:mm:ss A|MM/DD/YYYY|MMMM D, YYYY|LL LT|dddd, LLL"
_DAY_FIRST_12_HOURS = "h:mm A|h:mm:ss A|DD/MM/YYYY|D MMMM YYYY|LL LT|dddd, LLL"
_DAY_FIRST_24_HOURS = "HH:mm|HH:mm:ss|DD/MM/YYYY|D MMMM YYYY|LL LT|dddd, LLL"
_ENGLISH_FORMATS = {
    **dict.fromkeys(["au", "in", "nz"], _DAY_FIRST_12_HOURS),
    **dict.fromkeys(["gb", "il", "sg"], _DAY_FIRST_24_HOURS),
    "ca": _US_FORMATS.replace("MM/DD/YYYY", "YYYY-MM-DD"),
    "ie": _DAY_FIRST_24_HOURS.replace(",", ""),
}


@lru_cache(maxsize=256)
def _translations(language: str, key: str) -> Mapping[object, str]:
    """A table from pendulum's locale data, or an empty one where it has none."""
    if language == "en":
        return {}
    # Imported here because it would slow the start of every command in an English vault.
    from pendulum.locales.locale import Locale as Translations

    try:
        return Translations.load("pt_br" if language == "pt" else language).get(key) or {}
    except ValueError:
        return {}


@lru_cache(maxsize=256)
def _words(language: str, kind: str) -> Sequence[str]:
    """Names in order: months from January, days from Monday, morning before afternoon."""
    if kind == "months.plain":
        return _PLAIN_MONTHS.get(language, "").split() or _words(language, "months.wide")
    table = _translations(language, f"translations.{kind}")
    keys = ["am", "pm"] if kind == "day_periods" else sorted(table, key=lambda key: int(str(key)))
    return [table[key] for key in keys if key in table] or _ENGLISH[kind]


def _ordinal_suffix(number: int, language: str, field: _Field) -> str:
    if language == "en":
        teen = number % 100 in (11, 12, 13)
        return "th" if teen else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    if language == "fr":
        if number == 1:
            return "re" if field in (_WEEK, _ISO_WEEK) else "er"
        return "" if field is _DAY else "e"
    if language == "nl":
        return "ste" if number in (1, 8) or number >= 20 else "de"
    if field is _DAY and language in _DAY_SUFFIXES:
        return _DAY_SUFFIXES[language]
    return _ORDINAL_SUFFIXES.get(language, "")


def _long_format(name: str, locale: Locale) -> str:
    """What `L`, `LT` and their kin stand for. The lower-case ones are the same, abbreviated."""
    formats = _ENGLISH_FORMATS.get(locale.region, _US_FORMATS).split("|")
    english = formats[_LONG_NAMES.index(name.upper())]
    pattern = _translations(locale.language, "custom.date_formats").get(name.upper(), english)
    pattern = _expand(pattern, locale)
    if name.islower():
        return re.sub("MMMM|MM|DD|dddd", lambda token: token[0][1:], pattern)
    return pattern


# Tokens


@dataclass(frozen=True)
class _Token:
    """A field, and how to write and read it."""

    field: _Field
    spell: Callable[[int, Locale], str]
    regex: str = ""
    """With `read`, only for a field whose values are too many to list."""
    read: Callable[[str], int] = int


def _number(field: _Field, width: int = 1, regex: str = "") -> _Token:
    return _Token(field, lambda n, _: f"{n:0{width}}", regex)


def _ordinal(field: _Field, regex: str = "") -> _Token:
    return _Token(
        field,
        lambda n, locale: f"{n}{_ordinal_suffix(n, locale.language, field)}",
        regex,
        lambda text: int(re.sub(r"\D", "", text)),
    )


def _name(field: _Field, kind: str) -> _Token:
    return _Token(field, lambda n, locale: _words(locale.language, kind)[n - 1])


def _counting(letter: str, field: _Field) -> dict[str, _Token]:
    """Tokens such as `M` and `MM`: bare, and padded to two digits."""
    return {letter: _number(field), letter * 2: _number(field, 2)}


def _years(letter: str, field: _Field) -> dict[str, _Token]:
    def in_nearest_century(text: str) -> int:
        return int(text) + (1900 if int(text) > 68 else 2000)

    return {
        letter * 2: _Token(field, lambda n, _: f"{n % 100:02}", r"\d\d", in_nearest_century),
        letter * 4: _number(field, 4, r"\d{4}"),
        letter * 5: _number(field, 5, r"\d{5}"),
    }


def _fraction(digits: int) -> _Token:
    # Moment keeps milliseconds, and pads finer fractions with zeros.
    return _Token(_MILLISECOND, lambda n, _: f"{n:03}000000"[:digits], rf"\d{{{digits}}}")


def _offset(colon: str) -> _Token:
    def spell(minutes: int, _: Locale) -> str:
        return f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}{colon}{abs(minutes) % 60:02}"

    # The day is taken as written, so the offset's value is not needed.
    return _Token(_OFFSET, spell, r"z|[+-]\d\d:?\d\d", lambda _: 0)


_TOKENS: dict[str, _Token] = {
    **_years("Y", _YEAR),
    **_years("g", _WEEK_YEAR),
    **_years("G", _ISO_YEAR),
    "Y": _number(_YEAR, 4, r"\d{4}"),
    "YYYYYY": _Token(_YEAR, lambda n, _: f"{n:+07}", r"\+\d{6}"),
    **{"y" * width: _number(_YEAR, width, rf"\d{{{width},4}}") for width in range(1, 5)},
    "yo": _ordinal(_YEAR, r"\d{1,4}(?:st|nd|rd|th|ste|de|er|e|\.|º)?"),
    **dict.fromkeys(["N", "NN", "NNN", "NNNNN"], _Token(_ERA, lambda *_: "AD")),
    "NNNN": _Token(_ERA, lambda *_: "Anno Domini"),
    "Q": _number(_QUARTER),
    "Qo": _ordinal(_QUARTER),
    **_counting("M", _MONTH),
    "Mo": _ordinal(_MONTH),
    "MMM": _name(_MONTH, "months.abbreviated"),
    "MMMM": _name(_MONTH, "months.plain"),
    **_counting("w", _WEEK),
    "wo": _ordinal(_WEEK),
    **_counting("W", _ISO_WEEK),
    "Wo": _ordinal(_ISO_WEEK),
    **_counting("D", _DAY),
    "Do": _ordinal(_DAY),
    "DDD": _number(_DAY_OF_YEAR),
    "DDDo": _ordinal(_DAY_OF_YEAR),
    "DDDD": _number(_DAY_OF_YEAR, 3),
    "d": _number(_DAYS_SINCE_SUNDAY),
    "do": _ordinal(_DAYS_SINCE_SUNDAY),
    "dd": _name(_ISO_WEEKDAY, "days.short"),
    "ddd": _name(_ISO_WEEKDAY, "days.abbreviated"),
    "dddd": _name(_ISO_WEEKDAY, "days.wide"),
    "e": _number(_DAYS_INTO_WEEK),
    "E": _number(_ISO_WEEKDAY),
    "A": _name(_HALF_DAY, "day_periods"),
    "a": _Token(_HALF_DAY, lambda n, locale: _TOKENS["A"].spell(n, locale).lower()),
    **_counting("H", _HOUR),
    **_counting("h", _HOUR_TO_12),
    **_counting("k", _HOUR_TO_24),
    **_counting("m", _MINUTE),
    **_counting("s", _SECOND),
    **{"S" * digits: _fraction(digits) for digits in range(1, 10)},
    "Z": _offset(":"),
    "ZZ": _offset(""),
    # Zone names are blank in local time without Moment Timezone, which Obsidian does not load.
    **dict.fromkeys(["z", "zz"], _Token(_ERA, lambda *_: "")),
    "X": _number(_UNIX_SECONDS, regex=r"-?\d{1,12}"),
    "x": _number(_UNIX_MILLISECONDS, regex=r"-?\d{1,15}"),
}
_MONTH_AFTER_DAY = _name(_MONTH, "months.wide")

_BRACKETED = r"\[(?P<literal>[^\[]*)\]"
_LONG_FORMAT = re.compile(rf"{_BRACKETED}|(?P<escape>\\)?(?P<name>LTS?|L{{1,4}}|l{{1,4}})")
_PART = re.compile(
    rf"{_BRACKETED}|(?P<escape>\\)?"
    rf"(?P<name>[Hh]mm(?:ss)?|{'|'.join(sorted(_TOKENS, key=len, reverse=True))}|.)",
    re.DOTALL,
)


def _expand(pattern: str, locale: Locale) -> str:
    return _LONG_FORMAT.sub(
        lambda m: _long_format(m["name"], locale) if m["name"] and not m["escape"] else m[0],
        pattern,
    )


@lru_cache(maxsize=256)
def _split(pattern: str, locale: Locale) -> tuple[_Token | str, ...]:
    """A pattern as tokens and literal text."""
    parts: list[_Token | str] = []
    for match in _PART.finditer(_expand(pattern, locale)):
        name = match["name"]
        if name is None:
            parts.append(match["literal"])
        elif match["escape"] or name == "\\":
            parts.append(name.replace("\\", ""))
        elif name[1:] in ("mm", "mmss"):  # One token only so that a backslash escapes it whole.
            parts += [*_split(name[0], locale), *_split(f"[]{name[1:3]}[]{name[3:]}", locale)]
        elif name == "MMMM" and re.search(r"Do?\.?\s+$", match.string[: match.start()]):
            parts.append(_MONTH_AFTER_DAY)
        else:
            parts.append(_TOKENS.get(name, name))
    return tuple(parts)


# Parsing

_Reader = tuple[_Field, Callable[[str], int]]


def _fold(text: str) -> str:
    """Remove what does not tell dates apart: case, accent encoding and the script of digits."""
    if text.isascii():
        return text.lower()
    composed = unicodedata.normalize("NFC", text).casefold()
    return re.sub(r"\d", lambda digit: str(int(digit[0])), composed)


@lru_cache(maxsize=256)
def _compile(pattern: str, locale: Locale, prefix: bool) -> tuple[re.Pattern[str], list[_Reader]]:
    """A regex for folded text, and how to read each of its groups."""
    regex = ""
    readers: list[_Reader] = []
    for part in _split(pattern, locale):
        if isinstance(part, str):
            regex += re.escape(_fold(part))
            continue
        token = part if part.regex else _with_every_spelling(part, locale)
        regex += f"({token.regex})"
        readers.append((token.field, token.read))
    return re.compile(regex + (r"(?!\d)" if prefix else r"\Z")), readers


def _with_every_spelling(token: _Token, locale: Locale) -> _Token:
    values = {_fold(token.spell(n, locale)): n for n in token.field.values}
    # pendulum and Moment often disagree on whether an abbreviation ends in a dot.
    for spelling, n in list(values.items()):
        if locale.language != "en" and spelling.rstrip(".").isalpha():
            values.setdefault(spelling[:-1] if spelling.endswith(".") else f"{spelling}.", n)
    regex = "|".join(map(re.escape, sorted(values, key=len, reverse=True)))
    return replace(token, regex=regex, read=values.__getitem__)


def _day_with(found: Mapping[_Field, int], locale: Locale) -> date | None:
    for day, witness in _candidates(found, locale):
        instant = datetime.combine(witness, time())
        if all(field.of(instant, locale) == n for field, n in found.items() if field in _CALENDAR):
            return day
    return None


def _candidates(found: Mapping[_Field, int], locale: Locale) -> Iterator[tuple[date, date]]:
    """Days the fields could name, likeliest first, each with a day that must have those fields."""
    for field, per_second in ((_UNIX_SECONDS, 1), (_UNIX_MILLISECONDS, 1000)):
        if field in found:
            with suppress(ValueError, OverflowError, OSError):
                day = date.fromtimestamp(found[field] // per_second)
                yield day, day
            return
    stated = next((found[field] for field in _YEARS if field in found), None)
    if stated is None:
        return
    # Around New Year a day's calendar year and its week-year differ by one.
    years = (stated, stated + 1, stated - 1)
    names_a_day = _DAY_OF_YEAR in found or (_DAY in found and _MONTH in found)
    if not names_a_day and (_WEEK in found or _ISO_WEEK in found):
        yield from _week_candidates(found, years, locale)
        return
    for year in years:
        with suppress(ValueError, OverflowError):
            if _DAY_OF_YEAR in found:
                day = date(year, 1, 1) + timedelta(found[_DAY_OF_YEAR] - 1)
            elif _YEAR not in found and _MONTH not in found and _QUARTER not in found:
                day = (locale if _WEEK_YEAR in found else ISO).start_of_week(year, 1)
            else:
                month = found.get(_MONTH, 3 * found.get(_QUARTER, 1) - 2)
                day = date(year, month, found.get(_DAY, 1))
            yield day, day


def _week_candidates(
    found: Mapping[_Field, int], years: Sequence[int], locale: Locale
) -> Iterator[tuple[date, date]]:
    weeks, number = (locale, found[_WEEK]) if _WEEK in found else (ISO, found[_ISO_WEEK])
    starts = []
    for year in years:
        with suppress(ValueError):
            starts.append(weeks.start_of_week(year, number))
    names_a_day = any(field in found for field in _WEEKDAYS)
    # A week is named after its first day. Failing that, accept a name made from a later one:
    # `YYYY-[W]WW` calls the week of 2025-12-29 "2026-W01" from its Thursday on.
    for offset in range(7):
        for start in starts:
            with suppress(OverflowError):
                day = start + timedelta(offset)
                yield (day if names_a_day else start), day
