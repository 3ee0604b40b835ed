from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from collatio.errors import InputError
from collatio.formats import read
from collatio.formats.files import read_pages


def page(body):
    space = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2013-07-15"
    return f'<PcGts xmlns="{space}"><Page imageWidth="90" imageHeight="70">{body}</Page></PcGts>'


def equiv(text, attributes=""):
    return f"<TextEquiv {attributes}><Unicode>{text}</Unicode></TextEquiv>"


def region(name):
    return f'<TextRegion id="{name}"><TextLine>{equiv(name)}</TextLine></TextRegion>'


def tei(body):
    return f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader>About</teiHeader>{body}</TEI>'


def test_fault_23_transkribus_extras_and_negative_points(save):
    shapes = '<Coords points="-3,5 40,-1 40,20"/><Baseline points="0,18 40,18"/>'
    line = f"<TextLine>{shapes}{equiv('Anno')}</TextLine>"
    body = f'<TranskribusMetadata/><TextRegion custom="structure {{type:heading;}}"><Tag/>{line}</TextRegion>'
    reading = read(save("a.xml", page(body)))
    assert (reading.text, reading.size, reading.regions[0].kind) == ("Anno", (90, 70), "heading")
    assert reading.lines[0].polygon == [(0, 5), (40, 0), (40, 20)]
    assert reading.lines[0].baseline == [(0, 18), (40, 18)]
    assert reading.notes == ["negative coordinates were set to 0"]


def test_fault_24_nested_unordered_and_partial_reading_order(save):
    order = """<ReadingOrder><OrderedGroup>
        <UnorderedGroupIndexed index="10"><RegionRef regionRef="c"/><RegionRef regionRef="gone"/>
          <OrderedGroup><RegionRefIndexed index="1" regionRef="t"/><RegionRefIndexed index="0" regionRef="a"/>
          </OrderedGroup></UnorderedGroupIndexed>
        <RegionRefIndexed index="2" regionRef="b"/></OrderedGroup></ReadingOrder>"""
    cells = "".join(
        f'<TableCell row="{row}" col="{col}"><TextLine>{equiv(f"r{row}c{col}")}</TextLine></TableCell>'
        for col in (0, 1)
        for row in (0, 1)
    )
    body = f'{order}{region("header")}<TableRegion id="t">{cells}</TableRegion>{"".join(map(region, "abc"))}'
    reading = read(save("a.xml", page(body)))
    assert reading.text == "b\nc\na\nr0c0\tr0c1\nr1c0\tr1c1\nheader"
    assert reading.notes == ["1 region(s) missing from the reading order were put last"]


def test_fault_26_text_at_another_level(save):
    line = f"<TextLine><Word>{equiv('in')}</Word><Word>{equiv('words')}</Word></TextLine>"
    words = f"<TextRegion>{line}</TextRegion>"
    reading = read(
        save("a.xml", page(f"{words}<TextRegion><TextLine/>{equiv('in the region')}</TextRegion>"))
    )
    assert reading.text == "in words\nin the region"
    assert len(reading.notes) == 2


def test_page_alternatives_line_order_and_no_doubling(save):
    choices = equiv("worse", 'index="2"') + equiv("second", 'index="1"')
    lines = f"""<TextLine custom="readingOrder {{index:1;}}">{choices}</TextLine>
        <TextLine custom="readingOrder {{index:0;}}">{equiv("first")}</TextLine>"""
    body = f"<TextRegion><TextRegion>{lines}{equiv('again')}</TextRegion>{equiv('again')}</TextRegion>"
    assert read(save("a.xml", page(body))).text == "first\nsecond"


