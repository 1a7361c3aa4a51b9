"""How a vault writes its tasks: the Tasks plugin's settings, and whether Logseq keeps it."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..kinds import Status

_STATUS_OF_TYPE: dict[str, Status] = {"DONE": "done", "CANCELLED": "cancelled", "NON_TASK": ""}


class Symbol(NamedTuple):
    """What the character in a checkbox means, and which one a click turns it into."""

    mark: str
    type: str  # the plugin's: TODO, IN_PROGRESS, ON_HOLD, DONE, CANCELLED or NON_TASK
    next: str

    @property
    def status(self) -> Status:
        return _STATUS_OF_TYPE.get(self.type, "open")


_USUAL = (
    Symbol(" ", "TODO", "x"),
    Symbol("x", "DONE", " "),
    Symbol("X", "DONE", " "),
    Symbol("/", "IN_PROGRESS", "x"),
    Symbol("-", "CANCELLED", " "),
)


class TaskSettings(NamedTuple):
    has_plugin: bool = False
    symbols: tuple[Symbol, ...] = _USUAL  # of two with one mark, the first counts
    global_filter: str = ""  # text without which a checkbox is no task
    is_dataview: bool = False  # fields are written as `[due:: …]`, and not with emoji
    sets_created: bool = False
    sets_done: bool = True
    sets_cancelled: bool = True
    recurs_below: bool = False
    drops_scheduled: bool = False  # from the next occurrence
    logseq_keyword: str = ""  # in a Logseq graph, what a new task starts with
    logseq_template: str = ""  # the name of the one that fills each journal

    @property
    def writes_keywords(self) -> bool:
        return bool(self.logseq_keyword) and not self.has_plugin

    @property
    def lead(self) -> str:
        """What makes a list item an open task."""
        return self.logseq_keyword if self.writes_keywords else f"[ ] {self.global_filter}".strip()

    def symbol(self, mark: str) -> Symbol:
        """What a mark means. As in the plugin, an unknown one is open."""
        return next((one for one in self.symbols if one.mark == mark), Symbol(mark, "TODO", "x"))

    def mark_for(self, status: Status, start: str = " ") -> str | None:
        """The first mark with a status that clicks on `start` lead to, or else any that has it."""
        symbols = (*self._after(start), *(self.symbol(one.mark) for one in self.symbols))
        return next((one.mark for one in symbols if one.status == status), None)

    def mark_to_recur(self, done: str) -> str:
        """The mark of the next occurrence of a task that was ticked with `done`."""
        symbols = (one for type in ("TODO", "IN_PROGRESS") for one in self._after(done, type))
        return next((one.mark for one in symbols), " ")

    def _after(self, mark: str, type: str | None = None) -> Iterator[Symbol]:
        for _ in self.symbols:
            symbol = self.symbol(mark := self.symbol(mark).next)
            if type in (None, symbol.type):
                yield symbol


def task_settings(plugin: dict[str, Any] | None, logseq: str | None) -> TaskSettings:
    """The settings in the Tasks plugin's `data.json` and Logseq's `config.edn`, where in use."""
    data, usual = plugin or {}, TaskSettings()

    def given(key: str, default: Any) -> Any:
        return data[key] if type(data.get(key)) is type(default) else default

    prefers_todo = re.search(r"(?m)^[^;\n]*:preferred-workflow\s+:todo", logseq or "")
    journal = re.search(r'(?m)^[^;\n]*:default-templates\s+\{:journals\s+"([^"]+)"', logseq or "")
    return TaskSettings(
        has_plugin=plugin is not None,
        symbols=(*_symbols(given("statusSettings", {})), *_USUAL),
        global_filter=given("globalFilter", "").strip(),
        is_dataview=given("taskFormat", "") == "dataview",
        sets_created=given("setCreatedDate", usual.sets_created),
        sets_done=given("setDoneDate", usual.sets_done),
        sets_cancelled=given("setCancelledDate", usual.sets_cancelled),
        recurs_below=given("recurrenceOnNextLine", usual.recurs_below),
        drops_scheduled=given("removeScheduledDateOnRecurrence", usual.drops_scheduled),
        logseq_keyword="" if logseq is None else "TODO" if prefers_todo else "LATER",
        logseq_template=journal[1] if journal else "",
    )


def _symbols(statuses: dict[str, Any]) -> Iterator[Symbol]:
    lists = (statuses.get(key) for key in ("coreStatuses", "customStatuses"))
    for status in (one for listed in lists if isinstance(listed, list) for one in listed):
        if isinstance(status, dict) and _is_mark(mark := status.get("symbol", "")):
            following = status.get("nextStatusSymbol", "")
            yield Symbol(mark, str(status.get("type")), following if _is_mark(following) else "x")


def _is_mark(value: Any) -> bool:
    return isinstance(value, str) and len(value) == 1 and value.isprintable()
