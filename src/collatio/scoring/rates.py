"""Character and word error rates."""

from pydantic import computed_field

from collatio.scoring.tally import Tally, ratio
from collatio.text.alignment import distance
from collatio.text.profiles import PROFILES, Profile

CATASTROPHE = 2.0  # CER above this

_WORD_LENGTH = 6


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
    return count_folded(profile.fold(gold), profile.fold(reading), profile)


def count_folded(gold: str, reading: str, profile: Profile) -> Errors:
    """For texts that the profile has already folded."""
    words, words_read = gold.split(), reading.split()
    if profile.collapse:
        gold, reading = " ".join(words), " ".join(words_read)
    characters, characters_read = profile.characters(gold), profile.characters(reading)
    word_edits = distance(words, words_read)
    return Errors(
        character_edits=distance(characters, characters_read, expected=_WORD_LENGTH * word_edits),
        characters=len(characters),
        word_edits=word_edits,
        words=len(words),
        characters_read=len(characters_read),
    )