def test_alto_pages_words_and_hyphens(save):
    line = """<TextLine BASELINE="1 9 30 9">
        <String CONTENT="Café" HPOS="1" VPOS="2" WIDTH="9.6" HEIGHT="8" WC="0.9"/>
        <SP/><String CONTENT="re" SUBS_CONTENT="remains"/><HYP CONTENT="-"/></TextLine><TextLine/>"""
    pages = f"<Page><ComposedBlock><TextBlock>{line}</TextBlock></ComposedBlock></Page><Page/>"
    found = read_pages(
        save("a.xml", f'<?xml version="1.0" encoding="UTF-16"?><alto>{pages}</alto>', "utf-16")
    )
    assert {name: one.text for name, one in found.items()} == {"a-p0001": "Café re-", "a-p0002": ""}
    first, empty = found["a-p0001"].lines
    assert (first.words[0].box, first.words[0].confidence, empty.text) == ((1, 2, 11, 10), 0.9, "")


def test_tei_is_read_as_the_page_shows_it(save):
    body = """<text><body><pb n="1"/><head>Of <hi>W</hi>ar</head>
        <p><lb/>the <choice>
            <reg>blood</reg> <orig>bloud</orig></choice>y
        <choice><abbr>dns</abbr><expan>dominus</expan></choice>
        <lb/>sa<lb break="no"/>id<note resp="#ed">Modern note</note> <gap><desc>torn</desc></gap><!-- no -->
        <pb/>ne-<lb break="no"/>ver<supplied>more</supplied></p>
        <table><row><cell>a</cell> <cell/> <cell>c<lb/>d</cell></row></table></body></text>"""
    assert [one.text for one in read_pages(save("a.xml", tei(body))).values()] == [
        "Of War\n\nthe bloudy dns\nsaid [?]",
        "ne-\nver\n\na\t\tc d",
    ]


def test_tei_source_document(save):
    body = "<sourceDoc><surface><zone><line>one</line><line>two</line></zone></surface></sourceDoc><text/>"
    assert read(save("a.xml", tei(body))).text == "one\ntwo"


def test_own_entities_are_expanded_and_outside_ones_refused(save):
    secret = save("secret.txt", "hidden")
    body = tei("<text>&x;e</text>")
    assert read(save("a.xml", f'<!DOCTYPE TEI [<!ENTITY x "þ">]>{body}')).text == "þe"
    with pytest.raises(InputError, match=r"b\.xml"):
        read(save("b.xml", f'<!DOCTYPE TEI [<!ENTITY x SYSTEM "{secret.as_uri()}">]>{body}'))


def test_limits_of_nesting_and_expansion(save):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    with pytest.raises(InputError):
        read(save("a.xml", f'<!DOCTYPE TEI [<!ENTITY e0 "ha">{entities}]>' + tei("<text>&e9;</text>")))
    with pytest.raises(InputError, match="depth"):
        read(save("a.xml", tei("<text>" + "<hi>" * 300 + "</hi>" * 300 + "</text>")))
    assert read(save("a.xml", tei("<text>" + "<hi>" * 250 + "x" + "</hi>" * 250 + "</text>"))).text == "x"


TAGS = "Page TextBlock TextLine String "
TAGS += "TextRegion TableRegion TableCell Coords TextEquiv Unicode text choice pb lb"
trees = st.recursive(
    st.sampled_from(["", "x"]),
    lambda inner: st.builds(
        '<{0} {1}="{2}">{3}</{0}>'.format,
        st.sampled_from(TAGS.split()),
        st.sampled_from(["points", "index", "row", "WIDTH", "CONTENT", "WC", "break"]),
        st.sampled_from(["", "no", "-1,2 3", "9" * 400, "nan"]),
        st.lists(inner, max_size=3).map("".join),
    ),
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(["alto", "PcGts", "TEI"]), trees)
def test_any_tree_is_read_or_refused(save, root, tree):
    with suppress(InputError):
        assert read_pages(save("a.xml", f"<{root}>{tree}</{root}>"))


def test_real_alto_and_page_files_give_their_gold(corpus):
    # The Arabic print's XML is another edition of its text.
    files = [path for path in corpus.glob("*/*.xml") if path.parent.name != "arabic-print"]
    assert len(files) == 28
    for path in files:
        assert read(path).text.split() == read(path.with_suffix(".gt.txt")).text.split(), path.name
