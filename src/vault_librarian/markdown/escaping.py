"""Turns free text into a list item or a quote that it cannot break out of."""

import re
from collections.abc import Callable, Sequence

from ..patterns import regex
from .note import BULLET, TAG_NAME, Note
from .text import normalise

_FENCE = regex(r"[ \t]*+(`{3,}+(?=[^`]*$)|~{3,}+)")
_BLOCK_START = regex(
    r"""^([ \t]*+)(?=
        \#{1,6}(?:\s|$)                         # a heading
      | ([-=_*])(?:[ \t]*+\2)*+[ \t]*+$         # a rule, or a heading's underline
      | <[?!/A-Za-z](?![\w+.-]*+[:@])           # HTML, but not <https://a.link>
    )""",
    re.VERBOSE,
)
_INLINE = regex(
    r"""(?P<harmless>\\[\\`<] | (?P<ticks>`++).*?(?<!`)(?P=ticks)(?!`))
      | `++ | %{2,} | \${2,} | <(?=!--|(?i:script|style|pre|textarea))
      | (?<![^\s*~=>|])\#(?=(?i:private)(?![\w-]))  # the tag would hide the whole note
    """,
    re.VERBOSE,
)
# What would make a link, embed, tag, task, callout, comment, maths, HTML or a plugin's field.
_ACTIVE = rf"""(?P<harmless>\\[!-/:-@\[-`{{-~] | (?P<ticks>`++).*?(?<!`)(?P=ticks)(?!`))
    | `++ | %{{2,}} | \$+ | <(?=[!?/%A-Za-z])(?!https?://) | (?<=:):(?=\s) | \^(?=[\w-]+$)
    | \[\[+ | (?<=!)\[ | \[(?=[!^] | (?:[^\[\]]|\[[^\[\]]*+\])*+\](?::|\((?!https?://)))
    | (?<![\w/])\#(?!\d+(?!{TAG_NAME}))(?={TAG_NAME})"""
_BOX = rf"^([ \t>]*+(?:{BULLET}[ \t]++)++)(?=\[.\])"
# Code that a plugin would run, as a block and within a line.
_QUERY = (
    r"(?im)(?<=```|~~~)(?= *(?:dataview|datacore|tasks|query|base\b|js-engine))|(?<=`)(?=\$?= )"
)
_ANY_OPENER = regex(r"[\\`<]|~{3,}|%{2,}|\${2,}")
# Looser than Markdown, and blind to code: a model reads a reply line by line.
_MAY_BE_HEADING = regex(
    r"""(?:\A | [\n-\r\x1c-\x1e\x85\u2028\u2029])
        (?:[^\w!-~\n＃\x1b] | [\u115f\u1160\u3164\uffa0]  # what cannot be seen
          | %%.*?%% | <!--.*?--> | \x1b(?:\[[\d;]*\w)?)*+
        (?:[#＃]{1,6}(?:\s|\Z) | (?i:<h\d) | (?:={3,}|-{3,})[ \t]*(?:\n|\Z))""",
    re.VERBOSE,
)


def as_item(text: str, *, box: str = "", suffix: str = "", children: Sequence[str] = ()) -> str:
    """Text as one list item. `suffix` ends its first line, and `children` are items within it."""
    lines = as_text(text).split("\n")
    if lines[0].startswith("|") and len(lines) > 1:
        lines.insert(0, "Table:")
    elif _FENCE.match(lines[0]) or not _takes_suffix(lines):
        lines.insert(0, "Snippet:")
    first, *rest = lines
    if re.match(r"\[.\](?:\s|$)", first):
        first = "\\" + first
    rest += [line for child in children for line in as_item(child).split("\n")]
    return _list_item([" ".join(filter(None, [box, first, suffix])), *rest])


def as_text(text: str) -> str:
    """The same words, with whatever would start a heading or hide later lines escaped."""
    lines = [line.rstrip() for line in normalise(text).replace("\0", "").strip().split("\n")]
    escaped = _escape_outside_code(lines, _without_openers)
    if not _ANY_OPENER.search(escaped) or _is_contained(escaped):
        return escaped
    # The parser disagrees on where the code begins and ends, so the code is escaped too.
    return "\n".join(_BLOCK_START.sub(r"\1\\", _ANY_OPENER.sub(_escaped, line)) for line in lines)


