"""Embeds a vault in bulk: for `index`, and for the server between calls."""

import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

from filelock import FileLock, Timeout

from .. import user
from ..errors import LibrarianError
from ..index.queries import Index
from ..session import Session
from .catalogue import catalogue_of
from .meaning import current_meaning, model_for
from .model import Model
from .vectors import keep_only

_BATCH, _MANY = 64, 100
_BACKGROUND_READ = 500  # passages read at a time in the background, since calls wait for that
_RETRY_SECONDS = 600

_retry_at: dict[Model, float] = {}


def embed_now(session: Session) -> None:
    """Fetch the model if need be, and embed every passage that lacks a vector, on all cores."""
    if model := session.read(model_for):
        _embed(session, model, in_background=False, is_interrupted=lambda: False)


def embed_in_background(session: Session, is_interrupted: Callable[[], bool]) -> None:
    """Embed on idle cores until interrupted. Do nothing if another process is embedding."""
    model = session.read(model_for)
    if model and time.monotonic() >= _retry_at.get(model, 0):
        try:
            _embed(session, model, in_background=True, is_interrupted=is_interrupted)
        except LibrarianError:  # offline, most likely
            _retry_at[model] = time.monotonic() + _RETRY_SECONDS


def drop_unused_vectors(index: Index) -> None:
    """Wipe every model's vectors of passages that are gone. A vector says much of its text."""
    keys = catalogue_of(index).records["key"]
    for path in user.folder("cache").glob(f"{user.vault_key(index.vault.root)}-*.vectors"):
        keep_only(path, keys)


def _threads(in_background: bool) -> ThreadPoolExecutor:
    """One for each core. In the background, half as many, which give way to other work."""

    def give_way() -> None:
        if sys.platform == "linux":  # elsewhere that would slow the whole process
            with suppress(OSError):
                os.nice(10)

    cores = os.cpu_count() or 1
    if in_background:
        return ThreadPoolExecutor(max(cores // 2, 1), initializer=give_way)
    return ThreadPoolExecutor(cores)


def _embed(
    session: Session, model: Model, *, in_background: bool, is_interrupted: Callable[[], bool]
) -> None:
    def pending(index: Index) -> dict[int, str]:
        return current_meaning(index, model).pending(_BACKGROUND_READ if in_background else None)

    meaning = session.read(lambda index: current_meaning(index, model))
    if model.is_here and not len(meaning.missing):
        return
    lock = FileLock(f"{meaning.vectors.path}.lock", blocking=not in_background)
    with ExitStack() as stack, _threads(in_background) as pool:
        try:
            stack.enter_context(lock)
        except Timeout:
            return
        except OSError:  # the cache cannot be written, so these vectors are ours alone
            pass
        model.fetch()
        encoder = meaning.encoder
        if len(meaning.missing) > _MANY:
            encoder.prepare_for_many()
        while not is_interrupted() and (texts := session.read(pending)):
            keys = list(texts)
            batches = [keys[start : start + _BATCH] for start in range(0, len(keys), _BATCH)]
            for batch in session.progress(batches, "Embedding passages"):
                if is_interrupted():
                    return
                vectors = pool.map(encoder.passage, (texts[key] for key in batch))
                meaning.vectors.add(zip(batch, vectors, strict=True))
