"""A heading's words, apart from what people dress them in."""

import re
import unicodedata

from ..patterns import regex

_MARKUP = regex(
    r"""</?[A-Za-z][^<>]*+> | <!--[^<>]*+> | %%[^%]*+%% | &\#?\w++;
      | \[\[[^\[\]|]*+\|      # the target of a link that has a label
      | (?<=\])\([^()]*+\)
      | (?<!\S):[\w+-]++:     # an emoji or icon by name
      | \{\#[\w-]++\} | (?<!\S)\^[\w-]++$""",
    re.VERBOSE,
)
_NUMBERING = regex(
    r"""\A\W*+(?: \d\d?(?:\.\d\d?)*+(?:[.)、．]|[ ](?![\d.]))
              | (?:[IVX]{1,4}|[A-Za-z])[.)][ ] | [一二三四五六七八九十]{1,2}[、.)）] )""",
    re.VERBOSE,
)
_KEYCAP = regex("[0-9#*]\ufe0f?\u20e3|[ℹ①-⑳\ufe0e\ufe0f]")
_PICTURES = ("So", "Sk", "Sm", "Cf", "Co", "Cn")  # `Cn`: an emoji that is newer than Python


def undecorated(heading: str) -> str:
    """A heading less its HTML, emoji, numbering and link targets: `1. <b>📌 Log</b>` is `Log`."""
    text = _KEYCAP.sub(" ", _MARKUP.sub(" ", heading))
    if not text.isascii():
        text = "".join(" " if unicodedata.category(one) in _PICTURES else one for one in text)
    return " ".join(_NUMBERING.sub("", text).split())
