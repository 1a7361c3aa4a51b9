"""Opens a model's ONNX graph. Optimising it is most of that work, so the result is kept."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from ... import user
from ..model import Model


def open_graph(model: Model) -> Any:
    """An onnxruntime session for a model."""
    # Or the import itself stores a device id, and starts to send events to Microsoft.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # Windows' own tracing ignores the variable
    levels = onnxruntime.GraphOptimizationLevel

    def session(file: Path, level: object, saved_as: object = "") -> Any:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # idle threads would spin, and texts are short
        options.log_severity_level = 4
        options.graph_optimization_level, options.optimized_model_filepath = level, str(saved_as)
        return onnxruntime.InferenceSession(file, options)

    published = model.folder / model.file
    version = f"{onnxruntime.__version__}-{published.stat().st_mtime_ns}"
    kept = user.folder("cache") / "models" / f"{model.key}-{version}.onnx"
    with suppress(Exception):  # the library has no base class for its errors
        return session(kept, levels.ORT_DISABLE_ALL)
    with suppress(Exception):  # the cache may be read-only
        kept.parent.mkdir(parents=True, exist_ok=True)
        for earlier in kept.parent.glob(f"{model.key}-*"):
            earlier.unlink()
        staged = kept.with_suffix(f".{os.getpid()}.onnx")
        opened = session(published, levels.ORT_ENABLE_EXTENDED, staged)  # suits any processor
        staged.replace(kept)
        return opened
    return session(published, levels.ORT_ENABLE_EXTENDED)
