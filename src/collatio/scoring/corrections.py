"""Silent correction: whether a reading follows the page or a corrected text where the two differ."""

from pydantic import computed_field

from collatio.scoring.tally import Tally, ratio
from collatio.text.alignment import align, distance


class Corrections(Tally):
    differences: int = 0  # words that the corrected gold changes
    kept: int = 0
    corrected: int = 0
    character_edits: int = 0  # against the corrected gold
    characters: int = 0

    @computed_field
    @property
    def silent_correction_rate(self) -> float | None:
        return ratio(self.corrected, self.differences)

    @computed_field
    @property
    def cer_against_corrected(self) -> float | None:
        return ratio(self.character_edits, self.characters)


def measure_corrections(verbatim: str, corrected: str, reading: str) -> Corrections:
    written, meant, read = verbatim.split(), corrected.split(), reading.split()
    as_written, as_meant = _read_rightly(written, read), _read_rightly(meant, read)
    found = Corrections(character_edits=distance(corrected, reading), characters=len(corrected))
    for block in align(written, meant):
        before, after = as_written[block.gold], as_meant[block.reading]
        if block.same or not before or not after:  # a word added or dropped has no two forms to choose from
            continue
        pairs = zip(before, after, strict=True) if len(before) == len(after) else [(all(before), all(after))]
        for kept, changed in pairs:
            found.differences += 1
            found.kept += kept
            found.corrected += changed and not kept
    return found


def _read_rightly(gold: list[str], reading: list[str]) -> list[bool]:
    return [block.same for block in align(gold, reading) for _ in gold[block.gold]]
