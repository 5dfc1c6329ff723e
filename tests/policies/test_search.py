"""The search over made-up sites, each a dictionary of pages."""

import gzip
from dataclasses import replace
from urllib.parse import urljoin

import pytest

from privobs.net.status import Failure, Status
from privobs.pages.page import Page
from privobs.policies.findings import Document, Miss
from privobs.policies.leads import PAGE_LIMITS
from privobs.policies.search import DocumentSearch
from tests.support.documents import COOKIES, GERMAN_PRIVACY, PRIVACY, SHOP, TERMS, framed, page_with, pdf_with

HOME = "https://fernway.test/"
SCRIPT = '<script src="/site.js"></script>'
POLICY_PAGE = framed("<h1>Privacy policy</h1>" + PRIVACY * 4)
TERMS_PAGE = framed("<h1>Terms of use</h1>" + TERMS * 4)
GONE = Failure(Status.HTTP_ERROR, "HTTP 404", 404)


def link(url, text):
    return f'<a href="{url}">{text}</a> '


def sitemap(*paths, tag="urlset"):
    return f"<{tag}>{''.join(f'<loc>{urljoin(HOME, path)}</loc>' for path in paths)}</{tag}>"


class Searched:
    """`rendered` has the pages that differ in a browser, `pressed` what a label opens. A list answers in turn."""

    def __init__(self, footer, pages=None, rendered=None, pressed=None, lang="en", home=HOME, body=SHOP, **options):
        self.home, self.requests, self.renders, self.scripts, self.trail = home, [], [], [], []
        landing = framed(body) + f"<footer>{footer}</footer>"
        plain = {urljoin(home, path): page for path, page in {"/": landing, **(pages or {})}.items()}
        in_browser = plain | {urljoin(home, path): page for path, page in (rendered or {}).items()}
        self.search = DocumentSearch(page_with(landing, home), lang, note=self.trail.append, **options)
        while lead := self.search.best_lead():
            if not lead.is_repeat:
                loads = self.scripts if lead.target == "script" else self.renders if lead.render else self.requests
                loads.append(" > ".join(lead.presses) or lead.url.removeprefix(home[:-1]))
            answer = (in_browser if lead.render else plain).get(lead.url, GONE)
            if lead.presses:
                answer = (pressed or {}).get(" > ".join(lead.presses), "")
            if isinstance(answer, list):
                answer = answer.pop(0)
            if isinstance(answer, str):
                answer = replace(page_with(answer, lead.url), rendered=lead.render)
            self.search.consider(lead, answer)

    def __getitem__(self, kind):
        outcome = self.search.outcome(kind)
        return outcome.url.removeprefix(self.home[:-1]) if isinstance(outcome, Document) else outcome


def test_two_plain_links_cost_two_requests_and_no_browser():
    footer = SCRIPT + link("/about", "About us") + link("/t", "Terms of use") + link("/p", "Privacy policy")
    site = Searched(footer, {"/p": POLICY_PAGE, "/t": TERMS_PAGE})
    assert (site["privacy"], site["terms"], sorted(site.requests), site.renders) == ("/p", "/t", ["/p", "/t"], [])
    document = site.search.outcome("privacy")
    assert document.confidence > 0.95
    assert document.reason.startswith('link "Privacy policy", score 3.9, heading 3.9, classifier')


def test_a_site_without_documents_has_none_after_a_few_requests():
    site = Searched("")
    assert (site["privacy"], site["terms"]) == (Miss.NO_CANDIDATE, Miss.NO_CANDIDATE)
    assert site.requests == ["/sitemap.xml", "/jobs", "/privacy-policy", "/privacy"]
    assert site.renders == []


