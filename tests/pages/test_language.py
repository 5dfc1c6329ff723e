import pytest
from hypothesis import given
from hypothesis import strategies as st

from privobs.languages import LANGUAGES
from privobs.pages.language import page_language, text_language
from privobs.pages.page import Page

ENGLISH = "We bake fresh bread every morning and deliver it to your door before the town wakes up. "
GERMAN = "Wir backen jeden Morgen frisches Brot und bringen es Ihnen an die Tür, bevor die Stadt erwacht. "
CROATIAN = "Svako jutro pečemo svježi kruh i dostavljamo ga na vaša vrata prije nego što se grad probudi. "
NYNORSK = "Vi bakar ferskt brød kvar morgon, og du treng ikkje hente det sjølv, for vi køyrer det heim til deg. "
JAPANESE = "私たちは毎朝パンを焼いて、町が目を覚ます前にお届けします。"


def page(html):
    return Page("https://a.test/", html.encode())


@pytest.mark.parametrize(
    ("text", "language"), [(ENGLISH, "en"), (GERMAN, "de"), (NYNORSK, "no"), (JAPANESE, None), ("", None), ("12", None)]
)
def test_a_text_has_a_supported_language_or_none(text, language):
    assert text_language(text) == language


def test_control_characters_and_angle_brackets_do_no_harm():
    assert text_language("a < b \x00\x96\ufffe\ud800" + GERMAN) == "de"


@given(st.text())
def test_no_text_raises(text):
    assert text_language(text) in {*LANGUAGES, None}


def test_only_visible_text_counts_and_the_page_stays_as_it_was():
    bakery = page(f"<body><script>/* {ENGLISH * 50} */</script><p>{GERMAN}</p>")
    assert page_language(bakery) == "de"
    assert bakery.tree.css_first("script")


def test_a_wrong_declaration_is_ignored():
    assert page_language(page(f"<html lang=en><p>{GERMAN}")) == "de"
    assert page_language(page(f"<html lang=de><p>{JAPANESE}")) is None


def test_the_declaration_decides_between_close_neighbours():
    assert page_language(page(f"<html lang=bs-BA><p>{CROATIAN}")) == "bs"


def test_english_passages_do_not_hide_a_pages_own_language():
    assert text_language(ENGLISH * 6 + GERMAN * 4) == "de"
    assert text_language(ENGLISH * 9 + GERMAN) == "en"


def test_filler_that_a_template_left_does_not_hide_a_pages_language():
    filler = "Lorem ipsum dolor sit amet, et vita brevis est, sed ars longa manet in omnibus rebus nostris. "
    assert text_language(filler * 7 + GERMAN * 3) == "de"
    assert text_language(filler * 10) is None


def test_a_long_text_is_not_judged_by_its_beginning():
    assert text_language(ENGLISH * 100 + GERMAN * 2000) == "de"


def test_a_page_in_an_unsupported_language_is_not_english_for_its_english_passages():
    assert text_language(ENGLISH * 6 + JAPANESE * 4, declared="ja") is None
