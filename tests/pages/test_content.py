import pytest

from tests.support.documents import PRIVACY, TERMS, framed, page_with

CLAUSE = "<p>" + "Whatever you write below an article may be read by anyone, and we may remove it. " * 3 + "</p>"


def text_of(html):
    return " ".join(page_with(html).content.text.split())


def test_menus_footers_and_code_are_dropped():
    menu = '<ul class="top-menu"><li><a href="/a">Atlases</a></li></ul><script>track()</script><style>p{}</style>'
    assert text_of(framed(menu + PRIVACY)) == text_of(PRIVACY)


def test_the_shared_tree_is_untouched():
    page = page_with(framed(PRIVACY + '<div class="menu"><a href="/a">Atlases</a></div>'))
    before = page.tree.html
    assert page.content.headings == ["What we collect", "Your rights"]
    assert page.tree.html == before


@pytest.mark.parametrize(
    "wrapper",
    [
        "<details><summary>More</summary>{}</details>",
        '<div style="visibility:hidden">{}</div>',
        '<div hidden aria-hidden="true" class="collapse">{}</div>',
        '<section id="comments">{}</section>',
        '<section id="data-sharing" class="social-media">{}</section>',
        '<section id="cookie-consent"><h2>Consent</h2>{}</section>',
        "<article><aside>{}</aside></article>",
        '<a class="button" href="/shop">Shop now</a><div><div>{}</div></div>',
    ],
)
def test_no_clause_is_lost(wrapper):
    assert "may be read by anyone" in text_of(framed(f"<div>{PRIVACY * 8}</div>{wrapper.format(CLAUSE)}"))


def test_a_title_outside_main_is_kept():
    assert text_of(f"<div><h1>Our promise</h1></div><main>{PRIVACY}</main><p>Open daily</p>") == (
        f"Our promise {text_of(PRIVACY)}"
    )


@pytest.mark.parametrize("tag", ["nav", "aside", "footer", 'div class="modal"', 'form class="has-menu"'])
def test_boilerplate_that_holds_the_document_stays(tag):
    assert text_of(f"<{tag}>{PRIVACY}") == text_of(PRIVACY)


@pytest.mark.parametrize("name", ['id="onetrust-consent-sdk"', 'class="CookieBanner"', 'class="x gdpr_modal"'])
def test_a_long_consent_dialog_is_never_taken_for_a_short_page(name):
    assert text_of(f"<p>Back soon.</p><div {name}>{PRIVACY * 5}<button>Accept</button></div>") == "Back soon."


def test_a_document_swallowed_by_an_unclosed_consent_dialog_is_saved():
    document = f"<div><h1>Terms</h1>{TERMS * 7}</div>"
    assert text_of(f'<div class="cookie-bar">Biscuits? <button>OK</button>{document}') == text_of(document)


def test_a_second_copy_for_small_screens_is_dropped_but_another_version_is_not():
    wide = f"<div>{PRIVACY * 4}</div>"
    assert text_of(wide + wide) == text_of(wide)
    assert "nine years" in text_of(wide + wide.replace("six years", "nine years"))


@pytest.mark.parametrize("html", ["", "\0\0", "<frameset></frameset>", "<!-- -->"])
def test_a_page_without_text_has_no_content(html):
    assert page_with(html).content.word_count == 0


def test_a_page_reads_the_same_after_its_tree_is_dropped():
    page = page_with('<base href="/legal/"><title>Terms</title><p>One <a href="two">clause</a>.</p><script></script>')
    content, tree = page.content, page.tree
    page.drop_tree()
    assert (page.content, content.text, content.base_url[-7:]) == (content, "One  clause .", "/legal/")
    assert content.root.parser is not tree
    assert page.tree is not tree and page.has_scripts


SOLD = "We sell your reading history to insurers."
PARTNERS = '<ul><li><a href="https://a.test/">Alder insurers</a></li><li><a href="https://b.test/">Birch</a></li></ul>'


@pytest.mark.parametrize(
    "clause",
    [
        f'<section id="cookie-consent"><h3>Consent</h3><p>{SOLD}</p><button>Change my choice</button></section>',
        f'<div class="didomi-notice"><h3>Consent tool</h3><p>{SOLD}</p></div>',
        f'<h3>Our banner</h3><div id="cookie-banner"><p>{SOLD}</p></div>',
        f'<section id="social-plugins"><h3>Plug-ins</h3>{PARTNERS}</section>',
        f"<p>Wir teilen Daten mit:</p>{PARTNERS.replace('<ul>', '<ul class=share-partners>')}",
        f'<section id="popup"><h3>Pop-ups</h3><p>{SOLD}</p></section>',
        f"<aside><p>{SOLD}</p></aside><p>That is all.</p>",
        '<table><tr><td>To<td class="social"><a href="https://a.test/">Alder insurers</a><tr><td>For<td>ever</table>',
    ],
)
def test_a_clause_stays_whatever_it_is_called(clause):
    assert "insurers" in text_of(framed(f"<main>{PRIVACY * 2}{clause}{PRIVACY}</main>"))


