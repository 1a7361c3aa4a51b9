"""Time `librarian rotate` on a simulated five years, and check that no memory is lost.

    python benchmarks/five_years.py [FOLDER]

Each figure is for the whole process. With a FOLDER, the vault is left there to look at.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path

FIRST_DAY, TODAY = date(2022, 1, 3), date(2027, 1, 6)
PROJECTS = ("billing", "gateway", "search", "mobile")
VERBS = ("Batch", "Cache", "Retry", "Split", "Index", "Measure", "Migrate", "Compress", "Throttle")
THINGS = ("uploads", "invoices", "webhooks", "sessions", "exports", "queries", "alerts", "backups")
REASONS = (
    "the queue grew all night",
    "the nightly job ran for an hour",
    "two customers saw stale totals",
    "the old library is no longer kept up",
    "it halves the memory that a worker needs",
)


@dataclass
class Simulation:
    """Five days in seven use our headings, and the weekend is free-form."""

    chance: random.Random = field(default_factory=lambda: random.Random(5))
    open_tasks: list[str] = field(default_factory=list)
    decisions: list[str] = field(default_factory=list)
    count: int = 0

    def words(self) -> str:
        self.count += 1
        return f"{self.chance.choice(VERBS)} the {self.chance.choice(THINGS)} n{self.count}x"

    def sentence(self) -> str:
        return f"{self.words()}, as {self.chance.choice(REASONS)}."

    def task(self, day: date, tag: str) -> str:
        words = self.words()
        if self.chance.random() < 0.03:
            self.open_tasks.append(words)
            return f"- [ ] {words} {tag}"
        finished = min(day + timedelta(self.chance.randrange(10)), TODAY)
        return f"- [x] {words} {tag} ✅ {finished}"

    def decision(self, tag: str) -> str:
        words = self.words()
        text = f"- {words} {tag}\n  - Why: {self.chance.choice(REASONS)}"
        if self.chance.random() < 0.1:
            return f"{text}\n  - Superseded by a later decision"
        self.decisions.append(words)
        return text

    def note(self, day: date) -> str:
        blocks = [f"# {day}", f"[[{day - timedelta(1)}]] · [[{day + timedelta(1)}]]"]
        if day.weekday() >= 5:
            return "\n\n".join([*blocks, *(self.sentence() for _ in range(6))]) + "\n"
        tag = f"#project/{self.chance.choice(PROJECTS)}"
        sections = {
            "Focus": [f"- {self.words()}"],
            "Key Decisions": [self.decision(tag)],
            "Discoveries": [f"- {self.sentence()} {tag}"],
            "Action Items": [self.task(day, tag) for _ in range(2)],
            "Session Notes": [f"- {self.sentence()}" for _ in range(6)],
        }
        blocks += [f"## {title}\n\n" + "\n".join(lines) for title, lines in sections.items()]
        return "\n\n".join(blocks) + "\n"


def librarian(*arguments: str, today: date = TODAY) -> str:
    command = [sys.executable, "-m", "vault_librarian", *arguments]
    environment = os.environ | {"LIBRARIAN_NOW": f"{today}T10:00:00+00:00"}
    return subprocess.run(
        command, env=environment, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def timed(label: str, today: date = TODAY) -> None:
    started, before = time.perf_counter(), os.times()
    report = librarian("rotate", today=today).partition("\n")[0]
    elapsed, after = time.perf_counter() - started, os.times()
    cpu = sum(after[2:4]) - sum(before[2:4])
    print(f"{label:<16}{elapsed:6.2f} s, {cpu:5.2f} s of CPU   {report}")


def measure(folder: Path) -> None:
    vault, simulation = folder / "vault", Simulation()
    os.environ.update(
        LIBRARIAN_HOME=str(folder / "home"), LIBRARIAN_VAULT=str(vault), LIBRARIAN_EMBEDDINGS="off"
    )
    librarian("init", str(vault))
    for name in PROJECTS:
        librarian("project", "save", name)
    (vault / "daily").mkdir(exist_ok=True)
    days = [FIRST_DAY + timedelta(n) for n in range((TODAY - FIRST_DAY).days)]
    size = sum(
        (vault / f"daily/{day}.md").write_bytes(simulation.note(day).encode()) for day in days
    )
    print(f"{len(days):,} days, {size / 1e6:.1f} MB")

    timed("From scratch")
    for _ in range(5):
        timed("Nothing to do")
    timed("A week later", TODAY + timedelta(7))

    context = json.loads(librarian("context", "--budget", "200000", "--format", "json"))["text"]
    for name, wanted in [
        ("open tasks", simulation.open_tasks),
        ("decisions", simulation.decisions),
    ]:
        print(f"{sum(one in context for one in wanted):,} of {len(wanted):,} {name} are loaded")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(sys.argv[1] if sys.argv[1:] else scratch).resolve())
