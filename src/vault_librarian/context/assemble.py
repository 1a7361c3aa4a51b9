"""Shares a budget out among the parts of a context."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from functools import cache

from ..errors import InputError
from ..index.languages import languages_line
from ..index.queries import File, Index
from ..markdown.note import Note
from ..markdown.resolver import linked_name, name_of
from ..memory.projects.overview import tags_without_project
from ..memory.projects.project import Project
from ..model.calls import TOOL_SYNTAX, written_in
from ..model.caps import Cap
from ..vault.files import Vault
from ..vault.runs import last_run
from ..vault.settings import AGENTS
from .gather import Gathered
from .left_out import LeftOut
from .pack import Packing, Part, check_budget, cost_within, tags_of_notes
from .tokens import count_tokens, load_prices

load_prices()  # now, while a new process may still be waiting for its scan of the files

# First each part gets up to its share of the room that AGENTS.md, pins and a query's passages
# leave, so none starves another. Then what is unused goes round again, in the second order.
_SHARES = {
    Part.PROJECT: 0.2,
    Part.HANDOFF: 0.15,
    Part.OVERVIEW: 0.06,
    Part.TASKS: 0.17,
    Part.DECISIONS: 0.17,
    Part.DAYS: 0.3,
    Part.DISCOVERIES: 0.06,
    Part.LINKED: 0.1,
    Part.WEEKS: 0.04,
}
_SECOND_ROUND = (
    *(Part.PASSAGES, Part.DAYS, Part.AGENTS, Part.PROJECT, Part.TASKS),
    *(Part.DECISIONS, Part.DISCOVERIES, Part.LINKED, Part.OVERVIEW, Part.WEEKS),
    *(Part.ENDING, Part.TITLES),
)
# Conversations come after the first round, so what was written on purpose has had its share.
_CONVERSATION_SHARES = {Part.ENDING: 0.08, Part.TITLES: 0.02}
_RECENT = timedelta(30)  # a conversation that began earlier can wait to be indexed
PINS_SHARE = 0.4  # of the room that AGENTS.md leaves
_AGENTS_SHARE = 2 / 3
_PASSAGES_SHARE = 0.92


@dataclass(frozen=True)
class Spending:
    """What one part of a context took, and how many of its excerpts were shown and cut."""

    part: str
    tokens: int
    shown: int
    cut: int


@dataclass(frozen=True)
class Context:
    """The memory that an assistant loads."""

    text: str
    tokens: int  # an estimate that errs high
    budget: int
    parts: list[Spending]

    def __str__(self) -> str:
        return self.text

    def explain(self) -> str:
        """A chart of how the budget was spent, and what was cut."""
        rest = self.tokens - sum(part.tokens for part in self.parts)
        rows = [
            *self.parts,
            Spending("Date and what is left out", max(rest, 0), 0, 0),
            Spending("Unused", self.budget - self.tokens, 0, 0),
        ]
        lines = [f"{self.tokens:,} of {self.budget:,} tokens", ""]
        for row in rows:
            bar = "█" * math.ceil(30 * row.tokens / self.budget)
            counts = f"{row.shown} shown, {row.cut} cut" if row.shown or row.cut else ""
            lines.append(f"{row.part:<30}{bar:·<30}{row.tokens:>8,}  {counts}".rstrip())
        _, heading, cuts = self.text.rpartition("\n# Left out\n")
        return "\n".join([*lines, "", "Left out:", cuts] if heading else lines)


@written_in(TOOL_SYNTAX)  # a context is for an assistant, whoever asks to see it
def assemble(
    index: Index,
    *,
    query: str | None,
    also: list[str],
    project: Project | None,
    days: int,
    budget: int,
    until: str | None,
    cap: Cap | None,
    instructions: bool,
) -> Context:
    check_budget(budget)
    if days < 0:
        raise InputError("days cannot be negative.")
    cost = cost_within(budget, cap)
    gathered = Gathered(index, project, until, cost, budget)
    of_query = gathered.gather_passages(query, also) if query and query.strip() else []
    gathered.gather(days)
    if not instructions:
        gathered.claims[Part.AGENTS] = []
    notices = [*_notices(gathered, days), *of_query]
    text, packing = _fit(gathered, "\n".join([_date_line(gathered), *notices]))
    return Context(text, count_tokens(text), budget, _spending(gathered, packing))


def essentials(vault: Vault) -> Callable[[File], bool]:
    """A test for the notes that a context without a query is mostly made of."""
    since = str(vault.periods.today() - _RECENT)

    @cache  # only a large backlog asks
    def linked() -> set[str]:
        return {linked_name(link.target) for link in Note(vault.read(AGENTS)).links}

    def is_essential(file: File) -> bool:
        is_old = file.role == "conversation" and name_of(file.path) < since
        can_wait = is_old or file.role in ("note", "file", "ignored")
        return not can_wait or name_of(file.path) in linked()

    return is_essential


def _fit(gathered: Gathered, opening: str) -> tuple[str, Packing]:
    """The text and its packing, packed again until the note of what is left out fits too."""
    cost, budget, reserve = gathered.cost, gathered.budget, 0
    # With a query that note stays brief, because the caller has said what matters.
    most = max(budget // (30 if Part.PASSAGES in gathered.claims else 4), 90)
    while True:
        packing = _pack(gathered, budget - cost(opening) - reserve)
        body, left_out = opening + packing.render(), LeftOut(gathered, packing)
        wanted = cost(left_out.within(most))
        excess = cost(body) + wanted - budget
        if excess <= 0 or reserve > budget:
            return body + left_out.within(min(budget - cost(body), most)), packing
        reserve = max(wanted, reserve + excess)


def _pack(gathered: Gathered, room: int) -> Packing:
    packing = Packing(gathered.cost, room, tags_of_notes(gathered.index, gathered.scope))
    packing.labels, packing.homes, packing.groups = gathered.labels, gathered.homes, gathered.groups
    for part, order in gathered.orders.items():
        packing.reserve_order(part, order)

    def fill(part: Part, allowance: float) -> None:
        packing.fill(part, gathered.claims.get(part, []), allowance)

    fill(Part.AGENTS, _AGENTS_SHARE * gathered.budget)
    fill(Part.PINNED, PINS_SHARE * packing.room)
    if Part.PASSAGES in gathered.claims:
        for part in (Part.PROJECT, Part.HANDOFF):
            fill(part, _SHARES[part] / 2 * packing.room)
        fill(Part.PASSAGES, _PASSAGES_SHARE * packing.room)
    room = packing.room
    for part, share in _SHARES.items():
        fill(part, share * room)
    fill(Part.HANDOFF, packing.room)
    fill(Part.PINNED, packing.room)
    # Tasks and decisions outlast chatter. But a backlog that cannot all fit gets only some more.
    if packing.has_room_for([*gathered.claims[Part.TASKS], *gathered.claims[Part.DECISIONS]]):
        fill(Part.TASKS, packing.room)
        fill(Part.DECISIONS, packing.room)
    for part, share in _CONVERSATION_SHARES.items():
        fill(part, min(share * room, packing.room / 2))
    for part in (Part.PROJECT, Part.TASKS, Part.DECISIONS):
        fill(part, packing.room / 2)
    fill(Part.DISCOVERIES, packing.room / 4)
    for part in _SECOND_ROUND:
        fill(part, packing.room)
    return packing


def _date_line(gathered: Gathered) -> str:
    periods = gathered.index.vault.periods
    today = periods.today()
    line = f"Today is {today:%A} {today}, in week {periods.week(today).label}."
    line += f" Project: {gathered.scope or 'all'}."
    return f"{line} Memory up to {gathered.until}." if gathered.until else line


def _notices(gathered: Gathered, days: int) -> Iterator[str]:
    index = gathered.index
    if days and not (gathered.days or gathered.project or gathered.claims.get(Part.TITLES)):
        yield f"No daily notes with content in {index.vault.settings.daily_folder}/."
    if gathered.project and gathered.project.is_new:
        but = " but its conversations" * bool(gathered.claims.get(Part.TITLES))
        yield f"This repository has no memory yet{but}. The first write here makes it a project."
    elif gathered.project and (names := _former_names(index, gathered.project)):
        tags = ", ".join(f"#project/{key}" for key in names[:3])
        yield f"No entry has this project's tag, and no project has {tags}. Renamed? Call review."
    if line := languages_line(index):
        yield line
    if index.is_partial():
        yield "Only the journal is indexed so far. Other notes' decisions load from the next call."
    if (run := last_run(index.vault.root)) and not run.is_ok:
        # The cause stays out of the reply: it is another program's text, and may name anything.
        yield f"The rotation of {run.time[:10]} failed. Tell the user: `librarian schedule status`."


def _former_names(index: Index, project: Project) -> list[str]:
    """What a project may have been called, if no day speaks of it by its present name."""
    return [] if index.has_days_of(project.key) else list(tags_without_project(index))


def _spending(gathered: Gathered, packing: Packing) -> list[Spending]:
    shown = Counter(part for part, excerpts in packing.taken.values() for _ in excerpts)
    claimed = {one: part for part, claim in reversed(gathered.claims.items()) for one in claim}
    cut = Counter(part for excerpt, part in claimed.items() if not packing.holds(excerpt))
    return [
        Spending(part.value, packing.spent[part], shown[part], cut[part])
        for part in Part
        if shown[part] or cut[part]
    ]
