"""Rewrites a generated region, and loses nothing that the person typed in it."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable

from ..markdown.escaping import is_closed
from ..markdown.note import Note
from ..markdown.text import Splice, normalise, splice
from ..model.kinds import PROJECT_TAG
from ..model.marks import is_twin, marks_in
from ..model.regions import (
    MARKER,
    PROSE,
    SUMMARY,
    WITHHELD,
    Line,
    Region,
    digest,
    find_regions,
    fingerprint,
    joint_fingerprint,
    read_lines,
)

_CALLOUT = "[!note]- Held back from the assistant: edited copies, and text whose source is gone"
_MOST_PROSE_LINES = 8  # that get a fingerprint each, by which a line typed among them is told

Hold = Callable[[list[Line]], bool]
"""Whether an item that is no longer generated has to be kept, in the withheld region."""


def set_region(
    saved: str, name: str, text: str, key: str = "", hold: Hold = lambda item: False
) -> str:
    """The note with a region rewritten, or added. A new one goes at the end, or prose on top."""
    whole = normalise(saved)
    regions = {region.name: region for region in reversed(_live_regions(whole))}
    if not (old := regions.get(name)):
        below = regions.get(SUMMARY) if name == PROSE else None
        return _add(saved, render_region(name, text, key), below) if text.strip() else saved
    if marks := list(marks_in(old)):  # a struck line stands in for the one that would say so too
        lines = text.split("\n")
        text = "\n".join(line for line in lines if not is_twin(line, marks))
    fresh = {fingerprint(line.text) for line in read_lines(name, text)}
    held = _held_lines(old, fresh, hold)
    splices = [Splice(old.start, old.end, render_region(name, text, key, old.lines))]
    if withheld := regions.get(WITHHELD):
        before = withheld_lines(withheld)
        if (held := _pruned([*before, *held], fresh)) != before or not held:
            splices.append(_holding(whole, withheld, held))
    elif held := _pruned(held, fresh):
        splices.append(Splice(old.end, old.end, f"\n\n{_withheld_region(held)}"))
    is_same = all(whole[start:end] == new for start, end, new in splices)
    return saved if is_same else splice(saved, splices)


def with_withheld_pruned(saved: str) -> str:
    """The note less the headings that hold nothing back any more, and less an empty callout."""
    whole, splices = normalise(saved), []
    for region in (one for one in _live_regions(whole) if one.name == WITHHELD):
        before = withheld_lines(region)
        if (held := _pruned(before, set())) != before or not held:
            splices.append(_holding(whole, region, held))
    return splice(saved, splices)


def render_region(name: str, text: str, key: str = "", old: list[Line] | None = None) -> str:
    """A region with its markers. Each `old` line of the person's stays below what it followed."""
    text = re.sub(r"[ \t]+$", "", text.replace(MARKER, "<!-- ").strip("\n"), flags=re.MULTILINE)
    fresh = [line.text for line in read_lines(name, text)]
    prints = Counter(fingerprint(line) for line in fresh if line)
    own = _own_lines(old or [], prints)
    loose, body, seen = own.pop(None, []), [], Counter[str]()
    for line in fresh:
        body.append(line)
        if line and own:
            seen[mark := fingerprint(line)] += 1
            body += own.get((mark, seen[mark]), [])
    parts = ["\n".join(lines).strip("\n") for lines in (loose, body)]
    inside = "\n\n".join(filter(None, parts[::-1] if name == PROSE else parts))
    checks = [_fingerprints(name, inside, prints), key or digest(text.encode())]
    is_bare = not text and len(checks[0]) == len(checks[1])
    end = " ".join([f"{MARKER}end {name}", *([] if is_bare else checks), "-->"])
    return "\n\n".join(filter(None, [f"{MARKER}begin {name} -->", inside, end]))


def withheld_lines(region: Region) -> list[str]:
    """What a withheld region holds, without the callout around it."""
    lines = (re.sub(r"^> ?", "", one) for line in region.lines for one in line.text.split("\n"))
    return [one for one in lines if one.strip() and "Held back from the assistant:" not in one]


def as_markdown(lines: list[str]) -> str:
    """Lines as blocks, with a blank line wherever a list does not go on."""
    is_item = [bool(re.match(r"\s|[-*+|]", line)) for line in lines]
    gaps = ("\n" if n and is_item[n] and is_item[n - 1] else "\n\n" for n in range(len(lines)))
    return "".join(gap + line for gap, line in zip(gaps, lines, strict=True)).lstrip("\n")


