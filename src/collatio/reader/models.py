"""Loading the model files into ONNX Runtime."""

import hashlib
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from collatio.errors import UsageError
from collatio.reader.scripts import SCRIPTS

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

FORMAT = "1"
SHIPPED = Path(__file__).with_name("weights")
NAMES = (
    "layout.onnx",
    *(f"{script.name}.onnx" for script in SCRIPTS),
    *(script.spelling(language) for script in SCRIPTS for language in (None, *script.languages)),
)
# Others that ONNX Runtime may list are remote, or compile the model again for each width of line.
_GPUS = ("CUDAExecutionProvider", "ROCMExecutionProvider", "DmlExecutionProvider")


@dataclass(frozen=True)
class Models:
    """The files of a model folder. It may hold only some; the shipped ones stand for the rest."""

    folder: Path = SHIPPED

    def __post_init__(self) -> None:
        if not self.folder.is_dir():
            raise UsageError(f"{self.folder}: there is no such folder")
        if not any((self.folder / name).is_file() for name in NAMES):
            raise UsageError(
                f"{self.folder}: not a model: it holds no latin.onnx, arabic.onnx or layout.onnx"
            )

    def __getitem__(self, name: str) -> Path:
        return self.folder / name if (self.folder / name).is_file() else SHIPPED / name

    def fingerprint(self) -> str:
        digest = hashlib.sha256()
        for name in NAMES:
            digest.update(self[name].read_bytes())
        return digest.hexdigest()[:16]


@cache
def session(path: Path) -> "InferenceSession":
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # ONNX Runtime ignores the variable by which each worker is given its share of the cores.
    options.intra_op_num_threads = int(os.environ.get("OMP_NUM_THREADS") or 0)
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_mem_pattern = False  # every page and line has another shape
    providers = [name for name in _GPUS if name in onnxruntime.get_available_providers()]
    try:
        loaded = onnxruntime.InferenceSession(
            path.read_bytes(), options, [*providers, "CPUExecutionProvider"]
        )
    except Exception as error:  # ONNX Runtime's exceptions share no base class
        raise UsageError(f"{path}: not a readable model ({error})") from error
    if loaded.get_modelmeta().custom_metadata_map.get("format") != FORMAT:
        raise UsageError(f"{path}: not a model of format {FORMAT}, which this version of Collatio reads")
    return loaded
