"""Changes a list property item by item, so that its layout, quotes and comments stay."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import yaml

from ...patterns import regex
from ..diff import narrow_gaps
from ..text import Splice, line_end, splice
from . import write_value

_DASH = regex(r"^[ \t]*-[ \t]*", re.MULTILINE)
_COMMA = regex(r"(?:\s|#.*+)*+(,[ \t]*)")
_REST_OF_LINE = regex(r"[ \t]*,?[ \t]*(?:#.*)?\n")


class _Item(NamedTuple):
    start: int
    end: int
    line: int | None = None  # where its first line starts, if no other item shares its lines
    lead: str = ""  # what a new line beside it begins with
    comma: tuple[int, int] | None = None  # the one after it, with any spaces


def list_splices(text: str, at: int, old: Any, new: list[Any]) -> list[Splice]:
    """The splices that turn the value after the colon that ends at `at` from `old` into `new`.

    The caller checks the outcome, since YAML has forms that this does not know.
    """
    # PyYAML's own parser counts in characters. Blank lines above a key keep the offsets.
    events = islice(yaml.parse("\n" * (at - 2) + "k:" + text[at:], yaml.BaseLoader), 4, None)
    try:
        opening: Any = next(events)
        is_list = isinstance(opening, yaml.SequenceStartEvent)
        is_flow = not is_list or bool(opening.flow_style)
        start, end = opening.start_mark.index, opening.end_mark.index
        items = list(_items(text, events, at, is_flow)) if is_list else [_Item(start, end)]
    except yaml.YAMLError:
        return []
    before, after = (
        [*map(write_value, old if isinstance(old, list) else [old])],
        [*map(write_value, new)],
    )
    if not items:
        return [Splice(end, end, ", ".join(after))]
    if len(items) != len(before):  # an alias stands for the list
        return []
    splices = []
    for gone, came in narrow_gaps(before, after):
        values = after[came.start : came.stop]
        splices += [_renamed(text, items[n], one) for n, one in zip(gone, values, strict=False)]
        splices += _removed(text, items, min(gone.start + len(values), gone.stop), gone.stop)
        if added := values[len(gone) :]:
            splices.append(_added(text, items, gone.stop, added, is_flow))
    if not is_list:
        return [Splice(start, end, f"[{splice(text[:end], splices)[start:]}]")]
    if not new and not is_flow:  # with no items left, it would read as null
        splices.append(Splice(at, at, " []"))
    return splices


def _items(text: str, events: Iterator[Any], end: int, is_flow: bool) -> Iterator[_Item]:
    """Where each item stands, in the list that follows the offset `end`."""
    inside: list[bool] = []  # for each collection that is open, whether it ends with a bracket
    for event in events:
        if not inside:
            if isinstance(event, yaml.SequenceEndEvent):
                return
            start, previous = event.start_mark.index, end
        if isinstance(event, yaml.CollectionStartEvent):
            inside.append(bool(event.flow_style))
        elif not isinstance(event, yaml.CollectionEndEvent) or inside.pop():
            end = start + len(text[start : event.end_mark.index].rstrip())
        if inside:
            continue
        if is_flow:
            _, newline, lead = text[previous:start].rpartition("\n")
            is_alone = newline and not lead.strip() and _REST_OF_LINE.match(text, end)
            line, comma = start - len(lead) if is_alone else None, _COMMA.match(text, end)
            yield _Item(start, end, line, lead, comma.span(1) if comma else None)
        elif dash := _DASH.search(text, previous):
            yield _Item(start, end, dash.start(), dash[0] + " " * dash[0].endswith("-"))


def _renamed(text: str, item: _Item, value: str) -> Splice:
    if item.start == item.end:  # a dash alone
        return Splice(item.start - 1, item.end, f"{text[item.start - 1]} {value}")
    quote = text[item.start] if text[item.start] in "'\"" else ""
    is_plain_text = value[0].isalpha() and value not in ("true", "false", "null")
    return Splice(item.start, item.end, quote + value + quote if is_plain_text else value)


def _removed(text: str, items: list[_Item], first: int, stop: int) -> Iterator[Splice]:
    for item in items[first:stop]:
        if item.line is None:
            yield Splice(item.start, item.comma[1] if item.comma else item.end, "")
        else:
            yield Splice(item.line, line_end(text, item.end) + 1, "")
    if 0 < first < stop and not items[stop - 1].comma and (comma := items[first - 1].comma):
        yield Splice(comma[0], comma[1] if comma[1] == items[first].start else comma[0] + 1, "")


def _added(text: str, items: list[_Item], place: int, values: list[str], is_flow: bool) -> Splice:
    """The splice that puts values before the item at `place`, laid out like their neighbour."""
    item, comma = items[max(place - 1, 0)], "," * is_flow
    if item.line is None:
        is_tight = items[0].comma and text[slice(*items[0].comma)] == "," and len(items) > 1
        gap = "," if is_tight else ", "
        if place:
            return Splice(item.end, item.end, gap + gap.join(values))
        return Splice(item.start, item.start, gap.join(values) + gap)
    lines = f"{comma}\n".join(item.lead + value for value in values)
    if not place:
        return Splice(item.line, item.line, f"{lines}{comma}\n")
    end = line_end(text, item.end)
    if is_flow and not item.comma:
        return Splice(item.end, end + 1, f",{text[item.end : end]}\n{lines}\n")
    return Splice(end + 1, end + 1, f"{lines}{comma}\n")