@pytest.mark.parametrize(
    ("footer", "pages"),
    [
        pytest.param(link("/p", "Pri\u00advacy pol\u00adicy"), {}, id="soft hyphens"),
        pytest.param(link("/p", "Datenschutzerklärung"), {}, id="footer in another language"),
        pytest.param(link("/legal", "Legal"), {"/legal": framed(link("/p", "Privacy policy"))}, id="hub"),
        pytest.param(
            link("/a", "Privacy policy"),
            {"/a": framed("<h1>Privacy policy</h1>" + PRIVACY + link("/p", "Full privacy policy"))},
            id="summary",
        ),
        pytest.param(
            link("/help", "Help"),
            {"/help": framed(SHOP + link("/legal", "Legal")), "/legal": framed(link("/p", "Privacy policy"))},
            id="three clicks",
        ),
        pytest.param(link("/enter", "Come in"), {"/enter": framed(SHOP + link("/p", "Privacy policy"))}, id="cover"),
        pytest.param(
            link("/t", "Terms of use"), {"/t": TERMS_PAGE + link("/p", "Privacy policy")}, id="from the terms"
        ),
        pytest.param(link("/a", "Privacy policy"), {"/a": framed('<iframe src="/p"></iframe>')}, id="frame"),
        pytest.param(link("/privacy", "Privacy policy") + link("/p", "Privacy"), {}, id="after a dead link"),
        pytest.param(link("/p", "Imprint"), {}, id="under another name"),
    ],
)
def test_a_policy_is_found_without_a_browser(footer, pages):
    site = Searched(footer, {"/p": POLICY_PAGE, **pages})
    assert (site["privacy"], site.renders) == ("/p", [])


def test_a_policy_in_a_pdf_is_found_behind_a_page_that_only_offers_it():
    lines = page_with(PRIVACY * 4).content.text.splitlines()
    pdf = Page(HOME + "files/17.pdf", pdf_with(lines), "application/pdf")
    pages = {"/a": framed("<h1>Privacy policy</h1>" + link("/files/17.pdf", "Download")), "/files/17.pdf": pdf}
    assert Searched(link("/a", "Privacy policy"), pages)["privacy"] == "/files/17.pdf"


def test_a_policy_in_a_modal_is_the_landing_page_itself():
    modal = f'<div class="modal" id="m"><h2>Privacy policy</h2>{PRIVACY}</div>'
    site = Searched('<button data-bs-target="#m">Privacy policy</button>' + modal, body=SHOP * 20)
    assert site["privacy"] == "/"


def test_one_page_can_hold_both_documents_and_is_loaded_once():
    both = framed(f"<h1>Terms of use</h1>{TERMS * 4}<h1>Privacy policy</h1>{PRIVACY * 3}")
    site = Searched(link("/t", "Terms of use"), {"/t": both})
    assert (site["privacy"], site["terms"], site.requests) == ("/t", "/t", ["/t"])


def test_a_policy_that_is_lost_inside_a_dialog_is_not_absent():
    dialog = f"<div id=cookie-banner><input type=checkbox><button>Accept</button><div>{PRIVACY * 5}</div></div>"
    assert Searched(link("/p", "Privacy policy"), {"/p": framed(SHOP + dialog)})["privacy"] is Miss.UNREADABLE
    assert Searched(link("/p", "Privacy policy"), {"/p": framed(SHOP * 5)})["privacy"] is Miss.REJECTED


def test_a_legal_notice_is_read_however_it_is_linked_and_its_clause_on_privacy_rules_nothing_out():
    clause = "<h3>4. Privacy policy</h3><p>We keep no record of who reads these pages.</p>"
    notice = {"/n": framed(f"<h1>Small print</h1>{TERMS * 3}{clause}")}
    site = Searched(link("/n", "Legal and other matters"), notice)
    assert (site["privacy"], site["terms"]) == (Miss.CLAUSE, "/n")


def test_a_link_to_the_terms_of_one_offer_does_not_vouch_for_a_doubtful_text():
    doubtful = {"/t": framed("<h1>Contest rules</h1>" + SHOP.replace("h1", "p") * 9 + TERMS[:600])}
    assert Searched(link("/t", "Terms and conditions"), doubtful)["terms"] == "/t"
    assert Searched(link("/t", "Terms and conditions contest"), doubtful)["terms"] is Miss.REJECTED


def test_links_that_a_script_adds_are_found_by_one_render():
    with_footer = framed(SHOP) + link("/p", "Privacy policy") + link("/t", "Terms of use")
    site = Searched(SCRIPT, {"/p": POLICY_PAGE, "/t": TERMS_PAGE}, rendered={"/": with_footer})
    assert (site["privacy"], site["terms"], site.renders) == ("/p", "/t", ["/"])


