"""Every form of link that Obsidian draws an edge for, and how to point one elsewhere."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from ..patterns import regex
from .outline import Span
from .properties import Properties
from .text import Splice

LinkKind = Literal["link", "embed", "property"]

WIKILINK = r"\[\[(?P<inner>(?:(?!\[\[|\]\])[^\n])++)\]\]"
_MARKDOWN_LINK = r"""\[(?P<label>(?:[^\[\]\n]|\[[^\[\]\n]*+\]){0,999}+)\]
    \([ ]*+(?P<url><[^<>\n]*+>|(?:[^\s()]|\([^\s()]*+\)){0,2999}+)
    (?:[ ]++(?:"[^"\n]*+"|'[^'\n]*+'))?[ ]*+\)"""
LINK = regex(f"{WIKILINK}|{_MARKDOWN_LINK}", re.VERBOSE)
_SURROGATE = regex(r"\\ud[89a-f]", re.IGNORECASE)


class Link(NamedTuple):
    target: str  # as typed, with any `#heading`
    raw: str
    kind: LinkKind
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.raw)


def find_links(text: str, prose: str, tables: list[Span]) -> Iterator[Link]:
    """The links of a body. `prose` is the text with its code and comments masked."""
    position = 0
    while found := LINK.search(prose, position):
        start, position = found.span()
        raw = text[start:position]
        if prose[start - 1 : start] == "\\" or _is_split_by_table(raw, start, tables):
            continue
        if found["label"] and "](" in found["label"]:  # an image inside a link
            position = start + 1
        if target := _target(found) if raw == found[0] else target_of(raw):
            if prose[start - 1 : start] == "!":
                yield Link(target, "!" + raw, "embed", start - 1)
            else:
                yield Link(target, raw, "link", start)


def property_links(text: str, properties: Properties) -> Iterator[Link]:
    """The links that are a property's whole value. `start` is 0 where YAML escapes hide one."""
    position = 0
    is_possible = text.find("[", 0, properties.end) >= 0 or text.find("\\", 0, properties.end) >= 0
    for value in _strings(properties.values) if is_possible else ():
        if value.startswith("[") and (target := target_of(value)):
            for raw in dict.fromkeys([value, value.replace("'", "''")]):
                if (start := text.find(raw, position, properties.end)) >= 0:
                    position = start + len(raw)
                    yield Link(target, raw, "property", start)
                    break
            else:
                yield Link(target, value, "property", 0)


def canvas_cards(text: str) -> list[dict[str, Any]]:
    """A canvas's cards: each shows a `file`, or has `text` of its own."""
    canvas = json.loads(text or "{}")
    if _SURROGATE.search(text):  # half an emoji is valid JSON, but cannot be stored
        canvas = json.loads(json.dumps(canvas, ensure_ascii=False).encode(errors="replace"))
    cards = canvas.get("nodes") if isinstance(canvas, dict) else None
    return [card for card in cards if isinstance(card, dict)] if isinstance(cards, list) else []


def target_of(raw: str) -> str | None:
    """What a link points to, or None if it is empty, external or not a link."""
    return _target(found) if (found := LINK.fullmatch(raw)) else None


def _target(found: re.Match[str]) -> str | None:
    if found["inner"]:
        target = found["inner"].partition("|")[0] or found["inner"]  # a leading pipe splits nothing
        return target.strip().removesuffix("\\").strip() or None
    url = found["url"].removeprefix("<").removesuffix(">")
    if ":" in url and not url.startswith(("./", "../")):
        return None
    if "%" in url:
        from urllib.parse import unquote

        url = unquote(url)
    return url.strip() or None


def format_link(target: str, label: str, anchor: str = "", *, is_markdown: bool = False) -> str:
    """A link to a note, whose `target` has no `.md`. The anchor starts with `#`."""
    if not is_markdown:
        return f"[[{target}{anchor}|{label}]]"
    return f"[{label}]({_as_url(f'{target}.md{anchor}')})"


def retarget(link: Link, path: str) -> Splice:
    """Point a link at another path. Its heading and label stay."""
    found = LINK.search(link.raw)
    assert found
    group = "inner" if found["inner"] else "url"
    start, typed = found.start(group), found[group]
    if group == "inner":
        typed = re.split(r"#|\\?\|", typed, maxsplit=1)[0]
    elif typed.startswith("<"):
        start, typed, path = start + 1, typed[1:-1].partition("#")[0], path.replace("%", "%25")
    else:
        typed, path = typed.partition("#")[0], _as_url(path)
    return Splice(link.start + start, link.start + start + len(typed), path)


def unlink(text: str) -> str:
    """The text as Obsidian displays it, with each link replaced by its label."""
    return LINK.sub(lambda link: (link["inner"] or link["label"]).rpartition("|")[2], text)


def _as_url(path: str) -> str:
    from urllib.parse import quote

    return re.sub(r"[\s%()<>]", lambda character: quote(character[0]), path)


def _is_split_by_table(raw: str, start: int, tables: list[Span]) -> bool:
    """Whether a link stands in a table and has an unescaped `|`, which ends its cell."""
    if not tables or "|" not in raw.replace("\\|", ""):
        return False
    before = bisect_right(tables, start, key=lambda table: table[0])
    return before > 0 and start < tables[before - 1][1]


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _strings(child)
