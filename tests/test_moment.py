"""Moment formats and locale weeks. benchmarks/compare_moment.py checks against Moment itself."""

import subprocess
import sys
import unicodedata
from datetime import date, datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vault_librarian.periods.formats import guess_format, is_part_of_date
from vault_librarian.periods.locales import ISO, WEEKDAYS, Locale
from vault_librarian.periods.moment import format_moment, parse_moment

EN = Locale.named("en")
NAMES = ["iso", "en", "en-gb", "en-au", "de", "fr", "ru", "pl", "ja", "zh-cn", "pt", "ar", "fa"]

days = st.dates(date(1970, 1, 1), date(2067, 12, 31))
locales = st.builds(Locale.named, st.sampled_from(NAMES), st.sampled_from([None, *WEEKDAYS]))


@pytest.mark.parametrize(
    ("day", "english", "english_from_monday", "iso"),
    [
        (date(2026, 12, 27), (2027, 1), (2026, 52), (2026, 52)),
        (date(2026, 12, 28), (2027, 1), (2027, 1), (2026, 53)),
        (date(2027, 1, 3), (2027, 2), (2027, 1), (2026, 53)),
        (date(2027, 1, 4), (2027, 2), (2027, 2), (2027, 1)),
    ],
)
def test_weeks_around_new_year(
    day: date, english: tuple[int, int], english_from_monday: tuple[int, int], iso: tuple[int, int]
) -> None:
    assert EN.week_of(day) == english
    assert Locale.named("en", "Monday").week_of(day) == english_from_monday
    assert ISO.week_of(day) == iso


def test_a_week_start_moves_week_one_as_calendar_does() -> None:
    # January 1 is a Sunday, and falls in the old year once English weeks start on Monday.
    assert Locale.named("en", "monday").week_of(date(2023, 1, 1)) == (2022, 53)
    assert Locale.named("en", "locale") == EN


@pytest.mark.parametrize(
    ("name", "language", "first_weekday"),
    [
        ("ISO", "en", 0),
        ("en_US", "en", 6),
        ("en-GB", "en", 0),
        ("de-LU", "de", 0),
        ("pt", "pt", 0),
        ("pt_BR", "pt", 6),
        ("zh", "zh", 0),
        ("zh-TW", "zh", 6),
        ("no", "nb", 0),
        ("ar", "ar", 5),
    ],
)
def test_locale_names(name: str, language: str, first_weekday: int) -> None:
    locale = Locale.named(name)
    assert (locale.language, locale.first_weekday) == (language, first_weekday)


def test_mistakes_are_named() -> None:
    with pytest.raises(ValueError, match="unknown locale 'english'"):
        Locale.named("english")
    with pytest.raises(ValueError, match="unknown week start 'mon'"):
        Locale.named("en", "mon")
    with pytest.raises(ValueError, match="2027 has no week 53"):
        ISO.start_of_week(2027, 53)
    with pytest.raises(ValueError, match="no week 0"):
        ISO.start_of_week(2027, 0)


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        ("YYYY/MM-MMMM/YYYY-MM-DD-dddd", "2027/01-January/2027-01-03-Sunday"),
        ("gggg-[W]ww GGGG-[W]WW gg wo Wo", "2027-W02 2026-W53 27 2nd 53rd"),
        ("Do DDDD Qo d e E dd ddd", "3rd 003 1st 0 0 7 Su Sun"),
        ("H h k A a Hmmss S SSSS", "0 12 24 AM am 00509 0 0420"),
        ("Z ZZ X x", "-03:30 -0330 1798947309 1798947309042"),
        ("LLLL", "Sunday, January 3, 2027 12:05 AM"),
        ("l, ll", "1/3/2027, Jan 3, 2027"),
        (r"[Day L] \YYYY \L [[D]]", "Day L YYYY L [D]"),
    ],
)
def test_format(pattern: str, text: str) -> None:
    when = datetime(2027, 1, 3, 0, 5, 9, 42_000, timezone(-timedelta(hours=3, minutes=30)))
    assert format_moment(when, pattern, EN) == text


@pytest.mark.parametrize(
    ("name", "pattern", "text"),
    [
        ("en-gb", "L", "01/03/2026"),
        ("de", "dddd, Do MMMM", "Sonntag, 1. März"),
        ("fr", "Do MMMM", "1er mars"),
        ("ru", "D MMMM", "1 марта"),
        ("ru", "DD. MMMM", "01. март"),
        ("ja", "YYYY年MMMDo", "2026年3月1日"),
        ("th", "MMMM", "มีนาคม"),
        ("zh", "ddd dddd A", "周日 星期日 凌晨"),
        ("es", "D-MMM-YY, MMM", "1-mar-26, mar"),
    ],
)
def test_other_languages(name: str, pattern: str, text: str) -> None:
    assert format_moment(date(2026, 3, 1), pattern, Locale.named(name)) == text


