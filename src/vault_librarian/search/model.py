"""The models that search by meaning, which one the user chose, and where its files are."""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from .. import user
from ..errors import SettingsError, StorageError

TOKENIZER = "tokenizer.json"
PIECES, WEIGHTS, CONFIG = "sentencepiece.bpe.model", "model.safetensors", "config.json"
PIECE_TABLE = "pieces.sqlite"
_USUAL_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_KEYED = ("model", "revision", "file", "query_prefix", "passage_prefix")
_SETTINGS = (*_KEYED, "pooling", "unrelated")
_PACKAGES = ("onnxruntime", "onnx", "sentencepiece", "tokenizers")  # the `meaning` extra


class Model(NamedTuple):
    """A sentence encoder. The `[embeddings]` table of config.toml sets all but the last fields."""

    model: str = "Xenova/all-MiniLM-L6-v2"  # on the Hugging Face hub, or a folder
    revision: str = "751bff37182d3f1213fa05d7196b954e230abad9"
    file: str = _USUAL_FILES[0]
    query_prefix: str = ""
    passage_prefix: str = ""
    pooling: str = "mean"  # of all tokens' states, or "cls" for the first one's
    unrelated: float = 0.05  # the usual cosine of two texts that have nothing in common
    megabytes: int | None = 23  # to download, if we know
    is_converted: bool = False  # `file` is made here, from the publisher's weights

    @classmethod
    def configured(cls, suited: "Callable[[], Model] | None" = None) -> "Model | None":
        """The user's choice, or else the `suited` model. None if meaning is off or cannot run."""
        if os.environ.get("LIBRARIAN_EMBEDDINGS", "").lower() in ("off", "0", "false", "no"):
            return None
        if missing_package() or (table := user.read_config().get("embeddings", {})) is False:
            return None
        if table == {}:
            return suited() if suited else ENGLISH
        if not _is_valid(table):
            raise SettingsError(
                f"[embeddings] in {user.config_file()} takes: {', '.join(_SETTINGS)}. "
                'pooling is "mean" or "cls", unrelated a fraction below 1, and the others text.'
            )
        name = table.get("model", "english")
        if ours := _BY_NAME.get(name):
            return ours._replace(**table | {"model": ours.model})
        folder = Path(name).expanduser()
        file = next((one for one in _USUAL_FILES if (folder / one).is_file()), _USUAL_FILES[1])
        return cls(**{"revision": "main", "file": file, "megabytes": None} | table)

    @classmethod
    def in_use(cls, root: Path) -> "Model | None":
        """The model that a search will most likely load, told without opening the index."""
        is_multilingual = MULTILINGUAL.vectors_path(root).exists()
        model = cls.configured(lambda: MULTILINGUAL if is_multilingual else ENGLISH)
        return model if model and model.is_here else None

    def vectors_path(self, root: Path) -> Path:
        return user.folder("cache") / f"{user.vault_key(root)}-{self.key}.vectors"

    def closeness(self, cosine: Any) -> Any:
        """A cosine, or an array of them, on a scale that all models share: 0 is unrelated."""
        return (cosine - self.unrelated) / (1 - self.unrelated)

    @property
    def key(self) -> str:
        """A name for its files in the cache, which changes if its vectors would."""
        fields = _KEYED if self.pooling == "mean" else (*_KEYED, "pooling")
        values = ", ".join(f"{name}={getattr(self, name)!r}" for name in fields)
        return user.vault_key(Path(f"Model({values})"))

    @property
    def folder(self) -> Path:
        own = Path(self.model).expanduser()
        return own if own.is_absolute() else user.folder("cache") / "models" / self.key

    @property
    def is_here(self) -> bool:
        made = (self.file, PIECE_TABLE) if self.is_converted else ()
        return all((self.folder / name).is_file() for name in (*made, *self._published))

    @property
    def download(self) -> str:
        """Its name, with its size if that is known."""
        return f"{self.model} ({self.megabytes} MB)" if self.megabytes else self.model

    def fetch(self) -> None:
        """Download the model's files, unless they are here."""
        if self.is_here:
            return
        if Path(self.model).expanduser().is_absolute():
            raise SettingsError(f"{self.model} needs {TOKENIZER} and {self.file} in it.")
        # The hub's client would report which assistant runs us, and Xet would log to ~/.cache.
        os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_XET="1")
        from huggingface_hub import hf_hub_download

        token = False if self.model in _BY_NAME else None  # only a chosen one may need a login
        notice = f"Fetching {self.download} from huggingface.co, once. No notes are sent."
        print(notice, file=sys.stderr)
        try:
            for name in self._published:
                hf_hub_download(
                    self.model, name, revision=self.revision, local_dir=self.folder, token=token
                )
            if self.is_converted:
                from .bert.conversion import convert
                from .bert.pieces import write_table

                write_table(self.folder / PIECES, self.folder / PIECE_TABLE)
                staged = self.folder / f"{self.file}.{os.getpid()}"
                staged.write_bytes(convert(self.folder))
                staged.replace(self.folder / self.file)
        except Exception as error:  # the hub's client raises its HTTP library's errors too
            cause = str(error).strip().partition("\n")[0]
            raise StorageError(f"Cannot fetch {self.model}: {cause}") from error

    @property
    def _published(self) -> tuple[str, ...]:
        return (CONFIG, PIECES, WEIGHTS) if self.is_converted else (TOKENIZER, self.file)


ENGLISH = Model()
MULTILINGUAL = Model(
    "ibm-granite/granite-embedding-107m-multilingual",
    "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
    "converted-1.onnx",  # a change to `conversion` needs a new number
    pooling="cls",
    unrelated=0.5,
    megabytes=219,
    is_converted=True,
)
_BY_NAME = {"english": ENGLISH, "multilingual": MULTILINGUAL}
_BY_NAME |= {one.model: one for one in _BY_NAME.values()}


def start_loading(root: Path) -> None:
    """Load what a query needs, while a new process would only wait for its scan of the files.

    The vault's model loads in a thread, since its libraries let go of the interpreter.
    """

    def load(model: Model) -> None:
        from .bert.tokenizer import load_tokenizer

        with suppress(Exception):  # the search meets the same fault, and does without the model
            tokenizer = None if model.is_converted else load_tokenizer(model.folder / TOKENIZER)
            from .encoder import load_encoder

            load_encoder(model, model.folder, tokenizer)

    if model := Model.in_use(root):
        threading.Thread(target=load, args=[model], daemon=False).start()
    import_module("numpy")


@cache
def missing_package() -> str | None:
    """A package that models need and that is not installed, as where it has no wheel."""
    return next((name for name in _PACKAGES if not find_spec(name)), None)


def _is_valid(table: object) -> bool:
    if not isinstance(table, dict) or not table.keys() <= set(_SETTINGS):
        return False
    unrelated = table.get("unrelated", 0)
    return (
        all(isinstance(table.get(name, ""), str) for name in _KEYED)
        and table.get("pooling", "mean") in ("mean", "cls")
        and isinstance(unrelated, int | float)
        and 0 <= unrelated < 1
    )
