"""Character and word error rates."""

from pydantic import computed_field

from collatio.scoring.tally import Tally, ratio
from collatio.text.alignment import distance
from collatio.text.profiles import PROFILES, Profile

CATASTROPHE = 2.0  # CER above this


class Errors(Tally):
    character_edits: int = 0
    characters: int = 0
    word_edits: int = 0
    words: int = 0
    characters_read: int = 0

    @computed_field
    @property
    def cer(self) -> float | None:
        return ratio(self.character_edits, self.characters)

    @computed_field
    @property
    def wer(self) -> float | None:
        return ratio(self.word_edits, self.words)

    @computed_field
    @property
    def length_ratio(self) -> float | None:
        return ratio(self.characters_read, self.characters)


def count_errors(gold: str, reading: str, profile: Profile = PROFILES["exact"]) -> Errors:
    return count_normalised(profile.normalise(gold), profile.normalise(reading), profile)


def count_normalised(gold: str, reading: str, profile: Profile) -> Errors:
    """For texts that the profile has already normalised."""
    characters, characters_read, words = profile.characters(gold), profile.characters(reading), gold.split()
    return Errors(
        character_edits=distance(characters, characters_read),
        characters=len(characters),
        word_edits=distance(words, reading.split()),
        words=len(words),
        characters_read=len(characters_read),
    )
