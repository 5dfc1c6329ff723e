import asyncio

import pytest

from privobs.browser.pool import Browsers
from privobs.browser.profiles import default_profile
from privobs.consent.looks import looks_of
from privobs.consent.surveying import Survey, survey
from privobs.net.network import Network

GREY = "color:#767676;font:bold 15px sans-serif"  # 4.54 to 1 on white
WHITE = "background:#fff;border:1px solid #ddd"
CONTROLS = {
    f'<button style="{GREY};{WHITE};transition:all 2s">Afvis cookies</button>': (4.54, True),
    f'<button style="{GREY};{WHITE};display:flex;overflow:hidden"><b>O o O</b></button>': (4.54, True),
    f'<input type="button" value="Reject all" style="{GREY};{WHITE}">': (4.54, True),
    f'<button style="{GREY};border:0;background:none;text-decoration:underline">Reject all</button>': (4.54, False),
    '<a href="#" style="color:#fff;background:linear-gradient(#000, #000);padding:9px">No</a>': (21, True),
    '<p style="opacity:.2"><a href="#" style="color:#000">Reject all</a></p>': (1.61, False),
    '<p style="background:#000;backdrop-filter:blur(4px)"><a href="#" style="color:oklch(1 0 0)">No</a> x</p>': (
        21,
        False,
    ),
}


def test_contrast_and_shape_are_those_on_the_screen(config):
    async def measure():
        browsers = Browsers(Network(config))
        try:
            async with browsers.context(default_profile(config)) as context:
                page = await context.new_page()
                await page.set_content("".join(f'<div style="margin:30px">{each} </div>' for each in CONTROLS))
                [layer] = (await survey(page, (), Survey(), whole=True)).layers
                return [await looks_of(page.main_frame, each, with_contrast=True) for each in layer.controls]
        finally:
            await browsers.close()

    expected = [(pytest.approx(contrast, abs=0.03), is_button) for contrast, is_button in CONTROLS.values()]
    assert [(each.contrast, each.is_button) for each in asyncio.run(measure())] == expected
