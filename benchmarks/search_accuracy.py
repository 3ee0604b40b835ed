"""How often a search of the built-in reader's text finds a word that is really on the page.

    python benchmarks/search_accuracy.py WORKSPACE [FOLDER...]

The folders hold images with `.gt.txt`; unless given, they are the handwriting and early print of
../shared/corpus. They are read into WORKSPACE, which is kept. Every gold word of seven letters or more is
sought. A hit is right if that page's gold has the very word, apart from case and long s.
"""

import argparse
import unicodedata
from collections import Counter
from pathlib import Path

import regex

import collatio

CORPUS = Path(__file__).parents[2] / "shared" / "corpus"


def long_words(text: str) -> set[str]:
    text = regex.sub(r"[-¬⸗]\s*\n\s*", "", unicodedata.normalize("NFC", text).casefold())
    return set(regex.findall(r"(?:\p{L}\p{M}*){7,}", text))


def measure(out: Path, folders: list[Path], fuzzy: bool) -> dict[str, tuple[float, float, int]]:
    """Recall, precision and the number of words, for each folder and for all."""
    pages = list(collatio.transcribe(folders, out, jobs=1).pages())
    files = {page.name: Path(page.source.location).with_suffix(".gt.txt") for page in pages}
    gold = {name: long_words(file.read_text("utf-8")) for name, file in files.items()}
    there, hits, right = Counter(), Counter(), Counter()
    for word in sorted(set().union(*gold.values())):
        found = {hit.page for hit in collatio.search(out, word, fuzzy=fuzzy, limit=len(pages)).hits}
        for name, words in gold.items():
            for kind in (files[name].parent.name, "all"):
                there[kind] += word in words
                hits[kind] += name in found
                right[kind] += name in found and word in words
    kinds = [*(folder.name for folder in folders), "all"]
    return {kind: (right[kind] / there[kind], right[kind] / hits[kind], there[kind]) for kind in kinds}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("workspace", type=Path)
    parser.add_argument(
        "folders", type=Path, nargs="*", default=[CORPUS / "handwriting", CORPUS / "early-print"]
    )
    options = parser.parse_args()
    print("| Search | Pages | Words | Found | Hits right |\n|---|---|--:|--:|--:|")
    for fuzzy in (False, True):
        for kind, (recall, precision, count) in measure(options.workspace, options.folders, fuzzy).items():
            print(f"| {'Fuzzy' if fuzzy else 'Exact'} | {kind} | {count} | {recall:.1%} | {precision:.1%} |")


if __name__ == "__main__":
    main()
