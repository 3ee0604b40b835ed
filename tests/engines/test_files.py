import shutil

import collatio

ALTO = """<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#"><Layout><Page WIDTH="550" HEIGHT="450">
<TextBlock><TextLine HPOS="10" VPOS="20" WIDTH="100" HEIGHT="30"><String CONTENT="verbum"/></TextLine>
</TextBlock></Page></Layout></alto>"""


def test_readings_are_matched_by_page_name(tmp_path, example):
    scans, texts = tmp_path / "scans", tmp_path / "texts"
    scans.mkdir()
    texts.mkdir()
    for name in "abc":
        shutil.copy(example, scans / f"{name}.jpg")
    (texts / "a.txt").write_text("first", "utf-16")
    (texts / "b.xml").write_text(ALTO)

    def run():
        return collatio.transcribe(scans, tmp_path / "out", engine=f"files:{texts}", guards=False)

    a, b, c = run().pages()
    assert (a.text, b.text, c.status) == ("first", "verbum", "failed")
    assert "no transcription named c" in c.error
    assert b.size == (1100, 900) and b.lines[0].polygon[0] == (20, 40)
    (texts / "a.txt").write_text("second")
    again = run()
    assert (next(again.pages()).text, again.reused) == ("second", 1)


def test_readings_pass_through_the_guards_and_the_raw_text_is_kept(tmp_path, example, example_text):
    raw = example_text[:220] + " and so on" * 99
    (tmp_path / "page.txt").write_text(raw)
    page = next(collatio.transcribe(example, tmp_path / "out", engine=f"files:{tmp_path}").pages())
    assert [flag.kind for flag in page.flags][:2] == ["loop", "filled"]
    assert page.text.startswith(example_text[:220]) and page.text.count("\n") == example_text.count("\n")
    assert raw in [reading.text for reading in page.readings]
