"""From an engine's name to the engine. Other packages add kinds under the same entry point group."""

from importlib.metadata import entry_points

from collatio.engines.protocol import Engine, Options
from collatio.errors import UsageError


def make_engine(name: str, options: Options) -> Engine:
    kind, _, argument = name.partition(":")
    kinds = entry_points(group="collatio.engines")
    if kind.lower() not in kinds.names:
        raise UsageError(f"Unknown engine {kind!r}. The engines are: {', '.join(sorted(kinds.names))}")
    return kinds[kind.lower()].load()(argument, options)
