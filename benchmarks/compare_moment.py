"""Check date formats and week numbers against Moment itself, for every day of 2020-2035.

    npm install --prefix SOMEWHERE moment@2.30.1
    python benchmarks/compare_moment.py SOMEWHERE/node_modules/moment

Needs `node`. Exits non-zero if anything differs.
"""

import argparse
import json
import subprocess
import sys
from dataclasses import asdict, dataclass
from datetime import date, datetime, time, timedelta
from pathlib import Path
from time import perf_counter

from vault_librarian.periods.locales import WEEKDAYS, Locale
from vault_librarian.periods.moment import format_moment, parse_moment
from vault_librarian.periods.names import locale_names, table_of

MOMENT_VERSION = "2.30.1"
FIRST, LAST = date(2020, 1, 1), date(2035, 12, 31)

TOKENS = (
    "Y YY YYYY YYYYY YYYYYY y yo yy yyy yyyy N NN NNN NNNN NNNNN Q Qo M Mo MM MMM MMMM D Do DD "
    "DDD DDDo DDDD d do dd ddd dddd e E w wo ww W Wo WW gg gggg ggggg GG GGGG GGGGG A a H HH h hh "
    "k kk m mm s ss Hmm Hmmss hmm hmmss S SS SSS SSSS SSSSS SSSSSS SSSSSSS SSSSSSSS SSSSSSSSS "
    "z zz Z ZZ X x"
)
LONG_FORMATS = "LT LTS L LL LLL LLLL l ll lll llll"
ESCAPES = r"[YYYY] \YYYY \Hmm \L [L] [] [a]b] [[D]] YYY ggg MMMMM \\D YYYYMMDDTHHmmss [D"
IN_ONE_YEAR = "Locales' names, ordinals and long formats"
WEEKS = "gggg-ww-e"
LOCALES = "en ja ko zh-tw pt-br he en-gb de fr es it ru pt zh-cn ar fa"
NAMES = (
    "MMMM MMM dddd ddd dd",
    "D MMMM, dddd",
    "DD. MMMM YYYY",
    "YYYY/MM-MMMM/DD-MMM-YY",
    "MMMM Do, D MMM",
    "Do Mo Qo wo Wo do",
    "A h:mm a",
    *LONG_FORMATS.split(),
)

SCRIPT = """
const {path, cases, instants} = JSON.parse(require("fs").readFileSync(0, "utf8"));
const moment = require(path + "/min/moment-with-locales");
const texts = cases.map(({locale, week_start, pattern}) => {
    const {dow, doy} = moment.localeData(locale)._week;
    if (week_start) {
        const day = moment.localeData("en").weekdays().findIndex(
            name => name.toLowerCase() === week_start);
        moment.updateLocale(locale, {week: {dow: day}});
    }
    const written = instants.map(instant => moment(instant).locale(locale).format(pattern));
    moment.updateLocale(locale, {week: {dow, doy}});
    return written;
});
console.log(JSON.stringify(texts));
"""


@dataclass(frozen=True)
class Case:
    locale: str
    pattern: str
    week_start: str | None = None


def cases() -> dict[str, list[Case]]:
    names = sorted(set(locale_names()) - {"am-et", "ps"})  # which came after that version
    return {
        "English tokens": [Case("en", token) for token in f"{TOKENS} {LONG_FORMATS}".split()],
        "Escapes": [Case("en", pattern) for pattern in ESCAPES.split()],
        IN_ONE_YEAR: [Case(name, pattern) for name in names for pattern in NAMES],
        "Locales' weeks": [Case(name, WEEKS) for name in names],
        "Calendar week starts": [
            Case(name, WEEKS, weekday) for name in LOCALES.split() for weekday in WEEKDAYS
        ],
    }


def instants() -> list[datetime]:
    """Every day at a different local time, moved on where a clock change skips that time."""
    midnight = datetime.combine(FIRST, time())
    every_day = [
        midnight + timedelta(days=n, milliseconds=n * 7_654_321 % 86_400_000)
        for n in range((LAST - FIRST).days + 1)
    ]
    return [datetime.fromtimestamp(instant.timestamp()) for instant in every_day]


def ask_moment(package: Path, group: list[Case], times: list[datetime]) -> list[list[str]]:
    request = {
        "path": str(package),
        "cases": [asdict(case) for case in group],
        "instants": [round(instant.timestamp() * 1000) for instant in times],
    }
    reply = subprocess.check_output(
        ["node", "-e", SCRIPT], input=json.dumps(request), encoding="utf-8"
    )
    texts: list[list[str]] = json.loads(reply)
    return texts


def differences(case: Case, times: list[datetime], expected: list[str]) -> list[str]:
    """Where we write other than Moment does, or cannot read a whole date back."""
    locale = Locale.named(case.locale, case.week_start)
    locale = locale.speaking(locale.name, table_of(locale.name)["zero"])
    is_whole = case.pattern in (WEEKS, "L", "LL", "ll", "DD. MMMM YYYY")
    found = []
    for instant, theirs in zip(times, expected, strict=True):
        if (ours := format_moment(instant, case.pattern, locale)) != theirs:
            found.append(f"{instant}: {ours!r}, but Moment writes {theirs!r}")
        elif is_whole and parse_moment(theirs, case.pattern, locale) != instant.date():
            found.append(f"{instant}: {theirs!r} is not read back")
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description="Compare date formats with Moment's.")
    parser.add_argument("package", type=Path, help="the folder of npm's moment package")
    package = parser.parse_args().package.resolve()
    version = json.loads((package / "package.json").read_text(encoding="utf-8"))["version"]
    if version != MOMENT_VERSION:
        parser.error(f"Obsidian ships Moment {MOMENT_VERSION}, but this is {version}")

    failed = False
    for title, group in cases().items():
        wrong, times = 0, instants()[: 366 if title == IN_ONE_YEAR else None]
        for case, expected in zip(group, ask_moment(package, group, times), strict=True):
            if found := differences(case, times, expected):
                print(f"  {case}: {found[0]}")
                wrong += len(found)
        print(f"{title}: {len(group)} cases x {len(times)} days, {wrong} differ")
        failed |= wrong > 0

    english = Locale.named("en")
    names = [instant.date().isoformat() for instant in instants()]
    start = perf_counter()
    for name in names:
        parse_moment(name, "YYYY-MM-DD", english)
    print(f"Parsing YYYY-MM-DD: {len(names) / (perf_counter() - start):,.0f} names/s")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
