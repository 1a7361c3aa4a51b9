"""Prompts, which clients offer as slash commands."""

from mcp import types

from ..errors import InputError
from .access import Access

_WRAP_UP = """Wrap up this conversation in memory, so that the next one can go on from here.

1. `finish_task` once, with the list of what got done.
2. `remember` once, with `entries`:
   - each decision (kind "decision"), with `why`, and `supersedes` if it reverses one
   - each discovery that the code or git history would not tell (kind "discovery")
   - how I said I like to work (kind "preference"), and what is left to do (kind "task")
   - one handoff (kind "handoff") of three lines: "Done: …", "Next: …", "Decided: …"

If the reply names a rival that is now out of date, make the call that it gives. Then say in two
lines what you saved."""

_WEEKLY_REVIEW = """Review the week "{week}".

1. Call `summarize_week` for it, and read the material.
2. Call it again with `summary`: one or two short paragraphs on what moved, what was decided
   and why, and what is still open. Use only the material.
3. Call `review`, and ask me about the findings that matter most."""

# Each has a description, and optional arguments with their help.
PROMPTS: dict[str, tuple[str, dict[str, str]]] = {
    "load-context": (
        "Load memory from the vault.",
        {"query": "Also load what answers this.", "project": 'A project, or "all".'},
    ),
    "wrap-up": ("Record decisions, tasks and a handoff.", {}),
    "weekly-review": (
        "Summarise a week in prose, and look over the vault.",
        {"week": "Such as 2026-W53, this or last."},
    ),
}


def list_prompts(access: Access, params: object) -> types.ListPromptsResult:
    return types.ListPromptsResult(prompts=definitions(access.is_read_only))


def definitions(is_read_only: bool) -> list[types.Prompt]:
    return [_definition(name) for name in _offered(is_read_only)]


def get_prompt(access: Access, params: types.GetPromptRequestParams) -> types.GetPromptResult:
    name, given = params.name, params.arguments or {}
    if name not in _offered(access.is_read_only) or given.keys() - PROMPTS[name][1]:
        raise InputError("No such prompt, or no such argument to it.")
    with access.librarian() as librarian:
        if name == "load-context":
            text = librarian.load_context(given.get("query"), given.get("project")).text
        elif name == "weekly-review":
            text = _WEEKLY_REVIEW.format(week=given.get("week") or "last")
        else:
            text = _WRAP_UP
    message = types.PromptMessage(role="user", content=types.TextContent(text=text))
    return types.GetPromptResult(messages=[message])


def _offered(is_read_only: bool) -> list[str]:
    return ["load-context"] if is_read_only else list(PROMPTS)


def _definition(name: str) -> types.Prompt:
    description, helps = PROMPTS[name]
    arguments = [
        types.PromptArgument(name=key, description=text, required=False)
        for key, text in helps.items()
    ]
    return types.Prompt(name=name, description=description, arguments=arguments)
