from privobs.browser.inner_pages import InnerPages
from privobs.pages.page import Page

LINKS = {"/": ["/a", "/b#top", "http://shop.test/a?x", "/old"], "/a": ["/c", "/"], "/c": ["/d"]}


def page(path):
    source = "".join(f'<a href="{link}">x</a>' for link in LINKS.get(path, ()))
    return Page(f"https://shop.test{path}", source.encode())


def walk(depth, limit):
    pages = InnerPages(page("/"), depth, limit)
    while step := pages.next_step():
        path = step.url.removeprefix("https://shop.test").partition("#")[0]
        pages.arrived(step, page("/a" if path == "/old" else path))
    return [(step.url[17:], step.referer[17:]) for step in pages.steps]


def test_pages_are_taken_breadth_first_and_once_each():
    assert walk(2, 10) == [("/a", "/"), ("/b#top", "/"), ("/c", "/a")]


def test_depth_and_limit_both_hold():
    assert (walk(0, 10), walk(5, 1)) == ([], [("/a", "/")])


def test_a_link_that_answers_the_banner_is_not_followed():
    source = '<a href="/consent/1">Alle akzeptieren</a><a href="/consent/0">Decline</a><a href="/tents">Tents</a>'
    pages = InnerPages(Page("https://shop.test/", source.encode()), 1, 10)
    assert [step.url for step in iter(pages.next_step, None)] == ["https://shop.test/tents"]
