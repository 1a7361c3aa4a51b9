"""Renders a template as Templater does: as one program, in which its text is added to `tR`."""

from bisect import bisect_right
from collections import ChainMap
from contextlib import suppress
from itertools import accumulate
from typing import NamedTuple

from ...patterns import regex
from .host import Host
from .statements import Interpreter
from .syntax import Node, parse
from .tags import Piece, split
from .values import GAP, Budget, LimitError, UnknownError

MAX_DEPTH = 10  # of included templates, as in Templater

_NOTHING = f'tR+="{GAP}";\n'
_EMPTY_LINK = regex(rf"!?\[\[{GAP}++(?:\|{GAP}++)?\]\]|!\[[^\[\]]*+\]\({GAP}++\)")


class Rendered(NamedTuple):
    text: str
    left_out: list[str]  # the tags that could not be worked out, whole or in part


def render(source: str, host: Host) -> Rendered:
    """Render any text. If its code goes past the limits, that is left out, and then every tag."""
    source = source.replace(GAP, "")
    for roles in (("value", "code"), ("value",)):
        with suppress(LimitError, RecursionError, ImportError):
            rendering = _Rendering(host, roles)
            text = _EMPTY_LINK.sub("", rendering.run(source)).replace(GAP, "")
            # Escapes may have spelt an emoji in halves, and Templater would run a tag that is left.
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            return Rendered(text.replace("<%", r"<\%"), list(rendering.left_out))
    pieces = split(source)
    text = "".join(one.content for one in pieces if one.role == "text")
    return Rendered(text, list(dict.fromkeys(one.typed for one in pieces if one.typed)))


class _Rendering:
    """One try at a template and those it includes, which runs the tags that have some `roles`."""

    def __init__(self, host: Host, roles: tuple[str, ...]) -> None:
        self.roles, self.budget, self.depth = roles, Budget(), 0
        self.names = host.names(self.run)
        self.left_out: dict[str, None] = {}

    def run(self, source: str) -> str:
        if self.depth > MAX_DEPTH:
            raise UnknownError
        self.budget.spend(source)
        pieces = split(source)
        lines = [self._statement(at, one) for at, one in enumerate(pieces)]
        if not (program := self._parse("".join(lines))):
            # A block may span tags, so only now is code that is not valid by itself left out.
            lines = [line if self._parse(line) else "" for line in lines]
            program = self._parse("".join(lines))
        if not program:
            raise LimitError
        starts = [0, *accumulate(len(line.encode()) for line in lines)]
        layout = {starts[at] for at, one in enumerate(pieces) if one.role in ("text", "value")}
        interpreter = Interpreter(self.budget, layout)
        texts = {f"$text{at}": one.content for at, one in enumerate(pieces) if one.role == "text"}
        top = {"": None, "tR": "", **self.names, **texts}
        self.depth += 1
        interpreter.run(program, ChainMap(top))
        self.depth -= 1
        failed = {bisect_right(starts, node.start) - 1 for node in interpreter.unknown}
        for at, piece in enumerate(pieces):
            if piece.typed and (at in failed or lines[at] in ("", _NOTHING)):
                self.left_out[piece.typed] = None
        return str(top["tR"])

    def _statement(self, at: int, piece: Piece) -> str:
        """The piece as code. That of a tag which is left out adds a gap, or nothing."""
        if piece.role == "text":
            return f"tR+=$text{at};\n"
        if piece.role not in self.roles:
            return ""
        if piece.role == "code":
            return f"{piece.content};\n"
        line = f"tR+=({piece.content.rstrip().rstrip(',;')}\n);\n"
        program = self._parse(line)
        return line if program and len(program.children) == 1 else _NOTHING

    def _parse(self, code: str) -> Node | None:
        self.budget.spend(code)
        return parse(code)
