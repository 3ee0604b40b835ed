"""Giving each page a name of its own that is valid on every system and never changes."""

import hashlib
import itertools
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

from collatio.page import Source

Identity = tuple[str, int | None]

_FORBIDDEN = re.compile(r'[<>:"\\|?*\x00-\x1f]|^[. ]|[. ]$')
_DEVICE = re.compile(
    r"^(con|prn|aux|nul|com[0-9¹²³]|lpt[0-9¹²³]|conin\$|conout\$)(?= *(\.|$))", re.IGNORECASE
)
_LONGEST = 200  # bytes of one part of a name; file systems allow 255


class Applicant(Protocol):
    """A page that needs a name."""

    @property
    def name(self) -> str: ...
    @property
    def input_name(self) -> str: ...
    @property
    def suffix(self) -> str: ...
    @property
    def source(self) -> Source: ...
    def digest(self) -> str: ...


def identity(source: Source) -> Identity:
    return source.location, source.frame


def portable(name: str) -> str:
    return "/".join(_portable_part(part) for part in name.split("/") if part) or "_"


def _portable_part(part: str) -> str:
    part = _DEVICE.sub(r"\1_", _FORBIDDEN.sub("_", unicodedata.normalize("NFC", part)))
    data = part.encode()
    if len(data) > _LONGEST:
        return f"{data[: _LONGEST - 9].decode(errors='ignore')}~{hashlib.sha256(data).hexdigest()[:8]}"
    return part


def assign(
    applicants: Sequence[Applicant],
    register: dict[str, Identity],
    is_occupied: Callable[[str], bool],
    has_moved: Callable[[str, Applicant], bool],
) -> list[str]:
    """Enter the applicants in `register` and return their names. Case is ignored, as most disks ignore it.

    `is_occupied` tells whether a file that is no page has a name, and `has_moved` whether the page
    of a name is the applicant's image at an older location.
    """
    names = {who: name for name, who in register.items()}
    if None not in (known := [names.get(identity(applicant.source)) for applicant in applicants]):
        return list(filter(None, known))
    taken = {name.casefold(): name for name in register}
    newcomers = []
    for applicant in applicants:
        if identity(applicant.source) in names:
            continue
        held = (taken.get(name.casefold()) for name in _forms(applicant))
        if former := next((name for name in held if name and has_moved(name, applicant)), None):
            register[former] = identity(applicant.source)
            names[register[former]] = former
        else:
            newcomers.append(applicant)

    inputs = defaultdict[str, Counter[str]](Counter)  # by the name that they ask for
    for applicant in newcomers:
        inputs[portable(applicant.name).casefold()][applicant.input_name] += 1
    # If one page of an input needs the input's name in front, all get it, so that they stay together.
    prefixed = {name for rivals in inputs.values() if len(rivals) > 1 for name in rivals}
    for applicant in newcomers:
        holder = taken.get(portable(applicant.name).casefold())
        if holder and _folder(register[holder][0]) != _folder(applicant.source.location):
            prefixed.add(applicant.input_name)

    for applicant in newcomers:
        forms = _forms(applicant)[2:] if applicant.input_name in prefixed else _forms(applicant)[:2]
        twins = inputs[portable(applicant.name).casefold()][applicant.input_name] > 1
        choices = itertools.chain(forms[twins:], _numbered(forms[0]))
        name = next(name for name in choices if name.casefold() not in taken and not is_occupied(name))
        register[name] = identity(applicant.source)
        names[register[name]] = taken[name.casefold()] = name
    return [names[identity(applicant.source)] for applicant in applicants]


def _forms(applicant: Applicant) -> list[str]:
    plain = [applicant.name, f"{applicant.name}.{applicant.suffix}" if applicant.suffix else applicant.name]
    return [portable(name) for name in plain + [f"{applicant.input_name}/{name}" for name in plain]]


def _numbered(name: str) -> Iterator[str]:
    return (f"{name}~{number}" for number in itertools.count(2))


def _folder(location: str) -> str:
    return location.replace("\\", "/").rpartition("/")[0]
