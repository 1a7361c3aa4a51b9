"""A Markdown report on the vault's shape, to read in Obsidian."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from datetime import date
from functools import cache
from heapq import nsmallest
from itertools import chain, groupby
from operator import attrgetter

from ..index.queries import File, Index
from ..markdown.links import unlink
from ..markdown.resolver import stem
from ..markdown.text import plural
from ..periods.dates import leading_date
from ..vault.periods import Week
from .clusters import clusters
from .garbage import collector_paused
from .graph import mermaid

_HUBS = 10
_CLUSTERS = 8
_WEEKS = 12
_DRAWN_NOTES = 25
_DRAWN_LINKS = 50
_BAR = 20


_Pairs = Collection[tuple[str, str]]  # a note, and one that it links to


@collector_paused()
def report(index: Index) -> str:
    # The index, templates and summaries link by rote, and would pass for hubs.
    files = index.files("note", "project", "daily")
    paths, topics = {one.path for one in files}, {one.path for one in files if one.role != "daily"}
    pairs = list(_connections(index, paths))
    between_topics = [pair for pair in pairs if topics.issuperset(pair)]
    sections = {
        "Hubs": list(_hubs(index, pairs, topics)),
        "Clusters": list(_clusters(index, between_topics)),
        "Growth by week": list(_growth(index, files)),
        "Core graph": list(_picture(between_topics)),
    }
    lines = [
        f"# Vault report, {index.vault.periods.today()}",
        "",
        f"{plural(len(files), 'note')}, with {plural(len(pairs), 'connection')} "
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


def _growth(index: Index, files: list[File]) -> Iterator[str]:
    """The latest weeks in which notes were added."""
    periods, day_in = index.vault.periods, cache(_day_in)
    today, days = periods.today(), Counter[date | None]()
    stated = index.values_of("created"), index.values_of("date created")
    for file in files:
        known = (file.day, *(one.get(file.path) for one in stated), file.date)
        days[next(filter(None, map(day_in, known)), None)] += 1
    added = Counter[Week]()
    for day, count in days.items():
        if day and day.year > 1000 and day <= today:
            added[periods.week(day)] += count
    weeks = sorted(added)[-_WEEKS:]
    if weeks:
        yield from ("| Week | New notes | Total | |", "| --- | ---: | ---: | --- |")
    for week in weeks:
        total = sum(count for other, count in added.items() if other <= week)
        bar = "█" * max(1, _BAR * added[week] // max(added[one] for one in weeks))
        yield f"| {week.label} | {added[week]:,} | {total:,} | {bar} |"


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