@pytest.mark.parametrize("introduction", ["", PRIVACY])
def test_a_text_that_a_script_loads_into_its_page_is_found_by_one_render(introduction):
    setting = framed(f"<h1>Privacy policy</h1>{introduction}<div id=notice></div>{SCRIPT}")
    site = Searched(link("/p", "Privacy policy"), {"/p": setting}, rendered={"/p": POLICY_PAGE})
    assert (site["privacy"], site.renders) == ("/p", ["/p"])


def test_a_short_policy_with_no_slot_for_more_is_not_rendered():
    site = Searched(link("/p", "Privacy policy"), {"/p": framed(f"<h1>Privacy policy</h1>{PRIVACY}{SCRIPT}")})
    assert (site["privacy"], site.renders) == ("/p", [])


@pytest.mark.parametrize(
    "empty", ["<div id=shade class=overlay></div>", "<div id=brand><a href=/><img></a></div>", "<div id=menu></div>"]
)
def test_an_overlay_a_logo_or_a_menu_is_no_slot(empty):
    page = framed(f"<h1>Privacy policy</h1>{PRIVACY}{empty}{SCRIPT}")
    assert Searched(link("/p", "Privacy policy"), {"/p": page}).renders == []


def test_documents_that_scripts_load_into_pages_with_no_title_are_found():
    footer, setting = SCRIPT + link("/p", "Privacy policy") + link("/t", "Terms of use"), framed(SHOP + SCRIPT)
    site = Searched(footer, {"/p": setting, "/t": setting}, rendered={"/p": POLICY_PAGE, "/t": TERMS_PAGE})
    assert (site["privacy"], site["terms"], site.renders) == ("/p", "/t", ["/p", "/t"])


def test_a_short_page_with_scripts_is_ruled_out_only_by_a_browser():
    footer, setting = SCRIPT + link("/p", "Privacy policy") + link("/t", "Terms of use"), framed(SHOP + SCRIPT)
    site = Searched(footer, {"/p": setting, "/t": TERMS_PAGE})
    assert (site["privacy"], site.renders) == (Miss.REJECTED, ["/p"])
    site = Searched(footer, {"/p": POLICY_PAGE, "/t": setting})
    assert (site["terms"], site.renders) == (Miss.UNREADABLE, [])


def test_a_route_of_a_single_page_application_is_rendered():
    site = Searched(link("#/privacy", "Privacy policy"), rendered={"/#/privacy": POLICY_PAGE})
    assert site["privacy"] == "/#/privacy"


def test_sitemaps_are_followed_to_the_list_of_pages_and_not_to_those_of_goods():
    listing = sitemap("/blog/privacy-policy", "/privacy-notice").replace("</urlset>", "<loc>https://[bad/privacy</loc>")
    pages = {
        "/index.xml": sitemap("/products.xml", "/pages.xml.gz", tag="sitemapindex"),
        "/pages.xml.gz": Page(HOME + "pages.xml.gz", gzip.compress(listing.encode()), "application/gzip"),
        "/privacy-notice": POLICY_PAGE,
    }
    site = Searched(SCRIPT, pages, sitemaps=[HOME + "index.xml", "https://[bad"], kinds=["privacy"])
    assert (site["privacy"], site.renders) == ("/privacy-notice", [])
    assert site.requests == ["/index.xml", "/pages.xml.gz", "/privacy-notice"]


def test_the_usual_path_of_the_sites_language_is_the_last_resort():
    site = Searched(SCRIPT, {"/datenschutz": framed(GERMAN_PRIVACY * 7)}, lang="de")
    assert (site["privacy"], site.renders) == ("/datenschutz", ["/"])


@pytest.mark.parametrize(
    "url", ["https://publishing-house.test/privacy", "https://www.iubenda.com/privacy-policy/123456"]
)
def test_a_policy_with_the_publisher_or_a_hosting_service_counts(url):
    assert Searched(link(url, "Privacy policy"), {url: POLICY_PAGE})["privacy"] == url


