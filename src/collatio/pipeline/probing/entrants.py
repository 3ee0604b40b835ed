"""The ways of reading that a probe compares: each engine as it is, and with one thing changed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from collatio.engines import Named, Options, make_engine
from collatio.errors import UsageError
from collatio.pipeline.lineup import for_any, is_model, kind_of_engine
from collatio.settings import Definition, Tuning, tuning_of
from collatio.text.paths import path_of

MOST = 100

_WORDING = {"preprocess": "{}", "prior": "correcting {}", "max_pixels": "{:,} pixels", "by": "by {}"}


@dataclass(frozen=True)
class Entrant:
    label: str
    given: str  # the engine, as the user named it
    definition: Definition  # with all its settings
    is_model: bool
    base: str  # the label of the same engine unchanged, and with no prior

    def make(self, options: Options) -> Named:
        tuning = Tuning(**self.definition.model_dump(exclude={"engine"}, exclude_unset=True))
        return Named(self.label, make_engine(self.definition.engine, replace(options, tuning=tuning)))


def entrants(
    engines: Sequence[str], changes: Mapping[str, Sequence[object]], options: Options
) -> list[Entrant]:
    """`changes` has the values to try for each setting. A prior always comes before its correctors."""
    found: dict[str, Entrant] = {}

    def enter(name: str, tuning: Tuning) -> Entrant:
        """A corrector brings along its two halves, which it has to beat."""
        model = is_model(name, options)
        written = options.definitions.get(name) or Definition(engine=name)
        if name in options.definitions:
            make_engine(name, replace(options, tuning=Tuning()))  # refuses a name that is that of a kind
        definition = _with(written, (tuning if model else for_any(tuning)).model_dump(exclude_unset=True))
        if not definition.prior:
            return found.setdefault(name, Entrant(name, name, definition, model, name))
        settings = definition.model_dump(exclude={"prior", "ablation"}, exclude_unset=True)
        alone = Entrant(f"{name}, alone", name, Definition(**settings), model, f"{name}, alone")
        found.setdefault(alone.label, alone)
        correct(alone, definition, name)
        return alone

    def correct(base: Entrant, definition: Definition, label: str) -> None:
        prior = definition.witness if definition.prior == "witness" else str(definition.prior)
        enter(prior, Tuning())
        found.setdefault(label, replace(base, label=label, definition=_with(definition, {"prior": prior})))

    bases = [enter(name, options.tuning) for name in dict.fromkeys(engines)]
    if not any(base.is_model for base in bases):
        asked = {setting for setting, values in changes.items() if values} | options.tuning.model_fields_set
        if idle := asked - for_any(options.tuning).model_fields_set - {"preprocess"}:
            raise UsageError(f"--{min(idle).replace('_', '-')} needs an --engine that is a model")
    for base in bases:
        for setting, values in changes.items():
            sees_image = setting == "preprocess" and kind_of_engine(base.given, options) != "files"
            for given in values if base.is_model or sees_image else ():
                value = getattr(tuning_of(**{setting: given}), setting)
                label = f"{base.given}, {_WORDING.get(setting, 'prompt {}').format(value)}"
                changed = _with(base.definition, {setting: value})
                if value == getattr(base.definition, setting) or (setting, value) == ("prior", base.given):
                    continue
                if setting == "prior":
                    correct(base, changed, label)
                else:
                    found.setdefault(label, replace(base, label=label, definition=changed))
    if len(found) > MOST:
        raise UsageError(f"That makes {len(found)} ways of reading, more than the limit of {MOST}")
    return list(found.values())


def _with(definition: Definition, settings: Mapping[str, object]) -> Definition:
    merged = definition.model_dump(exclude_unset=True) | dict(settings)
    if prompt := merged.get("prompt"):  # the plan may be kept in another folder
        merged["prompt"] = path_of(str(prompt)).resolve()
    return Definition(**merged)
