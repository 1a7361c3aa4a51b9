"""Checks for memory that does not reach the assistant: unreadable, split by sync or crowded out."""

from collections import Counter
from collections.abc import Iterator

from ..context.tokens import count_tokens
from ..generated.update import held_regions, updated
from ..generated.views import week_of
from ..model.calls import call
from ..vault.settings import AGENTS
from .conflicts import merge_of, original_of
from .findings import Finding, quote, trash
from .survey import Survey

_CROWDING = 0.5  # of the budget


def unreadable_notes(survey: Survey) -> Iterator[Finding]:
    for file in survey.among(survey.index.files_with_problems()):
        if file.problem and file.role != "ignored":
            cause = file.problem.removeprefix(file.path).lstrip(", ")
            if file.state == "unreadable":
                message = f"It {cause} Only its owner can fix it, unless it is to go."
                yield Finding("unreadable note", file.path, None, message, [trash(file.path)])
            elif file.conflict_line:
                message = "Neither side is loaded. Keep what is right, and remove the markers."
                fixes = [call("read_note", note=file.path)]
                yield Finding("merge conflict", file.path, file.conflict_line, message, fixes)
            else:
                message = f"They are ignored, for {cause} Read the note, and edit that line."
                fixes = [call("read_note", note=file.path)]
                yield Finding("broken properties", file.path, None, message, fixes)


def conflict_copies(survey: Survey) -> Iterator[Finding]:
    for copy in survey.among(survey.index.files("conflict")):
        if copy.state != "visible":
            continue
        if original := original_of(survey, copy):
            message, fixes = merge_of(survey, copy.path, original)
        else:
            message = "It has no original. Rename it, to count as memory."
            fixes = [call("read_note", note=copy.path)]
        yield Finding("sync conflict copy", copy.path, None, message, fixes)


def held_back_text(survey: Survey) -> Iterator[Finding]:
    """A finding for each note with text that no reply shows. Only its owner may release that."""
    index = survey.index
    doubtful = {*index.notes_with_doubtful_regions(), *index.notes_with_prose()}
    for path in sorted(doubtful & survey.roles.keys()):
        if any(held_regions(index, path, updated(index, path, index.vault.read(path)))):
            week = week_of(index, path)
            keep = (
                f"run `librarian summarize {week.label} --keep`"
                if week
                else "move it out of its region"
            )
            message = (
                "It holds back edited copies, or text whose source is gone or has changed. "
                f"Its owner can delete that, or {keep} to make it their own."
            )
            yield Finding("held-back text", path, None, message, [call("read_note", note=path)])


def crowding_instructions(survey: Survey) -> Iterator[Finding]:
    sections: Counter[str] = Counter()
    for entry in survey.index.entries_in(AGENTS):
        sections[entry.heading] += count_tokens(f"{entry.text}\n")
    budget = survey.index.vault.settings.budget
    if sections.total() > _CROWDING * budget:
        largest = sections.most_common(1)[0][0]
        message = (
            f"It needs {sections.total():,} tokens of a budget of {budget:,}. Its owner can raise "
            f"`budget`, or move {quote(largest) if largest else 'some'} to a note and link to that."
        )
        yield Finding("long instructions", AGENTS, None, message, [])