def test_a_vendors_policy_is_not_even_loaded_unless_the_vendor_owns_the_site():
    url = "https://policies.google.com/privacy"
    site = Searched(link(url, "Privacy policy"), {url: POLICY_PAGE})
    assert site["privacy"] is Miss.NO_CANDIDATE
    assert url not in site.requests
    assert Searched(link(url, "Privacy"), {url: POLICY_PAGE}, home="https://www.youtube.com/")["privacy"] == url


def test_a_list_of_partners_is_passed_over_but_the_footers_publisher_is_not():
    urls = [f"https://partner{number}.test/privacy-policy" for number in range(20)]
    body = SHOP + "".join(link(url, "Privacy policy") for url in urls)
    pages = dict.fromkeys([*urls, "https://group.test/p"], POLICY_PAGE)
    assert Searched("", pages, body=body)["privacy"] is Miss.NO_CANDIDATE
    assert Searched(link("https://group.test/p", "Privacy"), pages, body=body)["privacy"] == "https://group.test/p"


def test_the_third_parties_that_another_document_links_are_not_followed():
    pages = {
        "/t": TERMS_PAGE + link("https://payments.test/p", "Privacy policy"),
        "https://payments.test/p": POLICY_PAGE,
    }
    assert Searched(link("/t", "Terms of use"), pages)["privacy"] is Miss.NO_CANDIDATE


@pytest.mark.parametrize(
    ("url", "text", "answer", "why"),
    [
        ("/p", "Privacy policy", GONE, "HTTP 404"),
        ("/p", "Privacy policy", framed("<h1>Page not found</h1>" + SHOP), "does not exist"),
        ("/p", "Privacy policy", framed("<h1>404</h1>" + SHOP * 10), "does not exist"),
        ("/p", "Privacy policy", page_with(framed(SHOP), HOME), "landing page again"),
        ("/p", "Privacy policy", page_with(POLICY_PAGE, "https://policies.google.com/privacy"), "vendor"),
        ("/p", "Privacy", framed("<h1>Cookie policy</h1>" + COOKIES * 8), "only about cookies"),
        ("/p", "Privacy", framed("<h1>Privacy settings</h1>" + PRIVACY), "settings page"),
        ("/p", "Privacy", framed(SHOP * 8), "does not read like one"),
        ("/tag/privacy", "Privacy", framed("<h1>Privacy</h1>" + PRIVACY * 4), "article or a tag page"),
        ("/2026/05/privacy-policy-guide", "A privacy policy guide", framed(PRIVACY * 4), "article or a tag page"),
    ],
)
def test_a_page_that_is_not_the_policy_is_rejected_with_the_reason(url, text, answer, why):
    site = Searched(link(url, text), {url: answer})
    assert site["privacy"] is Miss.REJECTED
    assert why in site.trail[0]


def test_general_terms_are_preferred_to_those_of_a_contest():
    footer = link("/contest-terms-and-conditions", "Contest terms and conditions") + link("/t", "Terms")
    assert Searched(footer, {"/contest-terms-and-conditions": TERMS_PAGE, "/t": TERMS_PAGE})["terms"] == "/t"


def test_the_cookie_policy_and_the_imprint_are_sought_only_when_asked_for():
    imprint = (
        "<h1>Imprint</h1><p>Publisher: Fernway Books Ltd, 4 Station Road, Cardiff. Managing director: A. Fern. "
        "Registered office: Cardiff. Commercial register number 1234567. VAT identification number GB 123 4567 89.</p>"
    )
    footer = link("/p", "Privacy policy") + link("/c", "Cookie policy") + link("/i", "Imprint")
    pages = {"/p": POLICY_PAGE, "/c": framed("<h1>Cookie policy</h1>" + COOKIES * 3), "/i": framed(imprint)}
    assert Searched(footer, pages).requests == ["/p"]
    site = Searched(footer, pages, kinds=["privacy", "cookies", "imprint"])
    assert (site["cookies"], site["imprint"]) == ("/c", "/i")


WALL = (
    "<div><h1>Before you continue</h1><p>We and our partners use cookies and process your personal data to show you "
    "advertising and to measure it. You can withdraw your consent at any time, and read more about your rights and our "
    "purposes.</p><button>Accept all</button></div>"
)


