"""A tab saves on frames and pixels, and neither a page nor a screenshot is the worse for it."""

import shutil
from base64 import b64encode

import pytest

from privobs.browser.profiles import Profile
from tests.support.tabs import browsers_on

PAGE = """<meta name="viewport" content="width=device-width">
<style>@keyframes turn { to { rotate: 1turn } } body { margin: 0 }</style>
<p id="long" style="animation: turn 2.6s">Loading</p><p id="endless" style="animation: turn 0.3s infinite">Wait</p>
<p id="fade" style="transition: opacity 1.9s; opacity: 0">Welcome</p>
<div style="height: 4000px"></div><button id="far" onclick="seen.add('click')">Far down</button>
<div style="position: fixed; right: 0; bottom: 0; width: 40px; height: 40px; background: #00f"></div><script>
const seen = new Set();
long.onanimationend = () => seen.add("end");
endless.onanimationiteration = () => seen.add("iteration");
new IntersectionObserver((all) => all.some((each) => each.isIntersecting) && seen.add("view")).observe(far);
fade.ontransitionend = () => seen.add(`faded to ${getComputedStyle(fade).opacity}`);
onload = () => (fade.offsetWidth, (fade.style.opacity = 1));
new PerformanceObserver(() => seen.add("paint")).observe({ type: "largest-contentful-paint" });
let turns = 0;
(function count() { ++turns < 60 ? requestAnimationFrame(count) : seen.add("count") })();
(function cancelled(left) {
  const id = requestAnimationFrame(() => (left ? cancelled(left - 1) : seen.add("cancelled")));
  if (!left) cancelAnimationFrame(id);
})(20);
</script>"""
CORNER = """async (data) => {
  const picture = await createImageBitmap(await (await fetch(`data:image/jpeg;base64,${data}`)).blob());
  const canvas = new OffscreenCanvas(1, 1).getContext("2d");
  canvas.drawImage(picture, 20 - picture.width, 20 - picture.height);
  return [picture.width, picture.height, [...canvas.getImageData(0, 0, 1, 1).data].map((part) => part > 127)];
}"""


@pytest.mark.parametrize(
    ("program", "mobile", "size"), [("chromium-headless-shell", True, [412, 915]), ("chromium", False, [1366, 768])]
)
async def test_a_page_has_its_frames_and_its_whole_window_and_so_has_a_screenshot(web, program, mobile, size):
    web.page("//site.test/", PAGE)
    profile = Profile(program, shutil.which(program), mobile=mobile)
    async with browsers_on(web) as (browsers, _), browsers.tab(profile) as tab:
        await tab.load("https://site.test/")
        window = await tab.page.evaluate("[innerWidth, innerHeight, screen.width, screen.height, devicePixelRatio]")
        pictures = [await tab.screenshot()]
        await tab.scroll()
        await tab.page.click("#far")
        await tab.page.wait_for_function("seen.size >= 7", polling=100)
        pictures.append(await tab.screenshot())
        corners = [await tab.page.evaluate(CORNER, b64encode(each).decode()) for each in pictures]
        seen = await tab.page.evaluate("[...seen].sort()")
    assert window == [*size, *size, 1]
    assert corners == [[*size, [False, False, True, True]]] * 2
    assert seen == ["click", "count", "end", "faded to 1", "iteration", "paint", "view"]
