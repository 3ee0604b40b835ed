import json

import pytest
from PIL import Image

import collatio
from collatio.formats import read

PAGE = """<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2013-07-15">
<Page imageFilename="{image}" imageWidth="300" imageHeight="200"><TextRegion id="r">
<TextLine id="l"><Coords points="10,10 290,10 290,40 10,40"/><Baseline points="10,35 290,35"/>
<TextEquiv><Unicode>{text}</Unicode></TextEquiv></TextLine></TextRegion></Page></PcGts>"""


def write(path, text="anno dn\u0303i", image=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".xml":
        path.write_text(PAGE.format(text=text, image=image), "utf-8")
    else:
        Image.effect_noise((600, 400), 20).save(path)
    return path


def test_a_transkribus_export(tmp_path, cli):
    given, out = tmp_path / "export", tmp_path / "out"
    for name in ("1.jpg", "page/1.xml", "alto/1.xml", "Scan 2.PNG", "unread.jpg"):
        write(given / name)
    write(given / "page/second.xml", image="C:\\scans\\scan 2.png")
    write(given / "page/unread.xml", text="")
    write(given / "page/lost.xml")
    (given / "page/torn.xml").write_text("<PcGts>")
    (given / "mets.xml").write_text("<mets/>")
    run = cli("import", given, "-o", out, "--json")
    result = json.loads(run.stdout)
    assert (run.returncode, result["names"]) == (1, ["1", "Scan 2"])
    assert result["empty"] == [str(given / "page/unread.xml")]
    lost, torn = result["failures"].values()
    assert ("no image is named lost" in lost, "torn.xml: not well-formed" in torn) == (True, True)
    page = collatio.Workspace(out).page("1")
    assert (page.text, page.status, page.correction.checked) == ("anno dñi", "ok", True)
    assert (page.size, page.lines[0].baseline) == ((600, 400), [(20, 70), (580, 70)])
    assert collatio.status(out).total == 2


def test_single_files_and_folders_apart(tmp_path):
    for box in ("a", "b"):
        write(tmp_path / "scans" / box / "1.jpg")
        write(tmp_path / "texts" / box / "1.xml", text=box)
    collatio.import_pages([tmp_path / "texts", tmp_path / "scans"], tmp_path / "out")
    assert {page.name: page.text for page in collatio.Workspace(tmp_path / "out").pages()} == {
        "a/1": "a",
        "b/1": "b",
    }
    with pytest.raises(collatio.CollatioError, match="could be of"):
        collatio.import_pages([write(tmp_path / "1.xml"), tmp_path / "scans"], tmp_path / "unsure")
    with pytest.raises(collatio.CollatioError, match="No ALTO or PAGE files"):
        collatio.import_pages(tmp_path / "scans", tmp_path / "none")
    for at, given in enumerate([write(tmp_path / "x.png"), write(tmp_path / "x.xml")]):
        assert collatio.import_pages(given, tmp_path / f"out{at}").names == ["x"]


def test_importing_again_follows_the_file_but_overwrites_no_correction(library, tmp_path):
    file = write(tmp_path / "back" / "leaf.xml", text="first")
    assert collatio.import_pages(file, library.out).names == ["leaf"]
    collatio.import_pages(write(file, text="second"), library.out)
    assert library.text() == ["second"]
    library.add("leaf.jpg", library.reading_of(["an engine's text"], "later"))
    library.tab().put(0, 0, "mine").save()
    assert collatio.import_pages(write(file, text="third"), library.out).kept == ["leaf"]
    assert library.text() == ["mine"]
    assert library.tab().rows[0]["words"][0]["box"] == [20, 20, 580, 80]


def test_a_turned_page_comes_back_from_an_export_as_it_went(library, tmp_path):
    reading = library.reading_of(["on its side"], rotation=90).model_copy(update={"size": (400, 600)})
    reading.lines[0].polygon = [(20, 20), (380, 20), (380, 60), (20, 60)]
    library.add("side.jpg", reading)
    [file] = collatio.export(library.out, "page", tmp_path / "sent", pages="side").files[-1:]
    assert collatio.import_pages(file.rename(tmp_path / "side.xml"), library.out).names == ["side"]
    page = library.workspace.page("side")
    assert (page.size, page.rotation, page.lines[0].polygon) == ((400, 600), 90, reading.lines[0].polygon)


@pytest.mark.parametrize("kind", ["latin-medieval", "arabic-print"])
def test_real_pages_keep_their_text_and_lines(corpus, tmp_path, kind):
    files = sorted((corpus / kind).glob("*.xml"))[:3]
    result = collatio.import_pages(files, tmp_path)
    assert result.names == [file.stem for file in files]
    for file, page in zip(files, collatio.Workspace(tmp_path).pages(), strict=True):
        assert len(page.lines) == len(read(file).lines)
        assert all(line.polygon for line in page.lines)
        assert collatio.score(file, tmp_path / f"{page.name}.txt").systems[0].pooled.cer == 0
