"""What the project aims for on the large vault, set against a run's figures."""

from collections.abc import Callable
from contextlib import suppress

from figures import Table

PEERS = ("qmd", "markdown-vault-mcp", "ClawVault")
SEARCH = ("search, median", "search, p95")
CONTEXT = [f"`{command}`, whole process" for command in ("context QUERY", "context", "hook")]
START = ("start to `initialize` answered", "start to first search answered")
WARM = [
    f"{call}{when}, p95"
    for call in ("search", "load_context")
    for when in ("", " just after an edit")
]


def targets(tables: dict[str, Table]) -> Table:
    table = Table("Targets", ["figure", "target", "met"])

    def get(row: str, column: str = "librarian", size: str = "large") -> float:
        return tables[size].cells[row, column].value

    def best(row: str) -> float:
        return min(get(row, peer) for peer in PEERS if (row, peer) in tables["large"].cells)

    def aim(what: str, figure: Callable[[str], float], sign: str, limit: int, *rows: str) -> None:
        for row in rows:
            with suppress(KeyError, ValueError):  # this run left it out
                value, name = figure(row), f"{row}: {what}"
                table[name, "figure"], table[name, "target"] = f"{value:,.1f}", f"{sign} {limit}"
                is_met = value >= limit if sign == "≥" else value <= limit
                table[name, "met"] = "yes" if is_met else "**no**"

    def meaning(row: str) -> float:
        return get(row, "with meaning")

    def tenfold(row: str) -> float:
        return get(row, size="tenfold")

    lead, growth = "times as fast as the best peer", "growth at ten copies"
    aim(lead, lambda row: best(row) / get(row), "≥", 2, "index from nothing", *SEARCH)
    aim(lead, lambda row: best(CONTEXT[0]) / get(row), "≥", 10, *CONTEXT)
    aim("with meaning, over the best peer", lambda row: meaning(row) / best(row), "≤", 2, *SEARCH)
    aim("ms", get, "≤", 10, "remember or append, median")
    aim("ms behind an empty server", lambda r: get(r) - get(r, "empty server"), "≤", 200, *START)
    aim("MB", get, "≤", 120, "server memory")
    aim("MB with meaning", meaning, "≤", 250, "server memory")
    aim("ms a second", get, "≤", 1, "idle CPU")
    aim("ms", get, "≤", 200, "outside edit shows in search")
    grown = ("index from nothing", "memory to index", "server memory")
    aim(growth, lambda row: tenfold(row) / get(row), "≤", 12, *grown)
    aim("ms at ten copies", tenfold, "≤", 200, *WARM, "load_context with a query, p95")
    return table
