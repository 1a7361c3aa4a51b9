"""Checks for our recent writes that another program has saved over.

A line that the person deleted looks just the same. So a finding quotes nothing, and soon lapses.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches

from ..generated.views import read_note
from ..markdown.text import Splice, normalise
from ..model.calls import call
from ..model.entry import in_scope, tagged_projects
from ..model.merging import as_first_written
from ..model.secrets import without_secrets
from ..notes.history import may_be_private, with_present_paths
from ..vault.files import revision_of
from ..vault.history import Change, Edit
from . import findings
from .findings import Finding, quote
from .survey import Survey

RECENT_DAYS = 14

_Write = tuple[Change, Edit, list[str]]  # with its added lines that no later write of ours touched


def lost_writes(survey: Survey) -> Iterator[Finding]:
    index = survey.index
    yield from _returned_lines(survey)
    for path, writes in _recent_writes(survey).items():
        file = index.file(path)
        if not file or file.state != "visible" or may_be_private(index, path):
            continue
        saved = read_note(index, path)
        present = set(_said(saved.split("\n")))
        present |= set(map(as_first_written, present))  # another machine may have ticked one
        theirs = present.difference(*(lines for *_, lines in writes))
        for change, edit, lines in reversed(writes):
            projects = tagged_projects(" ".join(lines))
            is_in_scope = survey.holds(path) and in_scope(projects, survey.project)
            if not is_in_scope or not present.isdisjoint(lines):
                continue
            others = theirs.difference(*(_said(hunk.old) for hunk in edit.hunks))
            is_reworded = revision_of(saved) != edit.before and any(
                get_close_matches(line, others, 1, 0.7) for line in lines[:5]
            )
            if not is_reworded and not index.entries_holding(lines[0]):  # or moved to another note
                message = (
                    f"What {change.id} wrote on {change.time[:10]} is gone. Unless it was removed "
                    "on purpose, the vault's owner can copy it from `librarian history`."
                )
                fixes = [call("read_note", note=path)]
                yield Finding("overwritten write", path, None, message, fixes, change.id)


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
                    text = normalise(read_note(index, path))
                    if found := re.search(rf"(?m)^{re.escape(first)}$(?:\n[ \t].*)*\n?", text):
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
            touched = touched_since[present[edit.path]]
            for hunk in reversed(edit.typed_hunks):
                known = touched.union(_said(hunk.old))
                if lines := [line for line in _said(hunk.new) if line not in known]:
                    writes[present[edit.path]].append((change, edit, lines))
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
