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
_MAY_BE_MARKUP = regex("[<%&|(:{^]")
_NUMBERING = regex(
    r"""\A\W*+(?: \d\d?(?:\.\d\d?)*+(?:[.)、．]|[ ](?![\d.]))
              | (?:[IVX]{1,4}|[A-Za-z])[.)][ ] | [一二三四五六七八九十]{1,2}[、.)）] )""",
    re.VERBOSE,
)
_KEYCAP = regex("[0-9#*]\ufe0f?\u20e3|[ℹ①-⑳\ufe0e\ufe0f]")
_SIGN = regex(r"[^\w\s]")
_PICTURES = ("So", "Sk", "Sm", "Cf", "Co", "Cn")  # `Cn`: an emoji that is newer than Python


def undecorated(heading: str) -> str:
    """A heading less its HTML, emoji, numbering and link targets: `1. <b>📌 Log</b>` is `Log`."""
    text = _MARKUP.sub(" ", heading) if _MAY_BE_MARKUP.search(heading) else heading
    if not text.isascii() and not (text := _KEYCAP.sub(" ", text)).isascii():
        text = _SIGN.sub(_unless_picture, text)
    return " ".join(_NUMBERING.sub("", text).split())


def _unless_picture(sign: re.Match[str]) -> str:
    return " " if unicodedata.category(sign[0]) in _PICTURES else sign[0]
