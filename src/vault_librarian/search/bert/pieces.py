"""Cuts text into SentencePiece's pieces, without first loading a quarter of a million of them.

That takes 0.4 s and 70 MB, and only pieces that occur in a text can be chosen for it. So those are
looked up in a table, and the library is given a model of them alone. The result is the same.
"""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

_LONGEST = 16  # characters in a piece
_SPACE = "▁"  # which starts each word, and stands nowhere else in a piece
_NORMAL = 1  # the type of all pieces but a few, such as the one for an unknown character


class Pieces:
    def __init__(self, model: Path, table: Path) -> None:
        self._model, self._table = model, table.absolute()
        self._whole: Any = None
        self._always = self._rows("piece IS NULL")
        self._normalise = _processor(self._always).normalize

    def load_all(self) -> None:
        """Load the whole model, which is quicker for many texts."""
        self._whole = self._whole or _processor([(0, self._model.read_bytes())])

    def ids(self, text: str) -> list[int]:
        if self._whole:
            return list(self._whole.encode(text))
        parts = {
            word[start:end]
            for word in {_SPACE + one for one in self._normalise(text).split(_SPACE)}
            for start in range(len(word))
            for end in range(start + 1, min(start + _LONGEST, len(word)) + 1)
        }
        found = self._rows("piece IN (SELECT value FROM json_each(?))", json.dumps(list(parts)))
        rows = self._always + found
        return [rows[place][0] for place in _processor(rows).encode(text)]

    def _rows(self, where: str, *parameters: str) -> list[tuple[int, bytes]]:
        with closing(sqlite3.connect(f"{self._table.as_uri()}?immutable=1", uri=True)) as db:
            sql = f"SELECT id, message FROM pieces WHERE {where} ORDER BY id"
            return db.execute(sql, parameters).fetchall()


def _processor(rows: list[tuple[int, bytes]]) -> Any:
    """A processor for some pieces. Protocol buffers that are joined read as one."""
    from sentencepiece import SentencePieceProcessor

    return SentencePieceProcessor(model_proto=b"".join(message for _, message in rows))


def write_table(model: Path, table: Path) -> None:
    """Store each piece as a model of its own. Those that any text needs get no name."""
    from sentencepiece import sentencepiece_model_pb2

    proto: Any = vars(sentencepiece_model_pb2)["ModelProto"]
    settings = proto.FromString(model.read_bytes())
    pieces = list(settings.pieces)
    rarest = min(pieces, key=lambda one: one.score)  # sets the score of an unknown character
    names = [one.piece if one.type == _NORMAL and one is not rarest else None for one in pieces]
    messages = [proto(pieces=[one]).SerializeToString() for one in pieces]
    settings.ClearField("pieces")
    messages[0] += settings.SerializeToString()
    staged = table.with_suffix(f".{os.getpid()}")
    staged.unlink(missing_ok=True)
    with closing(sqlite3.connect(staged)) as db, db:
        db.execute("CREATE TABLE pieces (id INTEGER PRIMARY KEY, piece TEXT UNIQUE, message BLOB)")
        rows = zip(range(len(pieces)), names, messages, strict=True)
        db.executemany("INSERT INTO pieces VALUES (?, ?, ?)", rows)
    staged.replace(table)