def _live_regions(text: str) -> list[Region]:
    """The regions that are not quoted in a code block."""
    regions = find_regions(text)
    if not regions or not re.search("```|~~~|\n    <!--", text[: regions[-1].start + 8]):
        return regions
    comments = {text.rfind("\n", 0, start) + 1 for start, _ in Note(text).outline.comments}
    return [region for region in regions if region.start in comments]


def _add(saved: str, region: str, below: Region | None) -> str:
    note = Note(saved)
    at = below.start if below else note.outline.blocks[-1].start if note.outline.blocks else None
    if at is not None and (below or not is_closed(note.text[at:])):  # it would swallow the markers
        return splice(saved, [Splice(at, at, f"{region}\n\n")])
    end = len(note.text)
    gap = "\n" * (2 - (end - len(note.text.rstrip("\n")))) if end else ""
    return splice(saved, [Splice(end, end, f"{gap}{region}\n")])


def _own_lines(old: list[Line], fresh: Counter[str]) -> dict[tuple[str, int] | None, list[str]]:
    """The person's lines, by the nearest line above that stays: its print, and which of several."""
    own: dict[tuple[str, int] | None, list[str]] = defaultdict(list)
    anchor, gap, seen = None, list[str](), Counter[str]()
    heading = ""  # a generated one that has gone stays for an entry typed right below it
    for line in old:
        if not line.text.strip():
            gap.append(line.text)
            continue
        seen[mark := fingerprint(line.text)] += 1
        if seen[mark] <= fresh[mark]:
            anchor, heading = (mark, seen[mark]), ""
        elif line.role in ("typed", "mark"):
            is_entry = bool(heading) and line.role == "typed" and line.text[0] not in " \t#"
            own[anchor] += ["", heading, *gap, line.text] if is_entry else [*gap, line.text]
            heading = ""
        else:
            heading = line.text if line.text.startswith("#") and not fresh[mark] else ""
        gap = []
    return own


def _fingerprints(name: str, inside: str, fresh: Counter[str]) -> str:
    """The marker's fingerprints: of all generated lines, and of each whose shape misleads."""
    lines = [line for line in read_lines(name, inside) if line.text.strip() and line.role != "mark"]
    generated = [line for line in lines if fingerprint(line.text) in fresh]
    misfits = [
        fingerprint(line.text)
        for line in lines
        if (line.role == "typed") == (fingerprint(line.text) in fresh)
    ]
    if name == PROSE and len(misfits) > _MOST_PROSE_LINES:
        misfits = []
    return joint_fingerprint(generated) + "".join(dict.fromkeys(misfits))


def _held_lines(old: Region, fresh: set[str], hold: Hold) -> list[str]:
    """The copies that have to be kept, each below a heading that gives its kind and project."""
    held, title, tags = list[str](), "Prose" if old.name == PROSE else "", ""
    last_heading = ""
    for item in old.items:
        first = item[0]
        if first.role == "frame" and first.text.startswith("#"):
            tags = " ".join(PROJECT_TAG.findall(first.text))
            title = title if tags else first.text.lstrip("# ")
        copies = [line for line in item if line.role == "copy" and MARKER not in line.text]
        if any(fingerprint(line.text) not in fresh for line in copies) and hold(item):
            heading = f"## {title} {tags}".rstrip()
            if title and heading != last_heading:
                held.append(last_heading := heading)
            held += [one for line in copies for one in line.text.split("\n")]
    return held


def _pruned(lines: list[str], fresh: set[str]) -> list[str]:
    """Held lines, less the items that are generated again and the headings left with nothing."""
    kept, seen = list[str](), set[str]()
    for item in re.findall(r"(?m)^.+(?:\n[ \t].*)*", "\n".join(lines)):
        is_heading = item.startswith("## ")
        if is_heading and kept and kept[-1].startswith("## "):
            kept.pop()
        if is_heading or (
            item not in seen and not fresh.issuperset(map(fingerprint, item.split("\n")))
        ):
            kept.append(item)
        seen.add(item)
    kept = kept[:-1] if kept and kept[-1].startswith("## ") else kept
    return [line for item in kept for line in item.split("\n")]


def _holding(text: str, withheld: Region, lines: list[str]) -> Splice:
    start = withheld.start if lines else len(text[: withheld.start].rstrip())
    return Splice(start, withheld.end, _withheld_region(lines))


def _withheld_region(lines: list[str]) -> str:
    quoted = re.sub("(?m)^", "> ", f"{_CALLOUT}\n{as_markdown(lines)}").replace("> \n", ">\n")
    return (
        f"{MARKER}begin {WITHHELD} -->\n\n{quoted}\n\n{MARKER}end {WITHHELD} -->" if lines else ""
    )
