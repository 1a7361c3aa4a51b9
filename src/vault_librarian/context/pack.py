"""Fills a budget with excerpts, paying for each heading that an excerpt brings with it."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from ..errors import InputError
from ..index.queries import Index
from ..markdown.escaping import set_apart
from ..markdown.note import BULLET
from ..model.asides import missing_tags, with_aside
from ..model.caps import Cap
from ..model.entry import PASSAGE_BYTES, Entry, Excerpt
from ..patterns import regex
from ..vault.settings import MAX_BUDGET, MIN_BUDGET
from .blocks import GAP, block_of, kept_apart
from .tokens import count_tokens

_ITEM = regex(rf"[ \t]*{BULLET}[ \t]")
_INTRO = object()  # ends the key of an intro, which is shown and paid for as a heading is
_PATIENCE = 40  # excerpts in a row that do not fit, before a part gives up

Cost = Callable[[str], int]
Key = tuple[str, int]  # of an entry


class Group(NamedTuple):
    """How a list shows an entry apart from its note."""

    heading: str  # in place of the path, or none
    aside: str  # to end its first line with


class Part(Enum):
    """The parts of a reply, in the order shown, each with its heading."""

    AGENTS = "Instructions"
    PINNED = "Preferences and pins"
    PROJECT = "Project"
    OVERVIEW = "Projects"
    ENDING = "How the last conversation ended"
    HANDOFF = "Latest handoff"
    PASSAGES = "Passages for the query"
    DAYS = "Recent days"
    TITLES = "Conversations of recent days"
    TASKS = "Open tasks"
    DECISIONS = "Standing decisions"
    DISCOVERIES = "Discoveries"
    LINKED = "Notes that AGENTS.md links to"
    WEEKS = "Earlier weeks"
    WEEK = "The week's notes"
    WEEK_TITLES = "The week's conversations"
    RESULTS = ""


_DOCUMENTS = (Part.AGENTS, Part.PROJECT, Part.HANDOFF, Part.LINKED, Part.WEEKS)
# These load in an order that `search` can repeat, and stop at the first entry that does not fit.
LISTS = (Part.PINNED, Part.TASKS, Part.DECISIONS, Part.DISCOVERIES)


def check_budget(budget: int) -> None:
    if not MIN_BUDGET <= budget <= MAX_BUDGET:
        raise InputError(
            f"The minimum budget is {MIN_BUDGET} tokens, and the maximum {MAX_BUDGET:,}."
        )


def tags_of_notes(index: Index, project: str | None) -> Callable[[str], str] | None:
    """Where all projects are in scope, a function for those that a note's properties give it."""

    @cache
    def tags_of(path: str) -> str:
        return missing_tags(file.owners or "", path=path) if (file := index.file(path)) else ""

    return None if project else tags_of


def cost_within(budget: int, cap: Cap | None) -> Cost:
    """A function for what a text uses of the budget or of the client's cap, whichever is more."""

    @cache
    def cost(text: str) -> int:
        tokens = count_tokens(text)
        return max(tokens, math.ceil(cap.size(text) * budget / cap.limit)) if cap else tokens

    return cost


