import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import collatio
from collatio.cataloguing import arabic_years, stored
from collatio.cataloguing.rules import Survey
from collatio.errors import InputError, UsageError
from collatio.page import Page
from collatio.text.numerals import roman

BODY = (
    "Et dixit rex ad seruos suos quod non esset pax in terra illa et abierunt cum gaudio ad ciuitatem.\n" * 9
)
COLOPHON = "Explicit liber de anima. Scriptum per me Iohannem\nanno dñi mͦ.ccccͦ.lxiiͦ. Deo gratias."


def claims(text, last=True):
    return Survey(Page(name="a", status="ok", text=text), first=True, last=last).leaf().claims


@pytest.mark.parametrize(
    ("text", "year"),
    [
        ("Scriptum anno domini M°CCCC°LXII° die xii mensis maii", 1462),
        ("finitum anno dñi mͦ.ccccͦ.lx. xii die mensis maii", 1460),
        ("Anno domini millesimo quadringentesimo sexagesimo secundo, die vero tertia", 1462),
        ("scriptum anno mill[es]imo tricentessimo octua-\ngesimo nono, quarta feria", 1389),
        ("Actum anno incarnati u̾bi .mͦ.ccͦ. pͥmo.", 1201),
        ("Actum anno Mmo Cmo XLmo IImo", 1142),
        ("finitus anno millesimo cccc 72", 1472),
        ("finitus anno Mo iiijc lxxij", 1472),
        ("scriptum anno millesimo quadringentesimo sextodecimo", 1416),
        ("Explicit (fol. 1203r) 1.4.6.2", 1462),
        ("scriptum anno DCCC LXX", 870),
        ("PARISIIS\nApud Simonem\nM. D. XXXIX.", 1539),
        ("LUGDUNI BATAVORUM\nCIↃ IↃ C XX", 1620),
        ("وكان الفراغ من نسخه في شهر رمضان سنة ثلاث وعشرين ومائة وألف", 1711),
        ("تم الكتاب في ذي الحجة سنة سبع وثمان مائة", 1405),
        ("تَمَّ الكتاب سنة ١١٢٣ هـ", 1711),
        ("تم الكتاب عام اثنتي عشرة بعد الألف", 1603),
        ("تم الكتاب سنة ١٨٥٠ م", 1850),
    ],
)
def test_years(text, year):
    assert [(claim.year, claim.doubt) for claim in claims(text)] == [(year, "")]


@pytest.mark.parametrize(
    "text",
    [
        "scriptum anno m cccc lxqxii",
        "Explicit liber. Uendiderunt modo unũ modiũ et mille boues M. Tullio",
        "Explicit cronica anno mundi 1656",
        "تم الكتاب سنة ١٢٣",
        "تم الكتاب سنة ١٢٠٠ للشهداء",
        BODY + "Anno domini MLXVI rex scripsit ad papam.\n" + BODY,
        "The harvest of 1862 was the best that we have had.",
    ],
)
def test_other_numbers_date_nothing(text):
    assert all(claim.doubt for claim in claims(text))


