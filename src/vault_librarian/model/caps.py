"""A client's limit on the size of a reply. Past it, clients cut the reply without saying where."""

from typing import Literal, NamedTuple


class Cap(NamedTuple):
    limit: int
    unit: Literal["characters", "bytes"] = "bytes"  # characters are UTF-16 units, as in JavaScript

    def size(self, text: str) -> int:
        if self.unit == "bytes":
            return len(text.encode("utf-8", "replace"))
        return len(text.encode("utf-16-le", "replace")) // 2

    def fit(self, text: str, reserve: int = 0) -> str:
        """The longest start of the text that leaves `reserve` free, in whole lines if it can be."""
        limit = max(self.limit - reserve, 1)
        if len(text) <= limit and self.size(text) <= limit:
            return text
        encoding, width = ("utf-8", 1) if self.unit == "bytes" else ("utf-16-le", 2)
        start = text[:limit].encode(encoding, "replace")[: limit * width].decode(encoding, "ignore")
        lines = start[: start.rfind("\n") + 1]
        return lines if len(lines) > len(start) / 2 else start