@pytest.mark.parametrize(
    ("answer", "miss"),
    [
        (Failure(Status.ROBOTS_DISALLOWED, "robots.txt forbids it"), Miss.ROBOTS),
        (Failure(Status.BLOCKED, "a bot challenge"), Miss.BLOCKED),
        (Failure(Status.HTTP_ERROR, "HTTP 403", 403), Miss.BLOCKED),
        (Failure(Status.HTTP_ERROR, "HTTP 503", 503, temporary=True), Miss.UNREACHABLE),
        (Failure(Status.TIMEOUT, "no answer", temporary=True), Miss.UNREACHABLE),
        (Failure(Status.NO_BROWSER, "no browser"), Miss.NO_BROWSER),
        (Page(HOME + "p", b"%PDF-1.4 broken", "application/pdf"), Miss.UNREADABLE),
        (framed('<h1>Privacy policy</h1><img src="scan.png">'), Miss.UNREADABLE),
        (WALL, Miss.BLOCKED),
    ],
)
def test_a_linked_policy_that_cannot_be_read_is_not_called_absent(answer, miss):
    site = Searched(link("/p", "Privacy policy"), {"/p": answer})
    assert site["privacy"] is miss
    assert not miss.means_absent


@pytest.mark.parametrize("control", ["<button>Privacy policy</button>", link("/route", "Privacy policy")])
def test_a_link_or_a_button_that_gives_nothing_when_loaded_is_pressed(control):
    site = Searched(SCRIPT + control, pressed={"Privacy policy": POLICY_PAGE}, kinds=["privacy"])
    assert (site["privacy"], site.renders[-1]) == ("/", "Privacy policy")


def test_a_control_rules_a_document_out_only_if_pressing_it_does_nothing():
    button = SCRIPT + "<button>Privacy policy</button>"
    assert Searched(button)["privacy"] is Miss.REJECTED
    stuck = {"Privacy policy": Failure(Status.TIMEOUT, "the browser did not finish in time", temporary=True)}
    assert Searched(button, pressed=stuck)["privacy"] is Miss.UNREACHABLE
    broken = {"Privacy policy": Page(HOME, b"", rendered=True, lacks_script=True)}
    assert Searched(button, pressed=broken)["privacy"] is Miss.NEEDS_CLICK
    site = Searched(link("#", "Privacy policy"))
    assert (site["privacy"], site.renders) == (Miss.REJECTED, [])


@pytest.mark.parametrize(
    ("source", "renders"),
    [
        ("""foot.innerHTML = '<a href="/t">Terms of use</a>'""", ["/"]),
        ('add({label: "Terms \\u0026 conditions", to: routes.legal})', ["/"]),
        ("fetch('parts/footer.html').then(show)", ["/"]),
        ("search(query.split(' '), {key: 'terms'})", []),
    ],
)
def test_for_the_terms_alone_the_landing_page_is_rendered_only_if_a_script_may_link_them(source, renders):
    pages = {
        "/p": POLICY_PAGE,
        "/t": TERMS_PAGE,
        "/site.js": Page(HOME + "site.js", source.encode(), "text/javascript"),
    }
    site = Searched(SCRIPT + link("/p", "Privacy policy"), pages, {"/": framed(SHOP + link("/t", "Terms of use"))})
    assert (site.renders, site["terms"]) == (renders, "/t" if renders else Miss.NO_CANDIDATE)


ANALYTICS = "var s = document.createElement('script'); s.src = 'https://www.google-analytics.com/analytics.js'"
TAG_MANAGER = "var s = document.createElement('script'); s.src = 'https://www.googletagmanager.com/gtm.js?id=1'"
MENU = "menu.onclick = () => { menu.classList.toggle('open'); year.innerHTML = '<b>2027</b>' }"


