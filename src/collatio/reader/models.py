"""Loading the model files into ONNX Runtime."""

import hashlib
import os
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from collatio.errors import UsageError

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

FORMAT = "1"
SHIPPED = Path(__file__).with_name("weights")
NAMES = ("layout.onnx", "line.onnx")


def model_files(folder: Path | None) -> tuple[Path, Path]:
    """The layout and line models in `folder`. It may hold just one; the shipped file stands for the other."""
    if folder and not any((folder / name).is_file() for name in NAMES):
        raise UsageError(f"{folder}: not a model: a folder that holds {' or '.join(NAMES)} is needed")
    layout, line = (folder / n if folder and (folder / n).is_file() else SHIPPED / n for n in NAMES)
    return layout, line


def fingerprint(files: tuple[Path, Path]) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:16]


@cache
def session(path: Path) -> "InferenceSession":
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # ONNX Runtime ignores the variable by which each worker is given its share of the cores.
    options.intra_op_num_threads = int(os.environ.get("OMP_NUM_THREADS") or 0)
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_mem_pattern = False  # every page and line has another shape
    try:
        loaded = onnxruntime.InferenceSession(path.read_bytes(), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's exceptions share no base class
        raise UsageError(f"{path}: not a readable model ({error})") from error
    if loaded.get_modelmeta().custom_metadata_map.get("format") != FORMAT:
        raise UsageError(f"{path}: not a model of format {FORMAT}, which this version of Collatio reads")
    return loaded
