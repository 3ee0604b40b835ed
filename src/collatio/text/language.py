"""Telling a text's language by its small words, which survive old spellings, abbreviation and misreading."""

import unicodedata
from collections import Counter

import regex

# With u for v and i for j. A word that several languages list is shared out among them.
_SMALL_WORDS = {
    "lat": """et in est non ad cum ut quod qui que quae sed per de ex si ab nec enim aut uel esse sunt hoc
        nam etiam quia quam atque ac autem eius pro quid tamen nisi sic nunc mihi tibi sibi ille illa ipse
        eum eo haec hec tunc inter sub super erat quo qua ita ergo uero sicut se a te me tu iam tam dum
        quoque sine omnia anno ẽ ñ cũ ꝙ qđ ꝑ ꝓ ⁊ & ẽẽ eiꝰ aũt ũ qͣ qͦ qͥ qͣm ul ł uł iã tũ dũ nã etiã quã
        eũ sͭ q̃ nõ ĩ ꝗ""",
    "eng": """the of and to a in that is was he for it with as his on be at by i this had not are but from
        or have an they which you were her she will would there their we him been has when who your my me
        so no if our""",
    "fra": """le la les de des du et en un une que qui est il elle ne pas pour par dans au aux ce se sa
        son ses sur a à ie uous nous plus mais ou lui luy auec ont sont bien tout si li ni fut fu moult
        mout quil cest cil ki estoit auoit leur cette ceste dit lui lor por me ⁊ & q̃ qͥ""",
    "deu": """der die das und vnd in den uon zu mit sich des auf für ist im dem nicht ein eine als auch es
        an er daß dass sie nach bei wird aus ich wie aber noch so war nur oder hat einer einen sind
        wir""",
    "ita": """il lo la le di del della dello e et che non per in un una con si da al alla a è come piu più
        ma se nel nella gli sua suo questo quello sono era fu io mi li ad ch chel de ⁊""",
    "spa": """el la los las de del y e que en un una por con no se su sus al lo es como mas más pero le
        les a para este esta fue era muy yo me ha si sobre todo dixo ⁊ q̃""",
    "por": """o a os as de do da dos das e que em um uma não nao por com se para no na ao foi sua seu mais
        é como""",
    "nld": """de het een en ende uan in is dat op te die met uoor niet ziin aan er ook als bii maar hii om
        den ick""",
    "ara": """في من على إلى الى أن ان عن ما لا هذا هذه التي الذي كان قال ثم الله به له هو أو او بن عليه
        وهو إذا اذا ذلك""",
}
_SAME = str.maketrans("ſvj", "sui", "'’")
_WORD = regex.compile(r"[\p{L}\p{M}⁊&]+")
_VOWEL_MARKS = regex.compile("[\u064b-\u0652\u0670\u0640]")
_LEAST_SHARE, _LEAST_WEIGHT, _LEAD = 0.035, 1.5, 1.2


def _words(text: str) -> list[str]:
    return _WORD.findall(_VOWEL_MARKS.sub("", unicodedata.normalize("NFC", text)).lower().translate(_SAME))


_LISTS = {language: frozenset(_words(words)) for language, words in _SMALL_WORDS.items()}
_SHARED_BY = Counter(word for words in _LISTS.values() for word in words)


def language_of(text: str) -> str | None:
    """Its ISO 639-3 code, or None if the text is too short, mixed, or in a language not listed here."""
    counts = Counter(_words(text))
    # A misread or foreign word may recur by chance, so variety counts for more than repetition.
    weights = Counter(
        {
            language: sum(counts[word] ** 0.75 / _SHARED_BY[word] for word in words & counts.keys())
            for language, words in _LISTS.items()
        }
    )
    (best, weight), (_, next_weight) = weights.most_common(2)
    enough = max(_LEAST_WEIGHT, _LEAST_SHARE * min(counts.total(), 300))
    return best if weight >= enough and weight > _LEAD * next_weight else None
