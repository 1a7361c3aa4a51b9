"""Where the templates of days and weeks are, and the text that they write whatever the date."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from ..errors import LibrarianError
from ..markdown.text import normalise
from ..patterns import regex
from ..vault.files import TEMPLATES, Vault
from .templater.tags import split

SLOT = "\ufdd1"  # stands for the value of a tag

_BRACES = regex(r"\{\{[^{}\n]*+\}\}|\$\{[^{}\n]*+\}")
_INCLUDE = regex(r"""\b(?:include|find_tfile)\(\s*+["'`](?:\[\[)?([^\]"'`#|]++)""")
_ITEM_IN_CODE = regex(
    r"""(?:["'`]|\\n|^)[ \t]*+([-*+] \[.\] .*?)(?=\\n|["'`]\s*+(?:[;+,)}]|$)|$)""", re.M
)


def period_templates(vault: Vault, period: str) -> list[str]:
    """The paths that the template for `daily` or `weekly` notes may have. The first one counts."""
    named = filter(None, [f"{TEMPLATES}/{period}", getattr(vault.settings, f"{period}_template")])
    return [path.removesuffix(".md") + ".md" for path in named]


def skeletons(vault: Vault, period: str, resolve: Callable[[str], str | None]) -> Iterator[str]:
    """The text of a period's templates and of those they include, with a `SLOT` for each tag.

    No code is run, so this is quick, and has the lines of every branch of an `if`.
    """
    paths = period_templates(vault, period)
    for path in paths:
        with suppress(LibrarianError):
            text = in_code = ""
            for role, content, _ in split(normalise(vault.read(path))):
                included = [] if role == "text" else _INCLUDE.findall(content)
                paths += {one for one in map(resolve, included) if one} - set(paths)
                if role == "text":
                    text += content
                elif role == "code":
                    in_code += "".join(f"\n{item}" for item in _ITEM_IN_CODE.findall(content))
                elif not included and "tp.file.cursor" not in content:
                    text += SLOT
            yield _BRACES.sub(SLOT, f"{text}\n{in_code}")
