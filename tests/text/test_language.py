import pytest

from collatio.text.language import language_of


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("In p̾ncipio erat ũbũ ⁊ ũbũ erat apud dm̃. sine ipso factũ ẽ nichil qđ factũ ẽ", "lat"),
        ("I haue receiued your letter of the third, and will anſwer it when we are at home", "eng"),
        ("Il eſtoit vne fois vn Roy qui auoit trois filles, & ne les pouuoit pas marier", "fra"),
        ("Es iſt nicht gut, daß der Menſch allein ſei, und ich will ihm eine Hülfe machen", "deu"),
        ("قالَ المؤلف رحمه الله في هذا الكتاب ما كان من ذلك", "ara"),
        ("Smith 12 Jones 14 Brown 9", None),
        ("Lähetän sinulle tämän kirjeen Helsingistä, koska emme ole tavanneet pitkään aikaan", None),
        ("", None),
    ],
)
def test_old_spelling_and_abbreviations_do_not_hide_the_language(text, language):
    assert language_of(text) == language
