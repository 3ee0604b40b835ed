"""Loading a model with Transformers, by hub name or folder. No model's own code is ever run."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from collatio.errors import UsageError
from collatio.text.paths import path_of

LACK = "needs PyTorch and Transformers: in Collatio's folder, run pip install '.[local]'"


def is_installed() -> bool:
    return all(map(find_spec, ("torch", "transformers")))


def require(name: str) -> None:
    if not is_installed():
        raise UsageError(f"{name} {LACK}")


def identity(name: str) -> str:
    """Training again into the same folder makes another model."""
    if not (folder := path_of(name)).is_dir():
        return name
    return str(
        sorted((f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in folder.iterdir() if f.is_file())
    )


@contextmanager
def loading(name: str) -> Iterator[tuple[Any, str]]:
    """Gives the library and where it is to look. Any failure within becomes a UsageError."""
    require(name)
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    folder = path_of(name)
    try:
        yield transformers, str(folder) if folder.is_dir() else name
    except Exception as error:  # the hub, the file formats and each model have their own
        raise UsageError(f"{name}: cannot be loaded ({' '.join(str(error).split())[:400]})") from error


def model(loader: Any, place: str, **options: object) -> Any:
    """Ready for inference, on an accelerator if there is one."""
    import torch

    device = torch.accelerator.current_accelerator(check_available=True)
    options = {"dtype": "auto" if device else torch.float32, **options}
    return loader.from_pretrained(place, trust_remote_code=False, **options).to(device or "cpu").eval()
