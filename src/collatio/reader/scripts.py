"""The scripts that the reader knows. Each has a line model of its own."""

from dataclasses import dataclass

# What the Latin model gives for a letter of the Arabic script, and for one of any other.
ARABIC_SIGN, UNKNOWN_SIGN = "\u0627", "\ufffd"


@dataclass(frozen=True)
class Script:
    name: str
    code: str  # ISO 15924
    right_to_left: bool
    stretch: float  # strips are widened so that the model has a step for every character
    languages: tuple[str, ...] = ()  # those that have a spelling model of their own

    def credit(self, character: str) -> float:
        """How far a model's sureness of this character speaks for the model's script."""
        if self.right_to_left:  # the Arabic model reads Latin words too
            return float(not (character.isascii() and character.isalpha()))
        # One sign for all other scripts is an easy guess, which must not outbid a hard Arabic hand.
        return {ARABIC_SIGN: 0, UNKNOWN_SIGN: 0.75}.get(character, 1)

    def spelling(self, language: str | None = None) -> str:
        """The name of the spelling model's file."""
        return f"{self.name}-{language}.npz" if language in self.languages else f"{self.name}.npz"


LATIN = Script("latin", "Latn", right_to_left=False, stretch=1, languages=("lat", "eng", "deu"))
ARABIC = Script("arabic", "Arab", right_to_left=True, stretch=1.3)
SCRIPTS = (LATIN, ARABIC)
