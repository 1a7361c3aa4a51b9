"""The sentence encoder: a small ONNX model that runs on this machine."""

import os
import re
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import SettingsError, StorageError
from ..vault import user
from .terms import terms_of

Vector = NDArray[np.float32]

_MAX_TOKENS = 128
_TOKENIZER = "tokenizer.json"
_USUAL_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")


@dataclass(frozen=True)
class Model:
    model: str = "Xenova/all-MiniLM-L6-v2"  # on the Hugging Face hub, or a folder
    revision: str = "751bff37182d3f1213fa05d7196b954e230abad9"
    file: str = _USUAL_FILES[0]
    query_prefix: str = ""
    passage_prefix: str = ""

    @classmethod
    def configured(cls) -> "Model | None":
        """None if search by meaning is turned off."""
        if os.environ.get("LIBRARIAN_EMBEDDINGS", "").lower() in ("off", "0", "false", "no"):
            return None
        table = user.read_config().get("embeddings", {})
        if table is False:
            return None
        try:
            if table.get("model", cls.model) == cls.model:
                return cls(**table)
            folder = Path(table["model"]).expanduser()
            file = next((one for one in _USUAL_FILES if (folder / one).is_file()), _USUAL_FILES[1])
            return cls(**{"revision": "main", "file": file} | table)
        except (TypeError, AttributeError):
            raise SettingsError(
                f"[embeddings] in {user.config_file()} takes: {', '.join(cls.__annotations__)}."
            ) from None

    @property
    def key(self) -> str:
        return user.vault_key(Path(repr(self)))

    @property
    def folder(self) -> Path:
        own = Path(self.model).expanduser()
        return own if own.is_absolute() else user.cache_folder() / "models" / self.key

    @property
    def is_here(self) -> bool:
        return all((self.folder / name).is_file() for name in (self.file, _TOKENIZER))

    def fetch(self) -> None:
        if self.is_here:
            return
        if Path(self.model).expanduser().is_absolute():
            raise SettingsError(f"{self.model} needs {_TOKENIZER} and {self.file} in it.")
        from huggingface_hub import hf_hub_download

        print(
            f"Fetching {self.model} from huggingface.co, once. No notes are sent.", file=sys.stderr
        )
        try:
            for name in (_TOKENIZER, self.file):
                hf_hub_download(self.model, name, revision=self.revision, local_dir=self.folder)
        except Exception as error:  # the hub's client raises its HTTP library's errors too
            cause = str(error).strip().partition("\n")[0]
            raise StorageError(f"Cannot fetch {self.model}: {cause}") from error


class Encoder:
    def __init__(self, model: Model) -> None:
        import onnxruntime
        import tokenizers

        self.model = model
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # idle threads would spin, and texts are short
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(model.folder / model.file, options)
            tokenizer: Any = tokenizers.Tokenizer.from_file(str(model.folder / _TOKENIZER))
        except Exception as error:  # neither library has an error class of its own
            raise StorageError(f"The model in {model.folder} is damaged: {error}") from error
        tokenizer.padding = None
        self._tokenizer = tokenizer.compile()
        self._inputs = {one.name for one in self._session.get_inputs()}

    def can_read(self, text: str) -> bool:
        """The default model knows English. To it, other scripts are noise."""
        latin, letters = (
            len(re.findall("[a-zA-Z\xc0-\u024f]", text)),
            len(re.findall(r"[^\W\d]", text)),
        )
        return self.model.model != Model.model or latin * 2 > letters

    def passage(self, text: str) -> Vector:
        """One at a time: a quantised model's output depends on the rest of its batch."""
        return _unit(self._states(self.model.passage_prefix + text)[1].mean(axis=0))

    def query(self, text: str, rarity: dict[str, float]) -> Vector:
        """Weigh tokens by how rare their word is in this vault, so common names do not dominate."""
        pieces, states = self._states(self.model.query_prefix + text)
        words: list[str] = []
        word_of = []
        for piece in pieces:
            if piece.startswith("##") and words:
                words[-1] += piece[2:]
            else:
                words.append("" if piece.startswith("[") else piece)
            word_of.append(len(words) - 1)
        if pieces[0] != "[CLS]":  # only WordPiece says so plainly where words begin
            return _unit(states.mean(axis=0))
        rarest = [
            max((rarity.get(t, 1) for t in terms_of(word).split()), default=0) for word in words
        ]
        return _unit((np.array(rarest, np.float32)[word_of] ** 1.5 + 0.05) @ states)

    def _states(self, text: str) -> tuple[list[str], Vector]:
        tokens = list(self._tokenizer.encode(text[: 16 * _MAX_TOKENS]).ids)
        ids = np.array([tokens[:-1][: _MAX_TOKENS - 1] + tokens[-1:]], np.int64)
        feed = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        states = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        return list(map(self._tokenizer.id_to_token, ids[0].tolist())), states


@cache
def load_encoder(model: Model, folder: Path) -> Encoder:
    return Encoder(model)


def _unit(vector: Vector) -> Vector:
    return np.asarray(vector / np.linalg.norm(vector), np.float32)
