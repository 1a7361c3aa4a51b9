"""Figures, and the Markdown tables that show them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median

from .processes import Timing


@dataclass(frozen=True)
class Figure:
    value: float
    unit: str
    cpu: float | None = None

    def __str__(self) -> str:
        cpu = "" if self.cpu is None else f" ({_rounded(self.cpu)})"
        return f"{_rounded(self.value)} {self.unit}{cpu}"


def middle(timings: Sequence[Timing]) -> Figure:
    wall, cpu = median(one.wall for one in timings), median(one.cpu for one in timings)
    return Figure(1000 * wall, "ms", 1000 * cpu)


def p95(timings: Sequence[Timing]) -> Figure:
    rank = math.ceil(0.95 * len(timings)) - 1
    wall, cpu = sorted(one.wall for one in timings), sorted(one.cpu for one in timings)
    return Figure(1000 * wall[rank], "ms", 1000 * cpu[rank])


@dataclass
class Table:
    title: str
    columns: Sequence[str]
    cells: dict[tuple[str, str], Figure | str] = field(default_factory=dict)

    def __setitem__(self, row_and_column: tuple[str, str], cell: Figure | str) -> None:
        self.cells[row_and_column] = cell

    def __str__(self) -> str:
        lines = [["", *self.columns], ["---", *["--:"] * len(self.columns)]]
        for row in dict.fromkeys(row for row, _ in self.cells):
            lines.append([row, *(str(self.cells.get((row, one), "")) for one in self.columns)])
        return f"## {self.title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _rounded(value: float) -> str:
    return f"{value:,.{(abs(value) < 100) + (abs(value) < 2)}f}"
