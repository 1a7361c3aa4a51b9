"""Loads a SentencePiece model. That takes 0.3 s and needs no NumPy, so it can start first."""

import threading
from functools import cache
from pathlib import Path
from typing import Any

_loading = threading.Lock()


def load_pieces(file: Path) -> Any:
    """The one processor for a file. If another thread is loading it, this waits."""
    with _loading:
        return _processor(file)


def unload_pieces() -> None:
    _processor.cache_clear()


@cache
def _processor(file: Path) -> Any:
    from sentencepiece import SentencePieceProcessor

    return SentencePieceProcessor(model_proto=file.read_bytes())
