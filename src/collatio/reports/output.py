"""Writing a report's file."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from collatio.errors import UsageError
from collatio.reports.tables import percent


def render(template: str, path: Path, **values: object) -> None:
    environment = Environment(
        loader=PackageLoader("collatio.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["percent"] = percent
    write(path, environment.get_template(template).render(**values).encode(errors="replace"))


def write(path: Path, data: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    except OSError as error:
        raise UsageError(f"{path}: cannot be written ({error.strerror})") from error
