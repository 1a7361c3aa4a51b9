"""The sentence encoder: a small ONNX model that runs on this machine."""

import ctypes
import re
import sys
import threading
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import StorageError
from ..model.words import terms_of
from .bert.graph import open_graph
from .bert.pieces import Pieces
from .bert.safetensors import Tensors
from .bert.tokenizer import load_tokenizer
from .model import ENGLISH, PIECE_TABLE, PIECES, TOKENIZER, WEIGHTS, Model
from .vectors import Vector

_MAX_TOKENS = 128
_loading = threading.Lock()
_encoders: dict[tuple[Model, Path], "Encoder"] = {}


class Reading(NamedTuple):
    """A text as the model read it: as a whole, and token by token."""

    vector: Vector
    tokens: Vector  # a unit vector for each, or the text's alone if the model pools by the first

    def coverage_by(self, other: "Reading") -> float:
        """How near each of its tokens comes to one of another text's, on average (MaxSim)."""
        return float((self.tokens @ other.tokens.T).max(axis=1).mean())


class Encoder:
    """A model in memory. Its `tokenizer` is loaded too, unless the caller has done that."""

    def __init__(self, model: Model, tokenizer: Any = None) -> None:
        self.model, self.last_asked_for = model, 0.0
        try:
            self._session = open_graph(model)
            self._tokenizer = (
                _SentencePiece(model.folder)
                if model.is_converted
                else _Tokenizer(tokenizer or load_tokenizer(model.folder / TOKENIZER))
            )
        except ImportError as error:
            raise StorageError(f"The model's runtime does not load: {error}.") from error
        except Exception as error:  # these libraries have no error classes of their own
            cause = f"The model in {model.folder} is damaged: {error}"
            raise StorageError(f"{cause} Delete that folder.") from error
        self._inputs = {one.name for one in self._session.get_inputs()}

    def prepare_for_many(self) -> None:
        """Spend the time and memory that pay off over hundreds of texts."""
        if isinstance(self._tokenizer, _SentencePiece):
            self._tokenizer.pieces.load_all()

    def can_read(self, text: str) -> bool:
        """Whether the model can read a text's script. The English model reads only Latin."""
        latin = len(re.findall("[a-zA-Z\xc0-\u024f]", text))
        letters = len(re.findall(r"[^\W\d]", text))
        return self.model.model != ENGLISH.model or latin * 2 > letters

    def passage(self, text: str) -> Vector:
        """A passage's vector. Not batched: a quantised model's output depends on its batch."""
        return self._pooled(self._states(self._ids(self.model.passage_prefix + text)))

    def query(self, text: str, rarity: dict[str, float]) -> Vector:
        """A query's vector. A mean is weighted by words' rarity, so common names count less."""
        ids = self._ids(self.model.query_prefix + text)
        states, tokenizer = self._states(ids), self._tokenizer
        pieces = tokenizer.pieces(ids) if isinstance(tokenizer, _Tokenizer) else []
        # Only WordPiece says so plainly where words begin.
        if pieces[:1] != ["[CLS]"] or self.model.pooling != "mean":
            return self._pooled(states)
        rarities = [
            max((rarity.get(term, 1) for term in terms_of(word).split()), default=0)
            for word in _whole_words(pieces)
        ]
        return _unit((np.array(rarities, np.float32) ** 1.5 + 0.05) @ states)

    def read(self, text: str, *, is_query: bool = False) -> Reading:
        """A close reading of a text, which may be twice as long as a passage."""
        prefix = self.model.query_prefix if is_query else self.model.passage_prefix
        states = self._states(self._ids(prefix + text, 2 * _MAX_TOKENS))
        tokens = states[1:-1] if self.model.pooling == "mean" and len(states) > 2 else states[:1]
        return Reading(self._pooled(states), _unit(tokens))

    def _ids(self, text: str, most: int = _MAX_TOKENS) -> list[int]:
        ids = self._tokenizer.ids(text[: 16 * most])
        return ids[:-1][: most - 1] + ids[-1:]

    def _states(self, ids: list[int]) -> Vector:
        """The model's output for each token."""
        feed = self._tokenizer.inputs(ids)
        return np.asarray(self._session.run(None, {one: feed[one] for one in self._inputs})[0][0])

    def _pooled(self, states: Vector) -> Vector:
        return _unit(states.mean(axis=0) if self.model.pooling == "mean" else states[0])


class _Tokenizer:
    """Prepares text for an ONNX model as it is published, with a tokenizer.json."""

    def __init__(self, compiled: Any) -> None:
        self._compiled = compiled

    def ids(self, text: str) -> list[int]:
        return list(self._compiled.encode(text).ids)

    def pieces(self, ids: list[int]) -> list[str]:
        return list(map(self._compiled.id_to_token, ids))

    def inputs(self, ids: list[int]) -> dict[str, NDArray[Any]]:
        row = np.array([ids], np.int64)
        return {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": row * 0}


class _SentencePiece:
    """Prepares text for a converted XLM-RoBERTa. Its tokenizer.json would take 270 MB more."""

    _START, _END, _UNKNOWN = 0, 2, 3  # all other ids are one more than SentencePiece's

    def __init__(self, folder: Path) -> None:
        self.pieces = Pieces(folder / PIECES, folder / PIECE_TABLE)
        self._tensors = Tensors(folder / WEIGHTS)

    def ids(self, text: str) -> list[int]:
        ids = (id + 1 if id else self._UNKNOWN for id in self.pieces.ids(text))
        return [self._START, *ids, self._END]

    def inputs(self, ids: list[int]) -> dict[str, NDArray[Any]]:
        return {"inputs_embeds": self._tensors.rows("embeddings.word_embeddings.weight", ids)[None]}


def load_encoder(model: Model, folder: Path, tokenizer: Any = None) -> Encoder:
    """The one encoder for a model. If another thread is loading it, this waits."""
    with _loading:
        if not is_loaded(model, folder):
            _encoders[model, folder] = Encoder(model, tokenizer)
        (encoder := _encoders[model, folder]).last_asked_for = time.monotonic()
        return encoder


def is_loaded(model: Model, folder: Path) -> bool:
    return (model, folder) in _encoders


def unload_encoders(idle_seconds: float) -> None:
    """Give the memory of models that have been idle for so long back to the system."""
    with _loading:
        since = time.monotonic() - idle_seconds
        for key in [key for key, one in _encoders.items() if one.last_asked_for <= since]:
            del _encoders[key]
    if sys.platform == "linux":  # glibc keeps what is freed, unless it is asked
        getattr(ctypes.CDLL(None), "malloc_trim", int)(0)


def _whole_words(pieces: list[str]) -> list[str]:
    """For each WordPiece piece, the word that it is part of, or "" for a mark such as [CLS]."""
    words: list[list[str]] = []
    for piece in pieces:
        if piece.startswith("##"):
            words[-1].append(piece[2:])
        else:
            words.append(["" if piece.startswith("[") else piece])
    return ["".join(word) for word in words for _ in word]


def _unit(vector: Vector) -> Vector:
    return np.asarray(vector / np.linalg.norm(vector, axis=-1, keepdims=True), np.float32)
