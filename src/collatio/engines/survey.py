"""Which engines can be used here."""

from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import EntryPoint, entry_points

from pydantic import BaseModel

from collatio.engines.protocol import Composite, Options, is_remote
from collatio.engines.registry import GROUP, make_engine
from collatio.errors import CollatioError
from collatio.settings import load
from collatio.text.paths import Where


class Availability(BaseModel):
    name: str
    usable: bool
    lacks: str | None = None
    remote: bool = False


def list_engines(settings: Where | None = None) -> list[Availability]:
    """Each kind, and each engine named in `collatio.toml`. Only servers on this machine are contacted."""
    options = Options(definitions=load(settings).engines)
    kinds = sorted(entry_points(group=GROUP), key=lambda kind: kind.name)
    with ThreadPoolExecutor() as threads:
        return [
            *threads.map(_kind, kinds),
            *threads.map(lambda name: _named(name, options), options.definitions),
        ]


def _kind(kind: EntryPoint) -> Availability:
    try:
        maker = kind.load()
        lacks = maker.lacks() if hasattr(maker, "lacks") else None
        remote = getattr(maker, "remote", not kind.module.startswith("collatio."))
    except Exception as error:  # one broken package must not hide the rest
        lacks, remote = f"cannot be loaded ({error})", False
    return Availability(name=kind.name, usable=not lacks, lacks=lacks, remote=bool(remote))


def _named(name: str, options: Options) -> Availability:
    try:
        engine = make_engine(name, options)
        is_loaded_here = options.definitions[name].engine.startswith(("local:", "trocr:"))
        if isinstance(engine, Composite) and not engine.remote and not is_loaded_here:
            engine.check()
    except CollatioError as error:
        return Availability(name=name, usable=False, lacks=str(error))
    return Availability(name=name, usable=True, remote=is_remote(engine))