@given(st.integers(1100, 1999), st.sampled_from(["", " ", ".", "° "]))
def test_any_year_in_additive_numerals(year, stop):
    places = zip(f"{year:04}"[1:], ("cd", "xl", "iv"), strict=True)
    parts = ["m", *(five * (int(digit) // 5) + one * (int(digit) % 5) for digit, (one, five) in places)]
    assert roman("".join(parts)) == year
    assert [claim.year for claim in claims(f"Scriptum anno domini {stop.join(filter(None, parts))}")] == [
        year
    ]


def test_hijri_years_against_known_days():
    # 1 Muharram 1 was 16 July 622, 1 Muharram 1400 was 21 November 1979, and all of 1429 fell in 2008.
    assert arabic_years.common_years(1, None) == (622, 623, 623)
    assert arabic_years.common_years(1400, 1) == (1979, 1979, 1979)
    assert arabic_years.common_years(1429, None) == (2008, 2008, 2008)


def test_a_workspace_by_document_with_evidence(workspace_of, tmp_path, cli):
    arabic = "قال الشيخ في هذا الباب\nتم الكتاب سنة ١١٢٣"
    workspace = workspace_of({"=a/1": BODY, "=a/2": COLOPHON, "=a/3": "", "b/1": arabic, "b/2": None})
    done = cli("catalogue", workspace.path, "--json", "-o", tmp_path / "list")
    assert done.returncode == 1 and "b/2" in done.stderr
    latin, other = json.loads(done.stdout)
    assert (latin["language"], latin["script"], latin["year"], latin["title"]) == ("lat", "Latn", 1462, None)
    assert [leaf["type"] for leaf in latin["pages"]] == ["text", "colophon", "blank"]
    cited = latin["evidence"]["date"]
    assert cited["line"] == 2 and workspace.page("=a/2").text[cited["start"] : cited["end"]] == "mͦ.ccccͦ.lxiiͦ"
    assert (other["script"], other["date"], other["hijri_year"]) == ("Arab", "1123 AH (1711/1712 CE)", 1123)
    with (tmp_path / "list/catalogue.csv").open(encoding="utf-8-sig") as file:
        rows = [(row["document"], row["year"], row["page_types"]) for row in csv.DictReader(file)]
    assert rows == [("'=a", "1462", "'=a/2: colophon"), ("b", "1711", "b/1: colophon")]
    rates = json.loads((tmp_path / "list/catalogue.json").read_text("utf-8"))["non_null"]
    assert (rates["date"], rates["author"]) == (1, 0)

    document = workspace.page("=a/1").document
    assert not stored(workspace, document).stale
    (workspace.path / "=a/2.txt").write_text(COLOPHON.replace("lxii", "lxx"), "utf-8")
    assert stored(workspace, document).stale


def test_rival_years_wait_for_a_person_whose_word_stands(workspace_of):
    workspace = workspace_of({"a/1": COLOPHON, "a/2": COLOPHON.replace("lxii", "lxx")})
    (record,) = collatio.catalogue(workspace.path).records
    assert record.year is None and [claim.year for claim in record.held] == [1462, 1470]
    with pytest.raises(UsageError, match="2 values are held back"):
        collatio.catalogue(workspace.path, confirm=["date"])
    collatio.catalogue(workspace.path, document="A", confirm=["date=1470", "place=Paris"])
    (record,) = collatio.catalogue(workspace.path).records
    assert (record.year, record.evidence["date"].page, record.place, record.held) == (
        1470,
        "a/2",
        "Paris",
        [],
    )


def test_damaged_and_waiting_pages_fail_and_the_rest_goes_on(workspace_of):
    workspace = workspace_of({"a/1": BODY, "a/2": BODY, "a/3": COLOPHON})
    collatio.catalogue(workspace.path, confirm="place=Paris")
    (workspace.path / "a/1.json").write_text("{")
    for suffix in ("json", "txt"):
        (workspace.path / f"a/2.{suffix}").unlink()
    result = collatio.catalogue(workspace.path)
    assert list(result.failures) == ["a/1", "a/2"]
    assert (result.records[0].year, result.records[0].place) == (1462, "Paris")


def test_a_librarians_own_table_is_not_written_over(tmp_path):
    (tmp_path / "end.txt").write_text(COLOPHON, "utf-8")
    (tmp_path / "catalogue.csv").write_text("document,shelfmark\n")
    with pytest.raises(InputError, match="someone's work"):
        collatio.catalogue(tmp_path / "end.txt", tmp_path)
    assert (tmp_path / "catalogue.csv").read_text() == "document,shelfmark\n"


def test_the_copy_outranks_the_composition_in_a_text_file(cli, tmp_path):
    path = tmp_path / "end.txt"
    path.write_text("Explicit summa compilata anno domini 1317. Scripta per me Petrum anno 1440.", "utf-16")
    record = json.loads(cli("catalogue", path, "--json").stdout)
    assert record["year"] == 1440 and record["held"][0]["doubt"] == "it dates the work"


def test_real_colophons(shared_latin, measures):
    counts = measures["colophons"](shared_latin)
    assert counts["right"] >= 20 and counts["wrong"] <= 1
