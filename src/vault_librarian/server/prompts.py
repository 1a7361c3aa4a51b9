"""Prompts, which clients offer as slash commands."""

from collections.abc import Callable
from dataclasses import dataclass

from mcp import types

from ..librarian import Librarian

_WRAP_UP = """Wrap up this conversation in memory, so that the next one can go on from here.

1. `remember` each decision made (kind "decision"), with `why`, and `supersedes` if it reverses one.
2. `remember` each discovery that the code or git history would not tell (kind "discovery").
3. `finish_task` for what got done, and `remember` what is left (kind "task").
4. `remember` one handoff (kind "handoff") of three lines: "Done: …", "Next: …", "Decided: …".

Skip what is in memory already. Then say in two lines what you saved."""

_WEEKLY_REVIEW = """Review the week "{week}".

1. Call `summarize_week` for it, and read the material.
2. Call it again with `summary`: one or two short paragraphs on what moved, what was decided
   and why, and what is still open. Use only the material.
3. Call `review`, and ask me about the findings that matter most."""


@dataclass(frozen=True)
class Prompt:
    name: str
    description: str
    arguments: dict[str, str]  # all optional, each with its help
    text: Callable[[Librarian, dict[str, str]], str]
    writes: bool = True

    def listing(self) -> types.Prompt:
        arguments = [
            types.PromptArgument(name=name, description=text, required=False)
            for name, text in self.arguments.items()
        ]
        return types.Prompt(name=self.name, description=self.description, arguments=arguments)


PROMPTS = {
    prompt.name: prompt
    for prompt in (
        Prompt(
            "load-context",
            "Load memory from the vault.",
            {"query": "Also load what answers this.", "project": 'A project, or "all".'},
            lambda librarian, given: (
                librarian.load_context(given.get("query"), given.get("project")).text
            ),
            writes=False,
        ),
        Prompt("wrap-up", "Record decisions, tasks and a handoff.", {}, lambda *_: _WRAP_UP),
        Prompt(
            "weekly-review",
            "Summarise a week in prose, and look over the vault.",
            {"week": "Such as 2026-W53, this or last."},
            lambda _, given: _WEEKLY_REVIEW.format(week=given.get("week") or "last"),
        ),
    )
}
