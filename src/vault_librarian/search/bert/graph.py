"""Opens a model's ONNX graph. Optimising it is most of that work, so the result is kept."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from locket import lock_file

from ... import user
from ..model import Model

# Weights in a file of their own are mapped, not read, so they open at once and are shared.
_WEIGHTS_FILE = "session.optimized_model_external_initializers_file_name"
_KEEPS_PACKED = "session.save_external_prepacked_constant_initializers"


def open_graph(model: Model) -> Any:
    """An onnxruntime session for a model."""
    # Or the import itself stores a device id, and starts to send events to Microsoft.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # Windows' own tracing ignores the variable
    levels = onnxruntime.GraphOptimizationLevel
    published = model.folder / model.file
    version = f"{onnxruntime.__version__}-{published.stat().st_mtime_ns}"
    kept = user.folder("cache") / "models" / f"{model.key}-{version}-mapped.onnx"

    def session(file: Path, level: object, saved_as: Path | None = None) -> Any:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # idle threads would spin, and texts are short
        options.log_severity_level = 4
        options.graph_optimization_level = level
        if saved_as:
            options.optimized_model_filepath = str(saved_as)
            options.add_session_config_entry(_WEIGHTS_FILE, kept.with_suffix(".weights").name)
            options.add_session_config_entry(_KEEPS_PACKED, "1")
        return onnxruntime.InferenceSession(file, options)

    with suppress(Exception):  # the library has no base class for its errors
        return session(kept, levels.ORT_DISABLE_ALL)
    with suppress(Exception):  # the cache may be read-only
        kept.parent.mkdir(parents=True, exist_ok=True)
        with lock_file(kept.with_name("optimising.lock")):
            with suppress(Exception):  # another process may have made it meanwhile
                return session(kept, levels.ORT_DISABLE_ALL)
            for earlier in kept.parent.glob(f"{model.key}-*"):
                earlier.unlink()
            staged = kept.with_suffix(".new.onnx")
            session(published, levels.ORT_ENABLE_EXTENDED, staged)  # suits any processor
            staged.replace(kept)
            return session(kept, levels.ORT_DISABLE_ALL)
    return session(published, levels.ORT_ENABLE_EXTENDED)
