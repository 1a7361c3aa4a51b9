"""Takes out of a turn what nobody typed, and what must not be kept."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from ..markdown.text import normalise
from ..model.secrets import without_secrets
from ..patterns import regex

if TYPE_CHECKING:  # a hook cleans each turn, and has no time to import the Markdown parser
    from ..model.entry import Voice

PRIVATE = "(private)"
MAX_CHARACTERS: dict[Voice, int] = {"person": 4_000, "assistant": 8_000, "summary": 16_000}
MAX_READ = 5_000_000  # characters of a turn, which is more than a model takes

_UNPRINTABLE = regex(r"\x1b\[[0-9;?]*[A-Za-z]|[\0-\x08\x0e-\x1f\x7f\ud800-\udfff\ufeff]")
_LINE_BREAK = regex("[\v\f\x85\u2028\u2029]")
_PRIVATE_TAG = regex(r"(?i)<(/?)private(?:\s[^<>]{0,200})?>")
# What a client or a hook wraps its own additions in.
_WRAPPERS = (
    "system[-_]reminder|system[-_]instructions?|user-prompt-submit-hook|task-notification"
    "|local-command-(?:stdout|stderr|caveat)|bash-(?:input|stdout|stderr)|teammate-message"
    "|ide_(?:opened_file|selection|diagnostics)"
    "|hook_context|session_context|environment_context|user_instructions|turn_aborted"
    "|subagent_notification|user_shell_command|hook_prompt|oai-mem-citation|state_snapshot"
)
_INJECTED = regex(rf"<(?<!`<)({_WRAPPERS})(?: [^<>]*)?>(?:[^<]++|<(?!\1[ >]|/\1>))*+</\1>")
_UNTYPED = regex(  # a client's own notice, or one of its commands, such as /clear
    rf"<(?:{_WRAPPERS}|command-name)(?: [^<>]*)?>(?! \w)|\[Request interrupted|/[a-z]+\Z"
    r"|(?:Operation stopped by hook|\w+ hook feedback):|Caveat: The messages below were generated"
)
_EDITOR_CONTEXT = regex(
    r"(?s)\A# (?:Context from my IDE|Files mentioned)(?>.*?\n## My request).*?:"
)
_COMMAND = regex(r"<command-(name|args)>((?:[^<]++|<(?!/?command-\1>))*+)</command-\1>")
_ANALYSIS = regex(r"(?s)\A\s*<analysis>.*?</analysis>|</?summary>")


def cleaned(speaker: Voice, text: str) -> str:
    """A turn's own words, without secrets and private parts. Empty if it has none."""
    if len(text) > MAX_READ:  # its end may lie in a private part that we never saw begin
        start = cleaned(speaker, text[:MAX_READ])[: MAX_CHARACTERS[speaker] // 2]
        return start and f"{start}\n\n*(cut: over the limit of {MAX_READ:,} characters)*"
    text = _LINE_BREAK.sub("\n", _UNPRINTABLE.sub("", normalise(text)))
    if "</private" in text.lower():  # first, since a wrapper could take one of a pair with it
        text = _without_private(text)
    text = _without_private(_EDITOR_CONTEXT.sub("", _INJECTED.sub("", text).strip())).strip()
    if speaker == "summary":
        text = _ANALYSIS.sub("", text).strip()
    if text.startswith("<command-message>"):  # a skill's slash command, as a transcript has it
        parts = dict(_COMMAND.findall(text))
        text = f"{parts.get('name', '')} {parts.get('args', '')}".strip()
    if speaker == "person" and _UNTYPED.match(text):
        return ""
    return "" if text == PRIVATE else without_secrets(text)


def shortened(speaker: Voice, text: str) -> str:
    """The start and the end of a long text, since a paste usually stands between typed words."""
    most = MAX_CHARACTERS[speaker]
    if len(text) <= most:
        return text
    head, tail = text[: most * 5 // 8], text[-most // 4 :]
    head = head[: max(head.rfind("\n"), len(head) - 200)]
    tail = tail[tail.find("\n", 0, 200) + 1 :]
    mark = f"*(shortened: {len(text) - len(head) - len(tail):,} characters left out)*"
    # Code that the cut runs through is closed before the mark, and opened again after it.
    closing, opening = (
        "```\n" * (len(re.findall(r"(?m)^ *```", before)) % 2)
        for before in (head, text[: -len(tail)])
    )
    return f"{head}\n{closing}\n{mark}\n\n{opening}{tail}"


def _without_private(text: str) -> str:
    """The text less what stands in `<private>` tags. One that is left open hides the rest."""
    parts, depth, done = [], 0, 0
    for tag in _PRIVATE_TAG.finditer(text):
        if not (depth or tag[1]):
            parts += [text[done : tag.start()], PRIVATE]
        if depth or not tag[1]:
            depth, done = depth + (-1 if tag[1] else 1), tag.end()
    return "".join([*parts, "" if depth else text[done:]])
