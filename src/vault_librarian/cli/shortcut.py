"""Runs a read or a start hook without the parser, whose loading would be a sixth of its time.

It takes only arguments followed by `--name value` pairs, and leaves every mistake to the parser.
"""

import os
from itertools import takewhile
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..index.scan import Scan
    from .table import Derived


def run_if_plain(words: list[str], scan: "Scan | None") -> bool:
    """Run the command if its words are plain, and return whether they were."""
    arguments = list(takewhile(_is_value, words))
    rest = words[len(arguments) :]
    options = dict(zip(rest[::2], rest[1::2], strict=False))
    if len(rest) != 2 * len(options) or not all(map(_is_value, options.values())):
        return False
    vault = options.pop("--vault", None)
    match arguments:
        case "hook", client:
            return _hook(client, vault, options)
        case name, *given:
            from .table import READS

            if name in READS and (values := _values(READS[name], given, options)) is not None:
                from .running import Invocation, run

                run(READS[name], values, Invocation(vault, "text", scan))
                return True
    return False


def _is_value(word: str) -> bool:
    return not word.startswith("-")


def _hook(client: str, vault: str | None, options: dict[str, str]) -> bool:
    from ..clients.known import CLIENTS

    part, count = (_number(options.pop(name, "1")) for name in ("--part", "--of"))
    if options or client not in CLIENTS or not (part and count):
        return False
    from ..clients.hooks.start import answer

    print(answer(client, vault, part, count), end="", flush=True)
    os._exit(0)  # at once: a job that ran out of time may still be in a library's native code


def _values(row: "Derived", arguments: list[str], options: dict[str, str]) -> dict[str, Any] | None:
    """The values for a row's method, or None unless each option takes one text or number."""
    if not sum(row.positional.values()) <= len(arguments) <= len(row.positional):
        return None
    values: dict[str, Any] = dict(zip(row.positional, arguments, strict=False))
    if options:
        from ..operations import describe
        from .table import flag

        for one in describe(row.method).parameters:
            is_simple = one.type in (str, int) and not one.items
            is_free = one.name not in values and one.name not in row.fixed
            if is_simple and is_free and (text := options.pop(flag(one.name), None)) is not None:
                values[one.name] = _number(text) if one.type is int else text
    return None if options or None in values.values() else values


def _number(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 20 else None
