"""Loads a tokenizer.json, which needs neither NumPy nor the interpreter, and so can go first."""

from pathlib import Path
from typing import Any


def load_tokenizer(file: Path) -> Any:
    """A compiled tokenizer that does not pad."""
    import tokenizers

    tokenizer: Any = tokenizers.Tokenizer.from_file(str(file))
    tokenizer.padding = None
    return tokenizer.compile()
