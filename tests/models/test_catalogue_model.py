import json

import pytest

import collatio
from collatio.errors import UsageError

FIELDS = ("title", "author", "scribe", "place", "date", "subject")
TITLE = "DE ANIMA\nLIBRI TRES\nAuctore Petro Hispano"
BODY = "et dixit Petrus ad seruos suos in Roma quod liber\nnon esset in terra illa et abierunt cum gaudio"
COLOPHON = "Explicit liber de anima. Scriptum per me Iohannem de Colonia\nParisiis anno domini MCCCCLXII."


@pytest.fixture
def book(leaves, server):
    def make(*texts):
        for name, text in zip("abcdef", texts, strict=False):
            leaves.add(name, text)
        leaves.run(f"files:{leaves.alto}", witness=None, jobs=1)
        return lambda **options: collatio.catalogue(leaves.out, **{"engine": leaves.engine()} | options)

    return make


def replying(server, answer, kind, content):
    def reply(asked):
        text = asked.prompt.split("<transcription>")[1].split("</")[0].strip()
        return answer(json.dumps((content if '"scribe"' in asked.prompt else kind)(text)))

    server.answer = reply


def cited(value, words=None):
    return {"value": value, "words": words or value}


def test_only_telling_pages_are_asked_and_each_value_is_cited(book, server, answer):
    said = {
        TITLE: {"title": cited("De anima"), "author": cited("Petrus Hispanus", "Auctore Petro Hispano")},
        COLOPHON: {
            "title": "liber de anima",
            "scribe": cited("Iohannes de Colonia", "per me Johannem de Colonia"),
            "place": cited("Parisiis"),
            "date": cited(1452, "anno domini MCCCCLXII"),
            "author": cited("Aristoteles", "liber de anima"),
            "subject": cited("psychology", "de anima"),
        },
    }
    types = {TITLE: "Title page", COLOPHON: "colophon"}
    replying(server, answer, lambda text: {"type": types.get(text, "text"), "style": "Textualis"}, said.get)
    run = book(TITLE, BODY, BODY + " magno", COLOPHON)
    (record,) = run().records
    assert [getattr(record, field) for field in FIELDS] == [
        *("De anima", "Petrus Hispanus", "Iohannes de Colonia", "Parisiis", "1462", "psychology")
    ]
    assert record.style == "textualis" and str(record.evidence["place"]) == 'd, line 2: "Parisiis"'
    assert ("Aristoteles", "the words do not give this value") in [(c.value, c.doubt) for c in record.held]
    assert len(server.asked) == 4 + 2 and all(asked.image for asked in server.asked)
    # Nothing is asked twice, and a run without the model keeps what it found.
    assert run().records == run(engine=None).records == [record] and len(server.asked) == 6


@pytest.mark.parametrize("page_type", ["title page", "colophon", BODY])
@pytest.mark.parametrize("size", [1, 3, 100])
def test_a_model_that_fills_every_field_gets_none_accepted(book, server, answer, text, page_type, size):
    def fill(text):
        words = text.split()
        return {field: cited(" ".join(words[2 * at :][:size])) for at, field in enumerate(FIELDS)}

    replying(server, answer, lambda _: {"type": page_type, "language": BODY, "style": BODY}, fill)
    result = book(text, BODY)()
    assert not result.failures and result.records[0].style is None
    assert all((result.non_null[field], result.proposed[field]) == (0, 1) for field in FIELDS)


def test_what_only_the_image_shows_is_held_until_confirmed(book, server, answer):
    replying(
        server, answer, lambda _: {"type": "text"}, lambda _: {"title": {"value": "Cronica", "words": None}}
    )
    run = book(BODY)
    assert run().records[0].held[0].doubt == "the words are not in the transcription"
    assert run(engine=None, confirm=["title"]).records[0].title == "Cronica"


def test_a_page_without_a_usable_reply_fails_and_keeps_its_date(book, server):
    run = book(COLOPHON)
    server.say("I would rather chat.")
    result = run()
    assert "did not reply with the JSON" in result.failures["a"] and result.records[0].year == 1462


def test_a_restricted_workspace_refuses_a_remote_model(book, leaves, server):
    run = book(BODY)
    (leaves.out / "RESTRICTED").touch()
    with pytest.raises(UsageError, match="restricted"):
        run(engine=leaves.engine("ollama:model-cloud"))
    assert not server.asked


def test_the_text_of_a_restricted_page_is_restricted_too(book, leaves, server):
    book(BODY)
    (leaves.scans / "RESTRICTED").touch()
    with pytest.raises(UsageError, match="restricted"):
        collatio.catalogue(leaves.out / "a.txt", engine=leaves.engine("ollama:model-cloud"))
    assert not server.asked


def test_confirmed_values_follow_scans_that_have_moved(tmp_path, example):
    (scans := tmp_path / "scans").mkdir()
    (scans / "a.jpg").write_bytes(example.read_bytes())
    collatio.transcribe(scans, tmp_path / "out")
    collatio.catalogue(tmp_path / "out", confirm=["place=Paris"])
    collatio.transcribe(scans.rename(tmp_path / "moved"), tmp_path / "out")
    assert collatio.catalogue(tmp_path / "out").records[0].place == "Paris"
