import pytest
from hypothesis import given
from hypothesis import strategies as st

from collatio.errors import UsageError
from collatio.text.markup import strip_markup
from collatio.text.profiles import PROFILES, choose


@pytest.mark.parametrize(
    ("profile", "text", "normalised"),
    [
        ("exact", " **Ca\u0301fe**\n\tſo-\non ", "**Cáfe** ſo- on"),
        ("strict", "“It’s”—**ſo**\u200f", '"It\'s"-ſo'),
        ("strict", "re-\nmains, con¬\n tinued 1914-\n1918 a -\nb", "remains, continued 1914- 1918 a - b"),
        ("semantic", "The Houſe, (sic)!", "the house sic"),
        ("arabic", "إِلَى ٱلْكِتَـــابِ، مُؤْمِن", "الى الكتاب، مؤمن"),
        ("arabic", "ا\u0654ن", "ان"),
        ("arabic-marks", "إِلَى", "إِلَى"),
        ("medieval", "Vt jam cælū, ꝑ oꝛa ⁊ \uf1ac.", "ut iam caelũ ꝑ ora ⁊ \uf1ac"),
        ("inkbench", " A\n\nB ", "a\n\nb"),
    ],
)
def test_profiles(profile, text, normalised):
    assert PROFILES[profile].normalise(text) == normalised


def test_arabic_comes_with_the_figure_with_marks():
    assert [profile.name for profile in choose(["arabic"])] == ["arabic", "arabic-marks"]
    assert [profile.name for profile in choose()] == ["strict", "semantic"]
    with pytest.raises(UsageError, match="choose from exact"):
        choose(["loose"])


@pytest.mark.parametrize(
    ("marked", "plain"),
    [
        (
            "```markdown\n# Title\n\n**bold *and* more**, _it_ ~~gone~~ `x`\n```",
            "Title\n\nbold and more, it gone x\n",
        ),
        ("| a | b |\n|---|:-:|\n| 1<br>2 | 3 | 4 |", "a\tb\n1 2\t3\t4"),
        (
            "<table>\n<tr>\n <td>a</td>\n <td><p>b</p></td>\n</tr>\n<tr><td></td><td>c</td></tr></table>",
            "\n\na\tb\n\tc\n\n",
        ),
        ("![A map](map.png) It shows a river.\nText [here](https://example.org)", "\nText here"),
        (r"\$5 \*not bold\* a\_b", "$5 *not bold* a_b"),
    ],
)
def test_markup_goes(marked, plain):
    assert strip_markup(marked) == plain


@pytest.mark.parametrize(
    "text",
    [
        "Smith* and Jones*",
        "2 * 3 * 4",
        "Mr. ____ of ____",
        "#3 | &c. &copy",
        "[he](sic)",
        "* * *",
        "`tis `twas",
    ],
)
def test_what_a_page_may_show_stays(text):
    assert strip_markup(text) == text


@given(st.text("ab1 \n*_`|<>/&;#![]()\\-~"))
def test_stripping_keeps_all_text_that_is_not_in_a_tag_image_or_fence(text):
    stripped = strip_markup(text)
    if not any(sign in text for sign in ("<", "![", "](", "```", "&")):
        assert list(filter(str.isalnum, stripped)) == list(filter(str.isalnum, text))