def excerpts_of(entry: Entry, cost: Cost, budget: int) -> list[Excerpt]:
    """The whole entry, or its passages if it is so large that all or nothing would be a waste."""
    whole = Excerpt.whole(entry)
    is_small = len(entry.text) * 8 < budget or cost(whole.text) <= budget // 2
    if is_small or entry.status == "superseded":  # half of that could pass for a current decision
        return [whole]
    return [one for one in whole.split(min(PASSAGE_BYTES, budget // 5)) if one.text.strip()]


class Packing:
    """The excerpts that have been taken into a reply, and the room that is left."""

    def __init__(self, cost: Cost, room: int, tags_of: Callable[[str], str] | None = None) -> None:
        self.cost, self.room, self._tags_of = cost, room, tags_of
        self.labels: dict[str, str] = {}  # what follows a note's path
        self.homes: dict[Key, Part] = {}  # for entries that several parts claim
        self.groups: dict[Key, Group] = {}
        self.spent = Counter[Part]()
        self.taken: dict[Key, tuple[Part, list[Excerpt]]] = {}
        self._headings: set[tuple[object, ...]] = set()
        self._order: dict[tuple[Part, str], int] = {}

    def fill(self, part: Part, excerpts: Iterable[Excerpt], allowance: float) -> None:
        """Take what fits, in order. A document's sections lose their end, and get no holes."""
        floor, misses = self.room - min(self.room, allowance), 0
        cut: set[tuple[str, int]] = set()
        for excerpt in excerpts:
            section = excerpt.entry.path, excerpt.entry.section_line
            if section in cut or self.holds(excerpt):
                continue
            home = part if part is Part.PASSAGES else self.homes.get(excerpt.entry.key, part)
            if self._take(home, excerpt, self.room - floor):
                misses = 0
            elif part in (*LISTS, Part.RESULTS) or (misses := misses + 1) > _PATIENCE:
                return
            elif part in _DOCUMENTS:
                cut.add(section)

    def has_room_for(self, excerpts: Iterable[Excerpt]) -> bool:
        """Whether all the excerpts would fit, not counting their headings."""
        prices = (self._price(one, []) for one in excerpts if not self.holds(one))
        return all(total <= self.room for total in accumulate(prices))

    def holds(self, excerpt: Excerpt) -> bool:
        """Whether these words are in already, under whichever part."""
        if not (taken := self.taken.get(excerpt.entry[:2])):
            return False
        return any(one.start <= excerpt.start and excerpt.end <= one.end for one in taken[1])

    def reserve_order(self, part: Part, paths: Iterable[str]) -> None:
        """Show these notes, or groups, in this order. Any others come as they are first taken."""
        for path in paths:
            self._order.setdefault((part, path), len(self._order))

    def render(self) -> str:
        def place(key: Key) -> tuple[int, ...]:
            part = self.taken[key][0]
            group = self._group(part, key)
            within = key[1] if group == key[0] else turns[key]
            # Logseq's sections end, and what follows one must not seem to be in it.
            section = self.taken[key][1][0].entry.section_line if part is Part.DAYS else 0
            return parts.index(part), self._order[part, group], section, within

        turns = {key: turn for turn, key in enumerate(self.taken)}
        parts, blocks, was_item = list(Part), [], False
        shown: tuple[object, ...] = ()
        is_open = False  # the next item would seem to stand under an intro
        for part, excerpts in map(self.taken.__getitem__, sorted(self.taken, key=place)):
            headings = dict(self._headings_of(part, entry := excerpts[0].entry))
            new = [text for key, text in headings.items() if key not in shown]
            text = block_of(*(excerpts := sorted(excerpts, key=lambda one: one.start)))
            text = with_aside(text, self._aside(part, entry.key))
            is_item, given = bool(_ITEM.match(text)), _intro_given(part, excerpts[-1])
            is_placed = new or given or (part, entry.path, entry.intro_line, _INTRO) in shown
            if is_open and not is_placed and (is_item or not was_item):
                new = [f"{GAP}\n"]
            is_close = (is_item and was_item and not new) or (new and new[0].startswith("###"))
            blocks.append("".join(["\n" if is_close else "\n\n", *new, text]))
            shown, was_item = (*headings, *given), is_item
            is_open = bool(given or (entry.intro and is_item))
        return "".join(blocks)

    def _take(self, part: Part, new: Excerpt, available: float) -> bool:
        """Add an excerpt if it fits, as one with any that it overlaps."""
        part, taken = self.taken.get(new.entry.key, (part, []))
        merged = [one for one in taken if one.start < new.end and new.start < one.end]
        apart = [one for one in taken if one not in merged] if merged else taken
        if merged:
            entry = max(new, *merged, key=lambda one: one.end).entry
            starts, ends = zip(*(one[1:] for one in (new, *merged)), strict=True)
            new = Excerpt(entry, min(starts), max(ends))
        entry = (apart or [new])[0].entry
        headings = dict(self._headings_of(part, entry))
        price = sum(self.cost(f"\n{headings[key]}") for key in headings.keys() - self._headings)
        paid = {*headings, *_intro_given(part, new)} - self._headings
        price += sum(self.cost(f"\n{GAP}\n") for key in paid if key[-1] is _INTRO)  # to end it
        price += self.cost(aside) if not taken and (aside := self._aside(part, entry.key)) else 0
        price += self._price(new, apart) - sum(self._price(one, apart) for one in merged)
        if price > available:
            return False
        self.taken[new.entry.key] = part, [*apart, new]
        self._headings.update(paid)
        self.reserve_order(part, [self._group(part, new.entry.key)])
        self.room -= price
        self.spent[part] += price
        return True

    def _price(self, excerpt: Excerpt, others: list[Excerpt]) -> int:
        follows = any(one.end == excerpt.start for one in others)
        if follows or (any(one.start == excerpt.end for one in others) and not excerpt.above()):
            return self.cost(f"{kept_apart(excerpt.entry, excerpt.words.rstrip())}\n")
        is_item = excerpt.is_whole and _ITEM.match(excerpt.entry.text)
        return self.cost(block_of(excerpt) + ("\n" if is_item else "\n\n"))

    def _group(self, part: Part, key: Key) -> str:
        """What an entry is shown under: its note's path, unless a list has a shorter way."""
        return self.groups[key].heading if part in LISTS and key in self.groups else key[0]

    def _aside(self, part: Part, key: Key) -> str:
        return self.groups[key].aside if part in LISTS and key in self.groups else ""

    def _headings_of(self, part: Part, entry: Entry) -> Iterator[tuple[tuple[object, ...], str]]:
        path, group = entry.path, self._group(part, entry.key)
        if part.value:
            yield (part,), f"# {part.value}{f' ({path})' if part is Part.AGENTS else ''}\n"
        if group and part is not Part.AGENTS:
            tags = self._tags_of(path) if self._tags_of and group == path else ""
            yield (part, group), f"## {group}{self.labels.get(group, '')} {tags}".rstrip() + "\n"
        if entry.heading and group == path:
            yield (part, path, entry.section_line), f"### {entry.heading}\n"
        if entry.intro:
            yield (part, path, entry.intro_line, _INTRO), f"{set_apart(entry.intro)}\n"


def _intro_given(part: Part, excerpt: Excerpt) -> list[tuple[object, ...]]:
    """The key of the intro that an excerpt ends with, which then need not be shown again."""
    entry = excerpt.entry
    is_given = entry.ends_in_intro and excerpt.end == len(entry.text)
    return [(part, entry.path, entry.last_line, _INTRO)] if is_given else []
