"""What the project aims for on the large vault, set against a run's figures."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from . import idle
from .doors import DOORS
from .figures import Figure, Table
from .hooks import START as START_HOOKS
from .peers import MEANING, OURS

PEERS = ("qmd", "markdown-vault-mcp", "ClawVault")
SEARCH = ("search where all found one, median", "search where all found one, p95")
CONTEXT = ("`context`, whole process", "`hook`, whole process", f"{START_HOOKS}, median")
START = ("start to `initialize` answered", "start to first search answered")
WARM = [
    f"{call}{when}, p95"
    for call in ("search", "load_context")
    for when in ("", " just after an edit")
]


def targets(tables: dict[str, Table], release: str | None) -> Table:
    table = Table("Targets", ["figure", "target", "met"])

    def get(row: str, column: str = OURS, size: str = "large") -> float:
        return tables[size].cells[row, column].value

    def best(row: str) -> float:
        return min(get(row, peer) for peer in PEERS if (row, peer) in tables["large"].cells)

    def aim(what: str, figure: Callable[[str], float], sign: str, limit: int, *rows: str) -> None:
        for row in rows:
            with suppress(KeyError, ValueError, AttributeError):  # left out, or failed
                value, name = figure(row), f"{row}: {what}"
                table[name, "figure"], table[name, "target"] = f"{value:,.2f}", f"{sign} {limit}"
                is_met = value >= limit if sign == "≥" else value <= limit
                table[name, "met"] = "yes" if is_met else "**no**"

    def meaning(row: str) -> float:
        return get(row, MEANING)

    def tenfold(row: str) -> float:
        return get(row, size="tenfold")

    def lead_over(column: str | None) -> Callable[[str], float]:
        return lambda row: get(row, column) / get(row)

    def together(row: str) -> float:
        return get(row, "together", "large servers")

    def operation(row: str, door: str, size: str = "tenfold") -> float:
        return get(row, door, f"{size} operations")

    def growths() -> dict[str, float]:
        """Each operation's growth at ten copies, through the door where that is greatest."""
        found: dict[str, float] = {}
        for (row, door), cell in tables["tenfold operations"].cells.items():
            if door in DOORS and isinstance(cell, Figure):
                found[row] = max(found.get(row, 0), cell.value / operation(row, door, "large"))
        return found

    growth = "growth at ten copies"
    aim(f"times as fast as {release}", lead_over(release), "≥", 2, *CONTEXT)
    aim("times as fast as qmd", lead_over("qmd"), "≥", 3, "index from nothing")
    aim("times as fast as the best peer", lambda row: best(row) / get(row), "≥", 3, *SEARCH)
    aim("times as fast as qmd", lead_over("qmd"), "≥", 1, "`search`, whole process")
    for door in "command line", "library":
        slowest = partial(operation, door=door)
        aim(f"ms at ten copies, by the {door}", slowest, "≤", 3000, "`review`", "`report`")
    with suppress(KeyError, AttributeError):
        most = max((found := growths()).values())
        aim(growth, found.get, "≤", 10, *(row for row in found if found[row] >= min(most, 10)))
    aim("MB for ten servers", together, "≤", 1300, idle.MEMORY)
    aim("ms a second for ten servers", together, "≤", 1, idle.CPU)
    queried = "`context QUERY`, whole process"
    aim("times as fast as the best peer", lambda row: best(row) / get(row), "≥", 10, queried)
    aim("with meaning, over the best peer", lambda row: meaning(row) / best(row), "≤", 2, *SEARCH)
    aim("ms", get, "≤", 10, "remember or append, median")
    aim("ms behind an empty server", lambda r: get(r) - get(r, "empty server"), "≤", 200, *START)
    aim("MB", get, "≤", 120, "server memory")
    aim("MB with meaning", meaning, "≤", 250, "server memory")
    aim("ms a second", get, "≤", 1, "idle CPU")
    aim("ms", get, "≤", 200, "outside edit shows in search")
    grown = ("index from nothing", "memory to index", "server memory")
    aim(growth, lambda row: tenfold(row) / get(row), "≤", 10, *grown)
    aim("ms at ten copies", tenfold, "≤", 200, *WARM, "load_context with a query, p95")
    return table
