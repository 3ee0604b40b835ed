"""From an engine's name to the engine. Other packages add kinds under the same entry point group."""

from dataclasses import replace
from importlib.metadata import entry_points

from collatio.engines.protocol import Composite, Engine, Named, Options
from collatio.errors import UsageError
from collatio.settings import NAME, Tuning

GROUP = "collatio.engines"
AS_IT_IS = "text"  # the kind of engine that `verify` uses: files that are checked, and never mended
_FOR_ANY = {"preprocess", "guards", "witness", "engine"}


def make_engine(name: str, options: Options) -> Engine:
    kinds = entry_points(group=GROUP)
    if definition := options.definitions.get(name):
        # A file in the current folder must not turn "builtin" into something that sends pages away.
        if name.partition(":")[0].lower() in kinds.names:
            raise UsageError(f"{NAME}: engines.{name}: that is a kind of engine; choose another name")
        name, options = definition.engine, replace(options, tuning=definition.overlaid(options.tuning))
    kind, _, argument = name.partition(":")
    if kind == AS_IT_IS and argument:
        from collatio.engines.checked import Checked

        return Checked(helper(f"files:{argument}", options, Tuning(guards=False)), options)
    if kind.lower() not in kinds.names:
        known = ", ".join([*sorted(kinds.names), *options.definitions])
        raise UsageError(f"Unknown engine {kind!r}. The engines are: {known}")
    engine: Engine = kinds[kind.lower()].load()(argument, options)
    return engine if isinstance(engine, Composite) else _dressed(Named(name, engine), options)


def helper(name: str, options: Options, tuning: Tuning | None = None) -> Named:
    """An engine that serves another, whose tuning it does not share."""
    return Named(name, make_engine(name, replace(options, tuning=tuning or Tuning(), check=False)))


def _dressed(plain: Named, options: Options) -> Engine:
    (name, engine), tuning = plain, options.tuning
    if type(engine).__module__.startswith("collatio.") and (idle := tuning.model_fields_set - _FOR_ANY):
        raise UsageError(f"{name} takes no {min(idle)}: that is for models, such as vllm:MODEL")
    if tuning.preprocess != "raw":
        from collatio.engines.preprocessed import Preprocessed

        engine = Preprocessed(engine, tuning.preprocess)
    if tuning.guards and getattr(plain.engine, "generative", False):
        from collatio.engines.guarded import Guarded

        engine = Guarded(Named(name, engine), options)
    elif tuning.guards and options.check and getattr(plain.engine, "ink_check", True):
        from collatio.engines.checked import Checked

        engine = Checked(Named(name, engine), options)
    return engine
