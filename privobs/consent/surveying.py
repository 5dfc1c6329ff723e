"""Looking through a live page and its frames for the parts that could be a banner."""

import asyncio
import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field

from playwright.async_api import ElementHandle, Error, Frame, Page

from privobs.browser.scripts import script
from privobs.consent.controls import Control, Toggle
from privobs.consent.layers import Layer
from privobs.consent.platforms import Platform

FRAME_SECONDS = 10
MAX_FRAME_DEPTH = 2


@dataclass
class Survey:
    """`document` is the top frame's, `length` that of its text, and `moving` says that an animation is under way.

    A `whole` one has a layer for each frame, with all of its controls.
    """

    document: float = 0
    length: int = 0
    moving: bool = False
    whole: bool = False
    addresses: list[str] = field(default_factory=list)  # of all frames, as it began
    layers: list[Layer] = field(default_factory=list)
    frames: dict[float, Frame] = field(default_factory=dict)
    contents: dict[tuple[Frame, float, int], Frame | None] = field(default_factory=dict)  # handed on to the next


async def survey(page: Page, platforms: Iterable[Platform], last: Survey, *, whole: bool = False) -> Survey:
    """While the page changes documents, the survey is empty and moving."""
    found = Survey(whole=whole, addresses=[frame.url for frame in page.frames], contents=last.contents)
    try:
        await _survey_frame(found, page.main_frame, json.dumps([asdict(platform) for platform in platforms]))
    except Error as error:
        if page.is_closed() or "crashed" in error.message:
            raise
        return Survey(moving=True)
    return found


async def _survey_frame(
    found: Survey, frame: Frame, platforms: str, depth: int = 0, platform: str | None = None, covered: bool = False
) -> None:
    # As JSON both ways, which is several times quicker than Playwright's own encoding of objects.
    flags = f'"isFrame": {int(depth > 0)}, "whole": {int(found.whole)}'
    argument = f'{{"platforms": {platforms}, "inherited": {json.dumps(platform)}, {flags}}}'
    seen = json.loads(await frame.evaluate(f"({script('survey', __package__)})({argument})"))
    if not depth:
        found.document, found.length = seen["document"], seen["length"]
    found.moving |= seen["moving"]
    document = seen["document"] + len(found.frames) * (seen["document"] in found.frames) / 1000
    found.frames[document] = frame
    controls = {each["id"]: Control(**each | {"covered": covered or each["covered"]}) for each in seen["controls"]}
    for box in seen["boxes"]:
        box["controls"] = tuple(controls[number] for number in box["controls"])
        box["toggles"] = tuple(Toggle(**toggle) for toggle in box["toggles"])
        found.layers.append(Layer(**box | {"floating": bool(box["floating"])}, document=document))
    for inner in seen["frames"] if depth < MAX_FRAME_DEPTH else ():
        with suppress(Error, TimeoutError):  # frames come and go
            async with asyncio.timeout(FRAME_SECONDS):
                if (content := await _content(found, frame, seen["document"], inner["id"])) and content.url:
                    await _survey_frame(found, content, platforms, depth + 1, inner["platform"], inner["covered"])


async def may_be_stale(found: Survey, page: Page) -> bool:
    """Costs a fraction of a survey, but misses a change that only a style sheet or a property makes."""
    if found.moving or found.addresses != [frame.url for frame in page.frames]:
        return True
    with suppress(TimeoutError):
        async with asyncio.timeout(FRAME_SECONDS):
            asked = (frame.evaluate(script("has_changed", __package__)) for frame in found.frames.values())
            return any(await asyncio.gather(*asked, return_exceptions=True))  # an error says that a frame has moved on
    return True


async def _content(found: Survey, frame: Frame, document: float, number: int) -> Frame | None:
    """The frame inside an element. Asking is costly, since the answer quotes all its attributes, `srcdoc` too."""
    key = frame, document, number
    if (content := found.contents.get(key)) is None or content.is_detached():
        content = found.contents[key] = await (await element(frame, number)).content_frame()
    return content


async def element(frame: Frame, number: int) -> ElementHandle:
    if handle := (await frame.evaluate_handle(script("element", __package__), number)).as_element():
        return handle
    raise Error("The element is gone")
