"""Merges two versions of a note that have no common base: ours, with what only theirs has.

A line is shared if both have it under the same headings and parent, and each of its repeats counts.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice, pairwise
from typing import NamedTuple

from ..errors import InputError
from ..markdown.diff import gaps, narrow_gaps
from ..markdown.edits import set_properties
from ..markdown.note import Note
from ..markdown.properties import write_value
from ..model.kinds import headline, strip_lead
from ..model.merging import as_first_written
from ..model.secrets import MASK
from ..model.tasks.fields import due_on
from .tree import ITEM, SETTINGS, TITLE, Node, read_tree

_CANDIDATES = 20  # that a line is tried against. Trying all its repeats would take quadratic time


class Merge(NamedTuple):
    text: str
    added: list[str]  # the lines of theirs that it brings
    left: list[str]  # and those that it cannot


def merge(ours: str, theirs: str) -> Merge:
    """Our text, with their lines and properties. Both texts are normalised."""
    body = _Union(ours, theirs).result()
    # A line can change what its neighbours mean, as an open code fence does.
    if body.added and any(_Union(body.text, one).result().added for one in (ours, theirs)):
        body = Merge(ours, [], body.added + body.left)
    text, added, left = _with_properties(body.text, Note(theirs))
    return Merge(text, added + body.added, left + body.left)


class _Union:
    """The merge of two bodies."""

    def __init__(self, ours: str, theirs: str) -> None:
        self.note, other = Note(ours), Note(theirs)
        has_title = all(
            heading.level > 1 or heading is note.title
            for note in (self.note, other)
            for heading in note.outline.headings
        )
        self.ours, self.theirs = (read_tree(x, has_title=has_title) for x in (self.note, other))
        self.twins = {self.ours: self.theirs}  # by our node
        self.added, self.left = list[Node](), list[Node]()

    def result(self) -> Merge:
        *_, last = self.ours.walk()
        head = self.note.text[: self.ours.start]
        tail = self.note.text[last.start + len(last.text) :]
        nodes = list(self._merged(self.ours))
        body = "".join(self._gap(above, node) + node.text for above, node in pairwise(nodes))
        if body and last is self.ours:
            head, tail = head and head.removesuffix("\n") + "\n", "\n"
        return Merge(head + body + tail, _lines(self.added), _lines(self.left))

    def _merged(self, ours: Node) -> Iterator[Node]:
        """One of our nodes, with all that stands under it in either version."""
        if not (theirs := self.twins.get(ours)):
            yield from ours.walk()
            return
        self._take_newer(ours, theirs)
        yield ours
        if not (ours.children or theirs.children):
            return
        pairs = _pairs(ours.children, theirs.children)
        self.twins |= {mine: other for other, mine in pairs.items()}
        new = _places(ours.children, theirs.children, pairs)
        items = [one for one in ours.children if one.is_item and not one.is_generated]
        model = items[0] if items else None
        for at, child in enumerate([*ours.children, None]):
            for node in new[at]:
                yield from self._taken(_styled(node, model))
            if child:
                model = child if child.is_item and not child.is_generated else model
                yield from self._merged(child)

    def _taken(self, node: Node) -> Iterator[Node]:
        """A node that only they have. Neither a secret nor a generated line can be written."""
        if node.is_typed and MASK not in node.text and node.said == node.text:
            self.added.append(node)
            yield node
            for child in node.children:
                yield from self._taken(child)
        else:
            self.left += [one for one in node.walk() if one.is_typed]

    def _take_newer(self, ours: Node, theirs: Node) -> None:
        """Settle a line that the versions have in different states, such as open and ticked."""
        if ours.key in (TITLE, SETTINGS):
            self.left += [theirs] * (ours.text.split() != theirs.text.split())
        elif ours.key != theirs.key and theirs.is_typed and not _marks(theirs) <= _marks(ours):
            if _marks(ours) <= _marks(theirs) and MASK not in theirs.text:
                self.added.append(theirs)
                ours.text = _lead(ours) + theirs.text.removeprefix(_lead(theirs))
            else:
                self.left.append(theirs)

    def _gap(self, above: Node, node: Node) -> str:
        """The white space between two nodes: as in a version that has them together, if any."""
        twin = self.twins.get(node, node)
        if node.above is above or (node.shape == "heading" and "\n\n" in node.gap):
            return node.gap if above is not self.ours or node.above is above else ""
        if twin.above is self.twins.get(above, above):
            return twin.gap
        if above.shape == node.shape and (node.follows or node.is_item):
            return node.gap if node.follows else "\n"
        return "" if above is self.ours else "\n\n"


def _pairs(ours: list[Node], theirs: list[Node]) -> dict[Node, Node]:
    """Our twin for each of their siblings that has one. The closest likeness goes first."""

    def whole(node: Node) -> str:
        return f"{node.label}\n{node.content}"

    differing = list(narrow_gaps([*map(whole, ours)], [*map(whole, theirs)]))
    gone = {ours[n] for gap in differing for n in gap.gone}
    added = {theirs[n] for gap in differing for n in gap.added}
    shared = ([x for x in theirs if x not in added], [x for x in ours if x not in gone])
    pairs = dict(zip(*shared, strict=True))
    keys: list[Callable[[Node], object]] = [whole, lambda x: (x.label, x.key), lambda x: x.key]
    for key in [*keys, _entry]:
        free, taken = defaultdict[object, dict[Node, None]](dict), set(pairs.values())
        for node in (one for one in ours if one not in taken):
            free[key(node)][node] = None
        for node in (one for one in theirs if one not in pairs):
            alike = free[key(node)]
            if twin := next((x for x in islice(alike, _CANDIDATES) if _is_twin(x, node)), None):
                pairs[node] = twin
                del alike[twin]
    return pairs


def _is_twin(ours: Node, theirs: Node) -> bool:
    """Whether two siblings are one line, perhaps before and after a tick, a pin or a reversal."""
    if ours.label and theirs.label and ours.label != theirs.label:
        return False
    if ours.key == theirs.key or _marks(ours) <= _marks(theirs) or _marks(theirs) <= _marks(ours):
        return True
    is_repeated = len({due_on(ours.key), due_on(theirs.key)} - {None}) > 1
    return as_first_written(ours.key) == as_first_written(theirs.key) and not is_repeated


def _entry(node: Node) -> object:
    """What all the states of a list item have in common."""
    if not node.is_item or node.is_generated:
        return node
    words = headline(as_first_written(node.key))
    return headline(struck[1]) if (struck := re.match("~~(.+?)~~", words)) else words


def _marks(node: Node) -> set[str]:
    """An item's words and signs. A later state of it has all those of an earlier."""
    words = strip_lead(node.key)
    box = node.key.removesuffix(words).lower().removeprefix("-").strip()
    return {*words.replace("~~", " ~~ ").split(), box, box and "[ ]"} - {""}


