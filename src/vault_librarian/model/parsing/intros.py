"""Finds the words that introduce a list or a block, such as `Never do:`."""

from ...markdown.outline import Shape
from ...patterns import regex

_LENGTH = 160
_BOLD_LINE = regex(r"(?m)^\*\*[^*\n]{1,80}+(?<![.!。！])\*\*\Z")
_BRIEF = 100  # characters, up to which a paragraph is kept whole
# Where a sentence surely ends. Ending one at an abbreviation might drop a `not`.
_SENTENCE_END = regex(r"(?<=\S{5})(?<!\.\w)[.!?]\s+(?=[^a-z\d])|[。！？]\s*(?=.)|\n(?=\*\*)")

ENDINGS = (":", "：", "*", "_")


def intro_in(text: str, shape: Shape) -> str:
    """The end of a paragraph that ends with a colon, or its last line if that is all bold.

    With no blank line above it, Markdown makes such a line part of the list item before it.
    """
    if shape == "item":
        _, newline, text = text.rpartition("\n")
        if not newline or text[0] in " \t":
            return ""
    elif shape != "paragraph":
        return ""
    if not text.rstrip("*_").endswith((":", "：")):
        return bold[0] if (bold := _BOLD_LINE.search(text[-_LENGTH:])) else ""
    if len(text) > _BRIEF:
        text = _SENTENCE_END.split(text[-2 * _LENGTH :])[-1]
    sentence = " ".join(text.split())
    return sentence if len(sentence) <= _LENGTH else f"…{sentence[-_LENGTH:]}"
