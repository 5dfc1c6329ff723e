"""How a banner's control looks. Colours are read from the screen, so gradients, pictures and opacity all count."""

import struct
import zlib
from collections.abc import Sequence

from playwright.async_api import ElementHandle, Frame

from privobs.browser.scripts import script
from privobs.browser.tab import SCREENSHOT_MILLISECONDS
from privobs.consent.controls import Control
from privobs.consent.dialogue import CLICK_MILLISECONDS
from privobs.consent.surveying import element
from privobs.observations.records import Looks

Colour = Sequence[float]

PNG_SIGNATURE_BYTES = 8
LUMINANCE = (0.2126, 0.7152, 0.0722)


async def looks_of(frame: Frame, control: Control, *, with_contrast: bool = False) -> Looks:
    """The contrast is None of a control that has no text, or lies under another pop-up."""
    handle = await element(frame, control.id)
    await handle.scroll_into_view_if_needed(timeout=CLICK_MILLISECONDS)
    drawn, contrast = await handle.evaluate(script("looks", __package__)), None
    if with_contrast and drawn["has_ink"] and not control.covered:
        contrast = await _contrast_at(frame, handle, drawn["x"], drawn["y"])
    has_text = any(map(str.isalpha, control.text))
    return Looks(control.wording, has_text, drawn["is_button"], drawn["area"], contrast, bool(control.href))


async def _contrast_at(frame: Frame, handle: ElementHandle, x: float, y: float) -> float | None:
    if not (box := await handle.bounding_box()):
        return None
    paint, colours = script("paint", __package__), []
    for colour in ("ink", "ground"):
        await frame.evaluate(paint, colour)
        png = await frame.page.screenshot(
            clip={"x": int(box["x"] + x), "y": int(box["y"] + y), "width": 1, "height": 1},
            caret="initial",
            timeout=SCREENSHOT_MILLISECONDS,
        )
        colours.append(_only_pixel(png))
    await frame.evaluate(paint, "own")
    return contrast(*colours)


def _only_pixel(png: bytes) -> Colour:
    """A row begins with the number of its filter, and no filter changes a picture's first pixel."""
    place, data = PNG_SIGNATURE_BYTES, b""
    while place < len(png):
        length, kind = struct.unpack_from(">I4s", png, place)
        data += png[place + 8 : place + 8 + length] if kind == b"IDAT" else b""
        place += length + 12
    return zlib.decompress(data)[1:4]


def contrast(one: Colour, other: Colour) -> float:
    """As WCAG 2 defines it, from 1 to 21."""
    darker, lighter = sorted(map(_luminance, (one, other)))
    return round((lighter + 0.05) / (darker + 0.05), 2)


def _luminance(colour: Colour) -> float:
    shares = (channel / 255 for channel in colour)
    linear = (share / 12.92 if share <= 0.04045 else ((share + 0.055) / 1.055) ** 2.4 for share in shares)
    return float(sum(weight * share for weight, share in zip(LUMINANCE, linear, strict=True)))