def _places(ours: list[Node], theirs: list[Node], pairs: dict[Node, Node]) -> dict[int, list[Node]]:
    """The siblings that only they have, by how many of ours go above them."""
    places = defaultdict[int, list[Node]](list)
    deeper = [sum(node.level >= level for node in ours) for level in range(9)]
    old, new = ([str(id(pairs.get(node, node))) for node in side] for side in (ours, theirs))
    for gone, added in gaps(old, new):
        at = gone.start
        for node in (theirs[n] for n in added if theirs[n] not in pairs):
            while at < gone.stop and (not node.follows or _goes_on(ours[at], node)):
                if node.is_item and _is_label(ours, at) and ours[at].key != node.label:
                    break  # it must not join a list such as `Rejected:`
                at += 1
            # No heading may come to stand over what is not its own.
            place = min(max(at, deeper[node.level + 1]), deeper[node.level])
            places[0 if node.key == TITLE else place].append(node)
    return {at: sorted(places[at], key=lambda x: -x.level) for at in range(len(ours) + 1)}


def _is_label(nodes: list[Node], at: int) -> bool:
    return any(one.label == nodes[at].key != nodes[at].label for one in nodes[at + 1 : at + 2])


def _goes_on(ours: Node, theirs: Node) -> bool:
    """Whether one of our lines continues the list or paragraph that theirs does."""
    return ours.follows and (ours.shape, ours.is_item) == (theirs.shape, theirs.is_item)


def _styled(node: Node, model: Node | None) -> Node:
    """A list item, given the indent and bullet of its new sibling."""
    own, wanted = ITEM.match(node.text), ITEM.match(model.text if model else "")
    if node.is_item and own and wanted and len(own[2]) == len(wanted[2]) == 1:
        node.text = own[1] + wanted[2] + node.text[own.end(2) :]
        for one in node.walk():
            one.text = re.sub(f"(?m)^{own[1]}(?=.)", wanted[1], one.text)
    return node


def _lead(node: Node) -> str:
    return found[0] if (found := ITEM.match(node.text)) else ""


def _lines(nodes: list[Node]) -> list[str]:
    return [line.strip() for node in nodes for line in node.said.split("\n") if line.strip()]


def _with_properties(text: str, other: Note) -> Merge:
    """The text with the properties, and the items of a list, that only another version has."""
    ours, theirs, added = Note(text).properties, other.properties, list[str]()
    had, has = (Counter(x.split("\n")) for x in (text[: ours.end], other.text[: theirs.end]))
    lines = [line.strip() for line in has - had if line.strip() not in ("", "---")]
    if ours.problem or theirs.problem:
        return Merge(text, [], lines)
    left = [line for line in lines if re.search(r"^#|\s#\s", line)]  # comments
    for key, value in theirs.values.items():
        own, line = ours.get(key.lower()), f"{key}: {write_value(value)}"
        typed = next((one for one in lines if one.partition(":")[0] == key), line)
        if isinstance(value, int | float) and typed.lower().split() != line.lower().split():
            left.append(typed)  # as a number, `01234` or `1.10` would be another text
            continue
        if value in (None, "", []) or write_value(value) == write_value(own):
            continue
        if own not in (None, "", []) and list in (type(own), type(value)):
            have, items = (one if isinstance(one, list) else [one] for one in (own, value))
            if (value := have + [one for one in items if one not in have]) == have:
                continue
        before = text
        if (own in (None, "") or isinstance(value, list)) and MASK not in str(value):
            with suppress(InputError):
                text = set_properties(text, {key: value})
        (left if text == before else added).append(line)
    return Merge(text, added, left)
