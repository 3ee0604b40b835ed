"""Gold that covers only a part of its page, such as one article."""

from pydantic import computed_field

from collatio.scoring.tally import Tally, ratio
from collatio.text.alignment import locate

_THRESHOLD = 0.6  # share of the whole passage that must be there


class Location(Tally):
    passages: int = 0
    located: int = 0
    located_characters: int = 0
    located_edits: int = 0
    characters_read: int = 0
    characters_outside: int = 0

    @computed_field
    @property
    def location_rate(self) -> float | None:
        return ratio(self.located, self.passages)

    @computed_field
    @property
    def located_cer(self) -> float | None:
        return ratio(self.located_edits, self.located_characters)

    @computed_field
    @property
    def unscored_share(self) -> float | None:
        """How much of the readings no gold vouches for."""
        return ratio(self.characters_outside, self.characters_read)


def measure_location(gold: str, reading: str) -> Location:
    found = Location(passages=bool(gold), characters_read=len(reading), characters_outside=len(reading))
    edits, start, end = locate(gold, reading)
    if gold and 1 - edits / len(gold) >= _THRESHOLD:
        found.located, found.located_characters, found.located_edits = 1, len(gold), edits
        found.characters_outside -= end - start
    return found


def excerpt(gold: str, reading: str) -> str:
    _, start, end = locate(gold, reading)
    return reading[start:end].strip()