@pytest.mark.parametrize(
    ("text", "pattern", "day"),
    [
        ("2026-03-14-SATURDAY", "YYYY-MM-DD-dddd", date(2026, 3, 14)),
        ("14th mar 26", "Do MMM YY", date(2026, 3, 14)),
        ("202603142359", "YYYYMMDDHHmm", date(2026, 3, 14)),
        ("2026-03-14T23:00-08:00", "YYYY-MM-DDTHH:mmZ", date(2026, 3, 14)),
        ("٢٠٢٦-٠٣-١٤", "YYYY-MM-DD", date(2026, 3, 14)),
        ("2024-366", "YYYY-DDDD", date(2024, 12, 31)),
        ("2026-03", "YYYY-MM", date(2026, 3, 1)),
        ("2026-Q3", "YYYY-[Q]Q", date(2026, 7, 1)),
        ("2027-W01", "gggg-[W]ww", date(2026, 12, 27)),
        ("2026-W53-summary", "GGGG-[W]WW-[summary]", date(2026, 12, 28)),
        ("2026-W53-5", "GGGG-[W]WW-E", date(2027, 1, 1)),
        ("2026/W9/2026-W9", "YYYY/[W]W/YYYY-[W]W", date(2026, 2, 23)),
        ("2027-W01 Dec 27", "gggg-[W]ww MMM D", date(2026, 12, 27)),
        # The week whose first day has this name, though it is week 1 of 2027.
        ("2026-W01", "YYYY-[W]ww", date(2026, 12, 27)),
        # No week's first day has this name, and two weeks' first days have the next.
        ("2026-W01", "YYYY-[W]WW", date(2025, 12, 29)),
        ("2024-W01", "YYYY-[W]WW", date(2024, 1, 1)),
    ],
)
def test_parse(text: str, pattern: str, day: date) -> None:
    assert parse_moment(text, pattern, EN) == day


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("2026-02-30", "YYYY-MM-DD"),
        ("0000-01-01", "YYYY-MM-DD"),
        ("2026-3-14", "YYYY-MM-DD"),
        ("2026-03-14", "YYYY-M-D"),
        ("2026-03-14\n", "YYYY-MM-DD"),
        ("2026-03-14 Standup", "YYYY-MM-DD"),
        ("2026x03x14", "YYYY.MM.DD"),
        ("2026-03-14 Monday", "YYYY-MM-DD dddd"),
        ("2025/2026-03-14", "YYYY/YYYY-MM-DD"),
        ("2026-03-14 25", "YYYY-MM-DD HH"),
        ("March 2st 2026", "MMMM Do YYYY"),
        ("2026-366", "YYYY-DDDD"),
        ("2027-W53", "GGGG-[W]WW"),
        ("9999-W53", "GGGG-[W]WW"),
        ("03-14", "MM-DD"),
    ],
)
def test_parse_is_strict(text: str, pattern: str) -> None:
    assert parse_moment(text, pattern, EN) is None


def test_a_prefix_ends_at_anything_but_a_digit() -> None:
    assert parse_moment("2026-03-14 Standup", "YYYY-MM-DD", EN, prefix=True) == date(2026, 3, 14)
    assert parse_moment("2026-03-145", "YYYY-MM-DD", EN, prefix=True) is None
    assert parse_moment("2026-3-32", "YYYY-M-D", EN, prefix=True) is None


def test_a_letter_after_a_number_is_not_taken_for_another_languages_ordinal() -> None:
    assert guess_format(["2026-03-14", "2026-03-14a"]).pattern == "YYYY-MM-DD"
    assert not is_part_of_date("3D")


def test_names_survive_decomposed_accents_and_a_missing_dot() -> None:
    decomposed = unicodedata.normalize("NFD", "1 FÉVR 2026")
    assert parse_moment(decomposed, "D MMM YYYY", Locale.named("fr")) == date(2026, 2, 1)


@settings(max_examples=300)
@given(
    days,
    locales,
    st.sampled_from(
        [
            "YYYY-MM-DD",
            "YYYY/MM-MMMM/YYYY-MM-DD-dddd",
            "ddd, Do MMM YY",
            "gggg/[W]ww/MM-DD",
            "gggg-[W]ww-dd",
            "GGGG-[W]WW-E",
            "YYYY-DDDD",
            "LLLL",
            "ll",
            "x",
        ]
    ),
)
def test_days_round_trip(day: date, locale: Locale, pattern: str) -> None:
    assert parse_moment(format_moment(day, pattern, locale), pattern, locale) == day


@settings(max_examples=300)
@given(days, locales)
def test_weeks_round_trip(day: date, locale: Locale) -> None:
    start = locale.week_start(day)
    assert ISO.week_of(day) == day.isocalendar()[:2]
    assert locale.start_of_week(*locale.week_of(day)) == start
    assert parse_moment(format_moment(day, "gggg-[W]ww", locale), "gggg-[W]ww", locale) == start

    # Two weeks can share a name that mixes calendar years with weeks, so compare the names.
    name = format_moment(start, "YYYY-[W]ww", locale)
    parsed = parse_moment(name, "YYYY-[W]ww", locale)
    assert parsed is not None
    assert format_moment(parsed, "YYYY-[W]ww", locale) == name


@settings(max_examples=300)
@given(st.dates(date(1000, 1, 1)), locales, st.text("YMDdwWgGEeQoLlHhmsSAaNyz[]\\-.( ", max_size=9))
def test_no_pattern_raises(day: date, locale: Locale, pattern: str) -> None:
    parse_moment(format_moment(day, pattern, locale), pattern, locale)


def test_english_does_not_import_pendulum() -> None:
    script = (
        "import sys\n"
        "from vault_librarian.periods.moment import parse_moment\n"
        "from vault_librarian.periods.locales import ISO\n"
        "assert parse_moment('Friday, January 1, 2027 9:00 AM', 'LLLL', ISO)\n"
        "assert 'pendulum' not in sys.modules\n"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
