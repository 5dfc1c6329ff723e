"""Clicking in a banner, and watching what it shows next. banners.py decides what to click."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress

from playwright.async_api import ElementHandle, Error, Page
from playwright.async_api import TimeoutError as PlaywrightTimeoutError

from privobs.browser.scripts import script
from privobs.browser.settling import LOAD_SECONDS
from privobs.consent.controls import Control, Toggle
from privobs.consent.layers import Key, Layer, choose_banner, choose_next_layer, page_controls
from privobs.consent.platforms import Platform
from privobs.consent.surveying import Survey, element, may_be_stale, survey
from privobs.pages.buttons import DECIDING
from privobs.tracking.stored_choice import choices_among

CLICK_MILLISECONDS = 8000
EFFECT_SECONDS = (1.5, 3, 5)  # for a click to show; after each but the last it counts as lost
STILL_SECONDS = 3
FIRST_NAP_SECONDS, LONGEST_NAP_SECONDS = 0.08, 0.5


async def _no_picture(control: ElementHandle | None, text: str) -> None:
    """Only an audit takes pictures of clicks."""


class Dialogue:
    """`layer` is what the banner showed at the last look, and None once it is gone.

    `clicked_at` is when a control that was still on show was last clicked. What the page itself showed at the
    first look is left out of every later layer, so it is never pressed. `photograph` is awaited before each control's
    first click.
    """

    def __init__(self, page: Page, platforms: Iterable[Platform]) -> None:
        self.page, self._platforms = page, tuple(platforms)
        self.survey = Survey()
        self.layer: Layer | None = None
        self.clicked_at = 0.0
        self._seen: set[Key] = set()
        self._pressed: set[Key] = set()
        self._of_page: frozenset[Key] = frozenset()
        self.expects_settings = False
        self.photograph: Callable[[ElementHandle | None, str], Awaitable[None]] = _no_picture

    async def start(self) -> Layer | None:
        """Looks for the banner, which may be fading in."""
        await self._look()
        await self.wait(STILL_SECONDS, lambda: not self.survey.moving)
        if not self.survey.document:  # finding no banner would be a claim
            raise Error("The page could not be searched for a banner")
        self.layer = choose_banner(self.survey.layers)
        if self.layer:
            self._of_page = page_controls(self.survey.layers, self.layer)
        return self.layer

    async def whole_page(self) -> list[Layer]:
        """Every control that a visitor can see, by frame."""
        self.survey = await survey(self.page, self._platforms, self.survey, whole=True)
        return self.survey.layers

    async def reopen(self, page: list[Layer], frame: Layer, control: Control, seconds: float) -> Layer | None:
        """Presses a control of the `whole_page`, and gives the choice if it shows within about `seconds`."""
        document, self.layer, self.expects_settings = self.survey.document, None, True
        self._of_page = frozenset(key for layer in page for key in layer.keys)
        await self.press(frame, control, lambda: self.layer is not None, tries=1)
        if self.survey.document != document:
            await self.await_load()
        await self.wait(seconds, lambda: self.layer is not None)
        await self.hold_still()
        return self.layer

    async def _look(self) -> None:
        self.survey = await survey(self.page, self._platforms, self.survey)
        if self._seen:
            layers = [layer.without(self._of_page) for layer in self.survey.layers]
            self.layer = (
                choose_next_layer(layers, self._seen, was_opened=self.expects_settings) or self._undeciding_layer()
            )

    def _undeciding_layer(self) -> Layer | None:
        """A notice with only "Close" or "Settings" is there for as long as those are."""
        last = self.layer
        if last is None or last.roles & DECIDING:
            return None
        same = (each for each in self.survey.layers if (each.document, each.id) == (last.document, last.id))
        return next((each for each in same if each.roles == last.roles), None)

    async def wait(self, seconds: float, condition: Callable[[], bool]) -> bool:
        """Looks once more after the time is up, so a busy machine cannot make it miss the change."""
        until, nap, is_last = time.monotonic() + seconds, FIRST_NAP_SECONDS, False
        while not (self.survey.document and condition()):
            if is_last:
                return False
            await asyncio.sleep(nap)
            is_last = time.monotonic() > until
            if nap == FIRST_NAP_SECONDS or is_last or await may_be_stale(self.survey, self.page):
                await self._look()
            nap = min(nap * 1.5, LONGEST_NAP_SECONDS)
        return True

    async def hold_still(self) -> None:
        """Until two looks agree and nothing moves. A banner that has gone needs no second look."""
        looks: list[Layer | None] = []

        def is_still() -> bool:
            looks.append(self.layer)
            return self.layer is None or (looks[-2:-1] == [self.layer] and not self.survey.moving)

        await self.wait(STILL_SECONDS, is_still)

    async def await_load(self) -> None:
        """After a click that led to another page."""
        with suppress(Error):
            await self.page.wait_for_load_state(timeout=LOAD_SECONDS * 1000)
        await self._look()
        await self.hold_still()

    def is_new(self, layer: Layer, control: Control) -> bool:
        return layer.key(control) not in self._seen

    def was_pressed(self, layer: Layer, control: Control) -> bool:
        return layer.key(control) in self._pressed

    async def press(self, layer: Layer, control: Control, took: Callable[[], bool], tries: int = 3) -> bool:
        """A button can be on show before it works, so a click is repeated until it `took` or the page moved on."""
        document = self.survey.document
        for seconds in EFFECT_SECONDS[:tries]:
            await self.click(layer, control)
            await self._look()
            if await self.wait(seconds, lambda: self.survey.document != document or took()):
                return True
        return False

    async def click(self, layer: Layer, control: Control) -> None:
        """Playwright makes sure that the mouse hits this control, and not one that slid into its place."""
        self._seen.update(map(layer.key, layer.controls))
        is_repeat = self.was_pressed(layer, control)
        self._pressed.add(layer.key(control))
        with suppress(Error, KeyError):  # it is gone, and the next look tells why
            handle = await element(self.survey.frames[layer.document], control.id)
            if not await handle.is_visible():
                return
            if not is_repeat:
                await self.photograph(handle, control.wording)
            self.clicked_at = time.time()
            if not control.covered:
                with suppress(PlaywrightTimeoutError):
                    await handle.click(timeout=CLICK_MILLISECONDS, no_wait_after=True)
                    return
            if await handle.is_visible():  # under another pop-up, which a visitor would close first
                await handle.dispatch_event("click")

    async def flip(self, layer: Layer, toggles: list[Toggle], *, by_mouse: bool) -> list[Toggle]:
        """Returns those that it clicked. The mouse is slow, and for the few switches that listen for nothing else."""
        self._seen.update(map(layer.key, layer.controls))
        clicked: list[int] = []
        with suppress(Error, KeyError):
            frame = self.survey.frames[layer.document]
            if by_mouse:
                for toggle in toggles:
                    await (await element(frame, toggle.id)).click(timeout=CLICK_MILLISECONDS / 4, no_wait_after=True)
            else:
                clicked = await frame.evaluate(script("flip", __package__), [toggle.id for toggle in toggles])
        await self._look()
        await self.hold_still()
        return [toggle for toggle in toggles if toggle.id in clicked]

    async def stored_choice(self) -> dict[str, str] | None:
        with suppress(Error):
            return choices_among(await self.page.evaluate(script("storage", __package__)))
        return None
