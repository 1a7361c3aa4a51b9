"""Parses JavaScript with tree-sitter, into plain nodes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import tree_sitter

_CHUNK = 128  # bytes
_MOST_FIELDS = 100
_REREADS = 20  # of the code. Each unclosed comment has the parser read on to the end


@dataclass(frozen=True, eq=False)
class Node:
    """A node, with the type and fields that tree-sitter's JavaScript grammar gives it."""

    type: str
    start: int  # in bytes
    text: str  # of a leaf
    children: list["Node"]
    fields: dict[str | None, "Node"]

    def __getitem__(self, field: str) -> "Node":
        return self.fields[field]


def parse(code: str) -> Node | None:
    """The program, or None if the code is not valid."""
    data = code.encode()
    reads = _REREADS * (len(data) // _CHUNK + 5)

    def read(at: int, _: object) -> bytes:
        nonlocal reads
        return data[at : at + _CHUNK] if (reads := reads - 1) > 0 else b""

    root = _parser().parse(read).root_node
    return None if root.has_error or reads <= 0 else _plain(root, data)


def _plain(node: "tree_sitter.Node", data: bytes) -> Node:
    children, fields = [], dict[str | None, Node]()
    for at, inner in enumerate(node.children):
        # Only short lists have fields, and asking for a child's field takes a walk along them.
        field = node.field_name_for_child(at) if at < _MOST_FIELDS else None
        if not inner.is_extra and (inner.is_named or field):
            fields.setdefault(field, child := _plain(inner, data))
            children += [child] * inner.is_named
    text = "" if node.child_count else data[node.start_byte : node.end_byte].decode()
    return Node(node.type, node.start_byte, text, children, fields)


def _parser() -> "tree_sitter.Parser":
    """Raises ImportError on the few systems for which tree-sitter has no build."""
    import tree_sitter
    import tree_sitter_javascript

    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_javascript.language()))