@pytest.mark.parametrize(
    ("markup", "script", "is_rendered"),
    [
        (SCRIPT, MENU, False),
        (SCRIPT, GONE, False),
        (f"<script>{ANALYTICS}</script><script src='//cdn.test/jquery-3.7.1.min.js'></script>", None, False),
        (f"<script>{TAG_MANAGER}</script>", None, True),
        (f"<script>{ANALYTICS}; $('#end').load('end')</script>", None, True),
        (SCRIPT, Failure(Status.HTTP_ERROR, "HTTP 403", 403), True),
        (SCRIPT, Failure(Status.ROBOTS_DISALLOWED, "robots.txt"), True),
        (SCRIPT, Failure(Status.TIMEOUT, "late", temporary=True), True),
        (SCRIPT, "add('privacy')", True),
        (SCRIPT, "add(`<a href=/c>Contact</a>`)", True),
        (SCRIPT, "fetch(api).then(show)", True),
        (SCRIPT, "import{a}from'./chunk';a()", True),
        (SCRIPT, "end.innerHTML = atob(packed)", True),
        (SCRIPT, "s = d.createElement(`script`); s.src = base + name", True),
        (SCRIPT + "<span id=legal>Privacy policy</span>", MENU, True),
        (SCRIPT + '<script type="application/json">{"label": "Privacy policy"}</script>', MENU, True),
        ("<script src='https://banner.test/site.js'></script>", "show('Privacy policy')", True),
        ("<script type=lazy data-src=/site.js></script>", MENU, True),
        (SCRIPT + "<img src=a.png onload='fetch(end).then(show)'>", MENU, True),
    ],
)
def test_a_policy_is_ruled_out_without_a_browser_only_if_no_script_could_link_it(markup, script, is_rendered):
    answer = Page(HOME + "site.js", script.encode(), "text/javascript") if isinstance(script, str) else script
    pages = dict.fromkeys(("/site.js", "https://banner.test/site.js"), answer)
    site = Searched(markup + "".join(link(f"/boat-{n}", f"Boat {n}") for n in range(12)), pages)
    assert (site["privacy"], site.renders) == (Miss.NO_CANDIDATE, ["/"] * is_rendered)


def test_the_sites_own_link_and_language_come_before_a_sitemaps_entry():
    german = framed(GERMAN_PRIVACY * 7)
    pages = {"/sitemap.xml": sitemap("/en/privacy-policy", "/datenschutz"), "/en/privacy-policy": POLICY_PAGE}
    pages |= {"/datenschutz": german, "/neu": german}
    assert Searched("", pages, lang="de")["privacy"] == "/datenschutz"
    built = {"/": framed(SHOP + link("/neu", "Datenschutz"))}
    assert Searched(SCRIPT + "<div data-include=foot></div>", pages, built, lang="de")["privacy"] == "/neu"


COUNTRIES = ["Argentina", "Australia", "Brasil", "Canada", "Chile", "France", "Italia", "India", "Japan", "Kenya"]


@pytest.mark.parametrize(
    "picker",
    [
        "".join(link(f"/{name[:2].lower()}/", name) for name in COUNTRIES) + link("/at/", "Österreich"),
        '<select><option value="/fr/">Français<option value="/at/">Deutsch</select>',
        "<button onclick=go(1)>English</button><button onclick=go(2)>Deutsch</button>",
    ],
)
def test_a_picker_is_passed_towards_the_sites_own_country(picker):
    inside = framed(GERMAN_PRIVACY.split("</h1>")[1] + link("/at/ds", "Datenschutz") + link("/at/agb", "AGB"))
    pages = {"/at/": inside, "/at/ds": framed(GERMAN_PRIVACY * 7)}
    body = "<h1>Please choose</h1>" + picker
    site = Searched("", pages, pressed={"Deutsch": inside}, home="https://fernway.at/", body=body)
    assert (site["privacy"], site.search.lang) == ("/at/ds", "de")


def test_a_site_with_a_language_switch_is_no_picker():
    site = Searched(link("/de/", "Deutsch") + link("/fr/", "Français"), {"/de/": framed(GERMAN_PRIVACY)}, body=SHOP * 2)
    assert site.search.lang == "en"


@pytest.mark.parametrize(
    "fault",
    [
        GONE,
        Failure(Status.HTTP_ERROR, "HTTP 500", 500, temporary=True),
        framed("<p>Something went wrong. Please try again later.</p>"),
        page_with(framed(SHOP), HOME),
    ],
)
def test_a_candidate_that_meets_a_passing_fault_is_tried_again(fault):
    assert Searched(link("/p", "Privacy policy"), {"/p": [fault, POLICY_PAGE]})["privacy"] == "/p"


