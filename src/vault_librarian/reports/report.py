"""A Markdown report on the vault's shape, to read in Obsidian."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from datetime import date
from functools import cache
from heapq import nsmallest
from itertools import chain, groupby
from operator import attrgetter

from ..index.background import in_background
from ..index.queries import Index
from ..markdown.links import unlink
from ..markdown.resolver import stem
from ..markdown.text import plural
from ..periods.dates import leading_date
from ..vault.files import Role
from ..vault.periods import Week, is_in_calendar
from .clusters import clusters
from .garbage import collector_paused
from .graph import mermaid

_HUBS = 10
_CLUSTERS = 8
_WEEKS = 12
_DRAWN_NOTES = 25
_DRAWN_LINKS = 50
_BAR = 20
# The index, templates and summaries link by rote, and would pass for hubs.
_ROLES: tuple[Role, ...] = ("note", "project", "daily")

_Pairs = Collection[tuple[str, str]]  # a note, and one that it links to


@collector_paused()
def report(index: Index) -> str:
    with in_background(index, _growth) as growth:
        roles = index.roles()
        paths = {path for path, role in roles.items() if role in _ROLES}
        topics = {path for path in paths if roles[path] != "daily"}
        pairs = list(_connections(index, paths))
        between_topics = [pair for pair in pairs if topics.issuperset(pair)]
        sections = {
            "Hubs": list(_hubs(index, pairs, topics)),
            "Clusters": list(_clusters(index, between_topics)),
            "Growth by week": growth(),
            "Core graph": list(_picture(between_topics)),
        }
    lines = [
        f"# Vault report, {index.vault.periods.today()}",
        "",
        f"{plural(len(paths), 'note')}, with {plural(len(pairs), 'connection')} "
        f"between them. Without any: {len(paths.difference(chain.from_iterable(pairs))):,}.",
    ]
    for title, body in sections.items():
        lines += ["", f"## {title}", "", *(body or ["None yet."])]
    return "\n".join(lines)


def _connections(index: Index, paths: set[str]) -> Iterator[tuple[str, str]]:
    """Each of these notes with each other one that it links to."""
    resolve = index.names.of_all_files().resolve
    for source, links in groupby(index.links(), attrgetter("source")):
        if source in paths:
            targets = dict.fromkeys([resolve(link.target, source) for link in links])
            yield from ((source, one) for one in targets if one != source and one in paths)


def _hubs(index: Index, pairs: _Pairs, topics: set[str]) -> Iterator[str]:
    outward, inward = Counter(path for path, _ in pairs), Counter(path for _, path in pairs)
    hubs = nsmallest(_HUBS, topics & inward.keys(), key=lambda path: (-inward[path], path))
    if hubs:
        yield from ("| Note | Linked from | Links to |", "| --- | ---: | ---: |")
    for path in hubs:
        yield f"| {_link(index, path)} | {inward[path]} | {outward[path]} |"


def _clusters(index: Index, pairs: _Pairs) -> Iterator[str]:
    """Notes that link to each other more than to the rest, named by the best linked."""
    degrees = Counter(chain.from_iterable({(a, b) if a < b else (b, a) for a, b in pairs}))
    for cluster in nsmallest(_CLUSTERS, clusters(pairs), key=lambda one: (-len(one), min(one))):
        best = nsmallest(4, cluster, key=lambda path: (-degrees[path], path))
        links = ", ".join(_link(index, path) for path in best)
        yield f"- {plural(len(cluster), 'note')} around {links}"


def _growth(index: Index) -> list[str]:
    """The latest weeks in which notes were added."""
    periods, day_in = index.vault.periods, cache(_day_in)
    today, days = periods.today(), Counter[date | None]()
    stated = index.values_of("created"), index.values_of("date created")
    for file in index.files(*_ROLES):
        known = (file.day, *(one.get(file.path) for one in stated), file.date)
        days[next(filter(None, map(day_in, known)), None)] += 1
    added = Counter[Week]()
    for day, count in days.items():
        if day and is_in_calendar(day) and day <= today:
            added[periods.week(day)] += count
    weeks = sorted(added)[-_WEEKS:]
    lines = ["| Week | New notes | Total | |", "| --- | ---: | ---: | --- |"] if weeks else []
    for week in weeks:
        total = sum(count for other, count in added.items() if other <= week)
        bar = "█" * max(1, _BAR * added[week] // max(added[one] for one in weeks))
        lines.append(f"| {week.label} | {added[week]:,} | {total:,} | {bar} |")
    return lines


def _picture(pairs: _Pairs) -> Iterator[str]:
    if linked := set(chain.from_iterable(pairs)):
        yield from ("```mermaid", mermaid(linked, pairs, _DRAWN_NOTES, _DRAWN_LINKS), "```")


def _day_in(text: str | None) -> date | None:
    found = leading_date(unlink(text or ""))
    return found[0] if found else None


def _link(index: Index, path: str) -> str:
    """A link, or else plain text where the name would break out of one."""
    if re.search(r"[\[\]|#^<`$\x00-\x1f]|%%", path):
        return re.sub(r"[^\w ]", lambda mark: f"&#{ord(mark[0])};", stem(path))
    if index.vault.settings.markdown_links:
        return index.names.link(path, stem(path))
    return f"[[{index.names.resolver.link_text(path)}]]"
