"""Sites that need a press, a second look or their own past: two real crawls, with a real browser."""

import json
from base64 import b64encode
from contextlib import closing

import pytest

from privobs.config import Config
from privobs.net.loopback import LocalWeb, Reply
from privobs.store.database import Database
from privobs.store.documents import list_changes
from privobs.store.results import read_evidence, site_results
from tests.support.crawling import scrapy_crawl
from tests.support.documents import PRIVACY, SHOP, framed, page_with, pdf_with

TEXT = "<h1>Privacy policy</h1>" + PRIVACY * 4
LINK = '<a href="/privacy">Privacy policy</a>'
APP = f"""<div id=app></div><script>
app.innerHTML = location.pathname == "/" ? {json.dumps(SHOP + LINK)} : {json.dumps(TEXT)}</script>"""
ROUTER = """<script>document.onclick = (event) => {
  event.preventDefault(); history.pushState(0, "", "/privacy");
  fetch("/text").then(async (r) => page.innerHTML = await r.text())
}</script>"""
MODAL = """<span id=open style="cursor:pointer">Privacy</span><script>
document.getElementById("open").addEventListener("click", () => setTimeout(async () => {
  document.body.appendChild(document.createElement("div")).innerHTML = await (await fetch("/clauses")).text()
}, 700))</script>"""
LATE = f"""<script src="https://www.google-analytics.com/analytics.js"></script><video src=/film autoplay></video>
<script>onload = () => setTimeout(() => document.body.insertAdjacentHTML("beforeend", {json.dumps(LINK)}), 900)
</script>"""
# Its first route, like the others, answers 404. The policy's button is an icon in a menu that is built as it opens.
MENU = f"""<div id=app></div><script>
history.replaceState(0, "", "/home");
app.innerHTML = {json.dumps(f"<header><button id=burger aria-expanded=false></button></header>{SHOP}")};
burger.onclick = () => document.body.insertAdjacentHTML("beforeend", `<ul id=list><a href=/jobs>Vacancies</a>
  <a href=/shops>Our shops</a><button data-tooltip="Privacy policy" onclick="show()"><svg></svg></button></ul>`);
const show = () => (history.pushState(0, "", "/data"), list.remove(), (app.innerHTML = {json.dumps(TEXT)}))</script>"""
LAZY = f"""<div style="height: 5000px"></div><p id=end>The end</p><script>new IntersectionObserver(([entry]) => {{
  if (entry.isIntersecting) end.innerHTML = atob("{b64encode(LINK.replace("/privacy", "/data").encode()).decode()}")
}}).observe(end)</script>"""
BUNDLED = f"{APP}<script src=/app.js></script>"
FETCHES = 'fetch("/text").then(async (reply) => app.innerHTML = await reply.text())'
REWRITES = '<script>for (const each of document.querySelectorAll("p")) each.innerText = each.innerText.trim()</script>'
FIRST = {
    "rewrites.test": APP + REWRITES,
    "menu.test": MENU,
    "lazy.test": framed(SHOP + LAZY),
    "bundled.test": BUNDLED,
    "fetched.test": framed(SHOP + LINK),
    "late.test": framed(SHOP + LATE),
    "boots.test": APP,
    "routes.test": framed(SHOP + LINK + ROUTER),
    "modal.test": framed(SHOP + MODAL),
    "popup.test": framed(SHOP + "<button onclick='window.open(file)'>Privacy policy</button><script>file='7'</script>"),
    "broken.test": framed(SHOP + '<script src="/footer.js"></script>'),
    "paged.test": framed(SHOP + LINK),
    "away.test": framed(SHOP + LINK),
    "flaky.test": framed(SHOP + LINK),
    "dropped.test": framed(SHOP + LINK),
}


def in_turn(*replies):
    """The last one stays."""
    waiting = list(replies)
    return lambda request: waiting.pop(0) if len(waiting) > 1 else waiting[0]