def as_quote(text: str) -> str:
    """Text as a quote with no link, tag or task in it. If escapes cannot do that, it is code."""
    text = re.sub(_QUERY, "\u200b", text)
    lines = [line.rstrip() for line in text.split("\n")]
    quote = as_blockquote(_escape_outside_code(lines, _inert))
    if not re.search(r"[`~%$<\[#]", text):  # nothing in it could be active
        return quote
    probe = Note(f"> quote\n{quote}\n<!---->\n\n%%probe%% $$probe$$ #probe")
    comments = [probe.text[start:end] for start, end in probe.outline.comments]
    is_plain = not (probe.links or probe.checkboxes) and comments == ["<!---->", "%%probe%%"]
    if is_plain and [tag.name for tag in probe.body_tags] == ["probe"]:
        return quote
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
    return as_blockquote("\n".join([fence, *lines, fence]))


def set_apart(text: str) -> str:
    """A note's text for a reply: as a quote, if any of its lines could pass for a heading."""
    has_mark = "#" in text or "＃" in text or "<" in text or "===" in text or "---" in text
    if not (has_mark and _MAY_BE_HEADING.search(text)):
        return text
    return as_blockquote("\n".join(text.splitlines()))


def as_blockquote(text: str) -> str:
    """The text with a `>` before each line."""
    return "\n".join(f"> {line}".rstrip() for line in text.split("\n"))


def is_closed(text: str) -> bool:
    """Whether what follows this text is safe from an open code fence or comment in it."""
    probe = Note(f"\n{text}\n\n# probe")
    return bool(probe.outline.headings) and probe.outline.headings[-1].end == len(probe.text)


def _list_item(lines: list[str]) -> str:
    return "\n".join([f"- {lines[0]}", *(line and f"  {line}" for line in lines[1:])])


def _takes_suffix(lines: list[str]) -> bool:
    """Whether a tag at the end of the first line would count, or be part of some code."""
    probe = Note(_list_item([f"{lines[0]} #probe", *lines[1:]]))
    return any(tag.name == "probe" for tag in probe.body_tags)


def _is_contained(text: str) -> bool:
    """Whether the parser finds no heading, comment or unclosed block in the text."""
    probe = Note(f"\n{text}\n- %%probe%% $$probe$$\n\n# probe")
    comments = [probe.text[start:end] for start, end in probe.outline.comments]
    return comments == ["%%probe%%"] and [one.text for one in probe.outline.headings] == ["probe"]


def _without_openers(line: str) -> str:
    line = _INLINE.sub(lambda found: found["harmless"] or _escaped(found), line)
    return _BLOCK_START.sub(r"\1\\", line)


def _inert(line: str) -> str:
    """A line with nothing active. A heading is bold instead, and stays out of the outline."""
    if not re.search(r"[`%$<:^\[#]", line):  # most lines
        return line
    line = re.sub(_ACTIVE, lambda found: found["harmless"] or _escaped(found), line, flags=re.X)
    line = re.sub(r"^ {0,3}#{1,6} +(.+)", lambda found: f"**{found[1].replace('**', '')}**", line)
    return re.sub(_BOX, r"\1\\", line)


def _escape_outside_code(lines: list[str], escape: Callable[[str], str]) -> str:
    """Escape all but the code. A fence that is left open is closed."""
    kept, fence, indent = [], "", ""
    for line in lines:
        marker = _FENCE.match(line)
        if fence and marker and marker[1].startswith(fence) and marker[1] == line.strip():
            line, fence = indent + marker[1], ""
        elif marker and not fence:
            fence, indent = marker[1], line[: marker.start(1)]
        elif not fence:
            line = escape(line)
        kept.append(line)
    return "\n".join([*kept, indent + fence] if fence else kept)


def _escaped(found: re.Match[str]) -> str:
    return "".join(f"\\{character}" for character in found[0])