def test_a_stand_in_behind_the_link_rules_nothing_out():
    notice = framed(
        "<h1>Down for maintenance</h1>" + "<p>We are making the site better for you and your books.</p>" * 4
    )
    assert Searched(link("/p", "Privacy policy"), {"/p": notice})["privacy"] is Miss.UNREACHABLE


@pytest.mark.parametrize(
    "landing",
    [
        replace(page_with(SCRIPT + "<canvas></canvas>", HOME), rendered=True),
        replace(page_with(SCRIPT + SHOP, HOME), rendered=True, lost_parts=(HOME + "site.js",)),
        replace(page_with(SCRIPT + SHOP + "<footer></footer>", HOME), rendered=True, lacks_script=True),
        replace(page_with(SCRIPT + SHOP + "<div id=root></div>", HOME), rendered=True),
        page_with("<h1>Staff only</h1><form><input type=email><input type=password></form>", HOME),
    ],
)
def test_a_landing_page_that_could_not_be_seen_rules_nothing_out(landing):
    search = DocumentSearch(landing, "en")
    while lead := search.best_lead():
        search.consider(lead, GONE)
    assert search.outcome("privacy") is Miss.UNSEEN


def test_without_a_browser_a_site_with_scripts_is_not_judged():
    site = Searched(SCRIPT, rendered={"/": Failure(Status.NO_BROWSER, "no browser")})
    assert (site["privacy"], site["terms"]) == (Miss.NO_BROWSER, Miss.NO_BROWSER)


def test_a_forbidden_guess_hides_nothing_but_running_out_of_time_does():
    assert Searched("", {"/privacy": Failure(Status.ROBOTS_DISALLOWED, "no")})["privacy"] is Miss.NO_CANDIDATE
    late = Failure(Status.TIMEOUT, "the site's time ran out", temporary=True)
    assert Searched("", {"/sitemap.xml": late})["privacy"] is Miss.UNREACHABLE


def test_in_an_unsupported_language_a_policy_can_be_found_but_never_ruled_out():
    site = Searched(link("/privacy-policy", "個人情報"), {"/privacy-policy": POLICY_PAGE}, lang=None)
    assert (site["privacy"], site["terms"]) == ("/privacy-policy", Miss.LANGUAGE)


def test_a_search_that_is_cut_short_rules_nothing_out():
    search = DocumentSearch(page_with(link("/p", "Privacy policy") + link("/t", "Terms"), HOME), "en")
    lead = search.best_lead()
    search.consider(lead, page_with(POLICY_PAGE, lead.url))
    search.best_lead()
    assert (search.outcome("privacy").url, search.outcome("terms")) == (HOME + "p", Miss.UNFINISHED)


def test_endless_candidates_stop_at_the_page_limit():
    site = Searched("".join(link(f"/p{number}", "Privacy policy") for number in range(500)))
    assert site["privacy"] is Miss.PAGE_LIMIT
    assert sum(path[2].isdigit() for path in site.requests) == PAGE_LIMITS["privacy"]


def test_a_known_address_spares_the_search():
    site = Searched(SCRIPT, {"/old": POLICY_PAGE}, known={"privacy": HOME + "old", "cookies": HOME + "c"})
    assert (site["privacy"], site.requests, site.renders) == ("/old", ["/old"], [])


def test_a_known_address_wins_while_it_is_linked_and_loses_once_the_site_links_another():
    pages, known = {"/old": POLICY_PAGE, "/new": POLICY_PAGE}, {"privacy": HOME + "old"}
    assert Searched(link("/new", "Privacy policy") + link("/old", "Privacy"), pages, known=known)["privacy"] == "/old"
    assert Searched(link("/new", "Privacy"), pages, known=known)["privacy"] == "/new"


def test_a_known_address_that_is_blocked_is_not_called_absent():
    site = Searched("", {"/old": Failure(Status.BLOCKED, "a bot challenge")}, known={"privacy": HOME + "old"})
    assert site["privacy"] is Miss.BLOCKED