@pytest.mark.parametrize(
    "box",
    [
        '<div class="cookie-box"><h1>Your data</h1>{}<button>Close</button></div>',
        '<div id="cookie-modal" role="dialog"><h2>Tietosuojaseloste</h2>{}<button>Hyväksyn</button></div>',
        '<div class="cookies-layer">{}</div>',
        '<div id="cookie-consent-page"><h1>Privacy policy</h1>{}<button>Accept</button><button>Reject</button></div>',
        '<div class="consent-manager"><div><h2>Privacy policy</h2>{}</div>'
        + "<input type=checkbox>" * 4
        + "<button>Accept</button><button>Reject</button>",
    ],
)
def test_a_policy_in_a_box_named_after_cookies_stays(box):
    assert text_of(PRIVACY * 3) in text_of(framed(box.format(PRIVACY * 3)))


@pytest.mark.parametrize("box", ['role="dialog"', 'style="position: fixed"', 'class="css-1x"'])
@pytest.mark.parametrize(
    ("title", "purpose", "answers"),
    [
        ("Privacy preference centre", "These cookies let our partners follow you. ", ("Reject all", "Accept all")),
        ("Asetukset", "Nämä evästeet auttavat meitä laskemaan käynnit. ", ("Tallenna valinnat",)),
    ],
)
def test_a_preference_centre_needs_no_name_to_be_dropped(box, title, purpose, answers):
    purposes = f"<div><h3>Purpose</h3><p>{purpose * 5}</p><input type=checkbox></div>" * 6
    buttons = "".join(f"<button>{answer}</button>" for answer in answers)
    centre = f"<div {box}><h2>{title}</h2>{purposes}<div>{buttons}</div></div>"
    assert text_of(f"<div><p>Back soon.</p></div>{centre}") == "Back soon."


def test_a_policy_with_consent_controls_of_its_own_stays():
    controls = "<h3>Cookies</h3><input type=checkbox><input type=checkbox><button>Save</button>"
    assert text_of(PRIVACY) in text_of(framed(f"<div>{PRIVACY}{controls}</div>"))


def test_a_long_text_stays_although_it_stands_beside_a_rating_and_a_button_to_save():
    rating = "<input type=radio>" * 10 + "<button>Save</button>"
    assert text_of(PRIVACY) in text_of(f"<main><div>{rating}<div>{PRIVACY * 8}</div></div></main>")


def test_an_unnamed_box_of_links_goes_above_the_title_but_stays_below_it():
    links = "<div>" + "<p><a href=/other>Other papers of ours</a></p>" * 8 + "</div>"
    chapters = f"<div>{PRIVACY}</div>" * 3
    assert "Other papers" not in text_of(f"{links}<div><h1>Privacy policy</h1></div>{chapters}")
    assert "Other papers" in text_of(f"<div><h1>Privacy policy</h1></div>{links}{chapters}")


def test_forms_and_counters_go_but_a_box_with_the_contact_stays():
    furniture = '<form><label>Seven plus two</label><input type=text></form><div class="view-count">57</div>'
    contact = '<aside>Fernway <a href="mailto:a@f.test">a@f.test</a></aside>'
    assert text_of(f"<main><div>{PRIVACY}{furniture}</div>{contact}</main>") == f"{text_of(PRIVACY)} Fernway a@f.test"


def test_sentences_after_main_stay_but_an_unmarked_footer_goes():
    after = (
        f"<section><h2>Annex</h2><p>{SOLD}</p></section><div><p>© 2027 Fernway Books. All rights reserved.</p></div>"
    )
    assert text_of(f"<main>{PRIVACY}</main>{after}") == f"{text_of(PRIVACY)} Annex {SOLD}"


@pytest.mark.parametrize(
    "html",
    [
        '<x-a><template shadowrootmode="closed">one <slot name="b">none</slot> <slot></slot></template>'
        'three<b slot="b">two</b></x-a>',
        '<x-a><template shadowrootmode="open">one <x-b><template shadowrootmode="open"><slot>two</slot></template>'
        "</x-b></template></x-a> three<template>never shown</template>",
        'one <!--$?--><template id="B:0"></template><i>Loading</i><!--/$--> three<div hidden id="S:0">'
        '<template id="P:1"></template></div><div hidden id="S:1">two</div>',
        'one <template id="B:0"></template> three<div hidden id="S:4">two</div><script>$RC("B:0","S:4")</script>',
        'one <template id="pl-0-1"></template>Loading<!--pl-0-1--> three<template id="0-1">two</template>',
        '<div id="S:0">one two three<template id="B:0"></template></div>',
    ],
)
def test_shadow_roots_and_streamed_sections_stand_where_a_browser_shows_them(html):
    assert text_of(html) == "one two three"
