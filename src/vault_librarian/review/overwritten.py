"""Checks for our recent writes that another program has saved over.

A line that the person deleted looks just the same. So a finding quotes nothing, and soon lapses.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache
from typing import NamedTuple

from ..generated.views import read_note
from ..markdown.text import Splice
from ..model.calls import call
from ..model.entry import in_scope, tagged_projects
from ..model.merging import as_first_written
from ..model.secrets import without_secrets
from ..notes.history import may_be_private, with_present_paths
from ..patterns import regex
from ..vault.files import revision_of
from ..vault.history import Change, Edit
from . import findings
from .findings import Finding, quote
from .inverted import InvertedIndex
from .survey import Survey

RECENT_DAYS = 14
_COMPARED = 20  # of a note's lines, with one that is gone
_WITH_CHILDREN = regex(r".*(?:\n[ \t].*)*\n?")


class _Write(NamedTuple):
    change: Change
    edit: Edit
    runs: list[list[str]]  # of the lines that it added, and that no later write of ours touched


def lost_writes(survey: Survey) -> Iterator[Finding]:
    index = survey.index
    yield from _returned_lines(survey)
    for path, writes in _recent_writes(survey).items():
        file = index.file(path)
        if not file or file.state != "visible" or may_be_private(index, path):
            continue
        for change in _lost(survey, path, writes) if survey.holds(path) else ():
            message = (
                f"What {change.id} wrote on {change.time[:10]} is gone. Unless it was removed "
                "on purpose, the vault's owner can copy it from `librarian history`."
            )
            fixes = [call("read_note", note=path)]
            yield Finding("overwritten write", path, None, message, fixes, change.id)


def _lost(survey: Survey, path: str, writes: list[_Write]) -> Iterator[Change]:
    """The writes with lines that a note lacks, and that were not reworded or moved elsewhere."""
    saved = read_note(survey.index, path)
    revision, present = revision_of(saved), set(_said(saved.split("\n")))
    present |= set(map(as_first_written, present))  # another machine may have ticked one

    @cache
    def theirs() -> InvertedIndex[str]:
        ours = (run for write in writes for run in write.runs)
        return InvertedIndex(sorted(present.difference(*ours)), _trigrams)

    def is_reworded(line: str, replaced: set[str]) -> bool:
        alike = [one for one in theirs().candidates(_trigrams(line)) if one not in replaced]
        return bool(get_close_matches(line, alike[:_COMPARED], 1, 0.7))

    for change, edit, runs in reversed(writes):
        replaced = {line for hunk in edit.hunks for line in _said(hunk.old)}
        if any(
            in_scope(tagged_projects(" ".join(run)), survey.project)
            and (revision == edit.before or not any(is_reworded(x, replaced) for x in run[:5]))
            and not survey.index.entries_holding(run[0])
            for run in filter(present.isdisjoint, runs)
        ):
            yield change


def _trigrams(line: str) -> set[str]:
    return {line[at : at + 3] for at in range(len(line))}


def _returned_lines(survey: Survey) -> Iterator[Finding]:
    """Findings for lines that we took out, and that a merge has put back."""
    index, written_since = survey.index, set[str]()
    for change, present in _recent_changes(survey):
        for edit in change.edits:
            path, hunks = present[edit.path], edit.typed_hunks
            added = {line for hunk in hunks for line in _said(hunk.new)}
            removed = {line for hunk in hunks for line in hunk.old if line.strip() not in added}
            is_removal = not added and change.action != "rotate" and survey.holds(path)
            for entry in index.entries_in(path) if is_removal and removed else ():
                first = entry.text.partition("\n")[0]
                if first in removed and first not in written_since:
                    text = survey.note(path).text
                    start = f"\n{text}\n".find(f"\n{first}\n")
                    if start >= 0 and (found := _WITH_CHILDREN.match(text, start)):
                        message = f"{change.id} removed {quote(first)}, and it is back."
                        fix = findings.edit(path, text, Splice(*found.span(), ""))
                        yield Finding(
                            "overwritten write", path, entry.line, message, [fix], entry.text
                        )
            written_since |= added


def _recent_writes(survey: Survey) -> dict[str, list[_Write]]:
    """The recent writes to each note, by its present path, newest first."""
    writes: dict[str, list[_Write]] = defaultdict(list)
    touched_since: dict[str, set[str]] = defaultdict(set)
    for change, present in _recent_changes(survey):
        for edit in change.edits:
            touched, runs = touched_since[present[edit.path]], []
            for hunk in edit.typed_hunks:
                old = set(_said(hunk.old))
                if run := [x for x in _said(hunk.new) if x not in touched and x not in old]:
                    runs.append(run)
            if runs:
                writes[present[edit.path]].append(_Write(change, edit, runs))
            touched.update(line for hunk in edit.hunks for line in _said(hunk.old + hunk.new))
    return writes


def _recent_changes(survey: Survey) -> Iterator[tuple[Change, dict[str, str]]]:
    """The recent writes but imports, which can be huge, and which the person is free to prune."""
    for change, present in with_present_paths(survey.index):
        if survey.days_since(change.time) > RECENT_DAYS:
            break
        if change.action != "import":
            yield change, present


def _said(lines: list[str]) -> list[str]:
    """The lines that say something. Blanks, headings and comments come and go with nothing lost."""
    stripped = (line.strip() for line in without_secrets("\n".join(lines)).split("\n"))
    return [line for line in stripped if not re.fullmatch(r"-*|#+ .*|<!--.*-->", line)]
