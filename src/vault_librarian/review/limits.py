"""Checks for what no reply can pass on: secrets, and more pins than a context has room for."""

from collections import Counter
from collections.abc import Iterator

from ..context.assemble import PINS_SHARE
from ..context.tokens import count_tokens
from ..markdown.text import abridged, plural
from ..memory.decisions import pins
from ..model.calls import call
from ..model.secrets import MASK, find_secrets
from ..vault.settings import AGENTS
from .findings import Finding
from .survey import Survey


def secrets(survey: Survey) -> Iterator[Finding]:
    for file in survey.among(survey.index.files_with_secrets()):
        found = [what for what, _ in find_secrets(survey.index.vault.read(file.path))]
        message = (
            f"It holds what looks like {abridged(found)}, which replies show as {MASK}. "
            "Replace that with where the secret is kept, and have its owner revoke it."
        )
        fixes = [call("read_note", note=file.path)]
        yield Finding("secret", file.path, file.secret_line, message, fixes, f"{file.path}{found}")


def crowding_pins(survey: Survey) -> Iterator[Finding]:
    """A finding if those of all projects and of the fullest one outgrow their share."""
    index, entries = survey.index, pins(survey.index, survey.project)
    sizes = Counter[str]()
    for entry in entries:
        sizes.update(dict.fromkeys(entry.projects.split() or [""], count_tokens(f"{entry.text}\n")))
    needed = sizes.pop("", 0) + max(sizes.values(), default=0)
    instructions = sum(count_tokens(f"{entry.text}\n") for entry in index.entries_in(AGENTS))
    budget = index.vault.settings.budget
    if needed > (room := int(PINS_SHARE * max(budget - instructions, budget / 3))):
        message = (
            f"{plural(len(entries), 'preference')} and pins need {needed:,} tokens, and their room "
            f"is {room:,}. Forget or unpin some, or have the owner raise `budget`."
        )
        fixes = [call("search", tag="pinned", budget=budget), call("search", kind="preference")]
        yield Finding("too many pins", entries[-1].path, None, message, fixes, str(needed // room))