@pytest.fixture(scope="module")
def crawls(tmp_path_factory):
    folder, gone, policy = tmp_path_factory.mktemp("scripted"), Reply("Not found", 404), Reply(framed(TEXT))
    with LocalWeb() as web:
        for domain, html in FIRST.items():
            web.page(f"https://{domain}/", html)
        for domain in ("late.test", "away.test", "flaky.test", "dropped.test"):
            web.page(f"https://{domain}/privacy", policy)
        web.page("https://lazy.test/data", policy)
        web.page("https://rewrites.test/privacy", APP + REWRITES)
        web.page("https://bundled.test/privacy", BUNDLED)
        web.page("https://bundled.test/app.js", Reply("", content_type="text/javascript"))
        web.page("https://fetched.test/privacy", f"<div id=app></div><script>{FETCHES}</script>")
        web.page("https://fetched.test/text", in_turn(Reply(TEXT), Reply(TEXT + "<p>We never sell it.</p>")))
        web.page("https://boots.test/privacy", Reply(APP, 404))
        web.page("https://routes.test/text", TEXT)
        web.page("https://modal.test/clauses", PRIVACY * 4)
        lines = page_with(PRIVACY * 4).content.text.splitlines()
        web.page("https://popup.test/7", Reply(pdf_with(lines), content_type="application/pdf"))
        web.page("https://broken.test/footer.js", Reply("", 503))
        web.page("https://paged.test/privacy", framed(TEXT + '<a href="?page=2">2</a>'))
        web.page("https://paged.test/privacy?page=2", framed(PRIVACY + "<p>We never sell your reading list.</p>"))
        first = scrapy_crawl(web, folder, "policies", FIRST, {"kinds": "privacy"})

        web.page("https://away.test/", "<h1>Fernway</h1><p>Our elves are polishing the shelves.</p>")
        web.page("https://flaky.test/privacy", in_turn(gone, gone, gone, policy))
        web.page("https://dropped.test/", framed(SHOP))
        web.page("https://dropped.test/privacy", gone)
        again = ["away.test", "flaky.test", "dropped.test"]
        second = scrapy_crawl(web, folder, "policies", again, {"kinds": "privacy"})
    with closing(Database(Config(data_dir=folder / "data"))) as database:
        yield first, second, database, [request.url for request in web.requests]


def markdown(database, domain):
    return read_evidence(database, site_results(database, domain)[0].id, "privacy_policy.md").body.decode()


@pytest.mark.parametrize(
    ("domain", "path"),
    [
        ("boots.test", "/privacy"),
        ("routes.test", "/privacy"),
        ("modal.test", "/"),
        ("popup.test", "/7"),
        ("menu.test", "/data"),
        ("lazy.test", "/data"),
        ("rewrites.test", "/privacy"),
    ],
)
def test_a_policy_that_only_a_browser_reaches_is_stored_without_the_page_around_it(crawls, domain, path):
    first, _, database, _ = crawls
    assert first[domain]["pp_url"] == f"https://{domain}{path}"
    assert "supervisory authority" in markdown(database, domain)
    assert "lighthouses" not in markdown(database, domain)


def test_a_render_waits_for_a_timer_and_loads_no_tracker_or_film(crawls):
    first, _, _, asked = crawls
    assert first["late.test"]["pp_url"] == "https://late.test/privacy"
    assert not [url for url in asked if url.endswith(("/analytics.js", "/film"))]


def test_a_new_document_is_rendered_twice_only_if_it_was_built_from_data(crawls):
    _, _, database, asked = crawls
    assert "never sell it" in markdown(database, "fetched.test")
    assert asked.count("https://bundled.test/app.js") == 2  # for its landing page, and for its policy


def test_a_page_whose_script_fails_rules_nothing_out(crawls):
    assert (crawls[0]["broken.test"]["pp_found"], crawls[0]["broken.test"]["pp_reason"]) == (None, "page not seen")


def test_a_policy_is_followed_over_its_pages(crawls):
    assert "never sell your reading list" in markdown(crawls[2], "paged.test")


def test_a_document_is_missing_only_from_the_real_site_and_on_a_second_attempt(crawls):
    _, second, database, _ = crawls
    assert {domain: (row["index_status"], row["pp_found"]) for domain, row in second.items()} == {
        "away.test": ("STAND_IN", None),
        "flaky.test": ("OK", True),
        "dropped.test": ("OK", False),
    }
    assert [(each.domain, each.change) for each in list_changes(database).items] == [("dropped.test", "missing")]
