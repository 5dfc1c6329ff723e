"""The e-mail and password fields of a live page, and typing into them."""

import asyncio
import json
import random
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from playwright.async_api import ElementHandle, Error, Frame, JSHandle, Page

from privobs.browser.scripts import script
from privobs.browser.settling import FRAME_SECONDS, live_frames
from privobs.languages import LANGUAGES, vocabulary

CLICK_MILLISECONDS = 1500
KEY_MILLISECONDS = (10, 40)
WORD_IN_A_NAME = re.compile(r"(?<=[a-z])(?=[A-Z0-9])")
EXAMPLE_ADDRESS = re.compile(r"\w@\w[\w-]*\.\w")


class Field(NamedTuple):
    """`wording` is its name, id, placeholder and label."""

    number: int
    type: str
    autocomplete: str
    holds_address: bool
    wording: str

    @property
    def takes_email(self) -> bool:
        if self.type != "text":
            return self.type == "email"
        described = f"{self.autocomplete} {self.wording} {WORD_IN_A_NAME.sub(' ', self.wording)}"
        named = "email" in described.lower() or vocabulary(*LANGUAGES).email.occur_in(described)
        return named or bool(EXAMPLE_ADDRESS.search(described))


@dataclass
class Form:
    """`url` is that of its frame, and `button` the number of the button that sends it."""

    url: str
    action: str
    button: int | None
    button_text: str
    fields: list[Field]
    elements: JSHandle = field(repr=False)

    @property
    def passwords(self) -> list[Field]:
        return [each for each in self.fields if each.type == "password"]

    @property
    def identifier(self) -> Field | None:
        """The field for an e-mail address, or else that for the user name that goes with a password."""
        others = [each for each in self.fields if each.type != "password"]
        named = [each for each in others if each.takes_email] or [e for e in others if "username" in e.autocomplete]
        before = [each for each in others if self.passwords and each.number < self.passwords[0].number]
        return next(iter(named or before[-1:]), None)

    @property
    def outline(self) -> tuple[str, ...]:
        """The same for a form that stands on every page, such as a footer's."""
        return *(each.wording for each in self.fields), self.button_text

    async def element(self, number: int) -> ElementHandle:
        return await _element(self.elements, number)


@dataclass
class Opener:
    """A control that leads to no other address, and sends no form."""

    number: int
    text: str
    elements: JSHandle = field(repr=False)

    async def press(self) -> None:
        """Works under a banner too."""
        await (await _element(self.elements, self.number)).dispatch_event("click")


class Controls(NamedTuple):
    forms: list[Form]
    openers: list[Opener]


async def find_controls(page: Page) -> Controls:
    """Forms in the page, its frames and their shadow roots; openers in the page only."""
    controls = await _controls_of(page.main_frame)
    for frame in live_frames(page):
        with suppress(Error, TimeoutError):  # frames come and go
            async with asyncio.timeout(FRAME_SECONDS):
                controls.forms.extend((await _controls_of(frame)).forms)
    return controls


async def _controls_of(frame: Frame) -> Controls:
    elements = await frame.evaluate_handle(script("forms"))
    seen = json.loads(await (await elements.get_property("description")).json_value())
    forms = [
        Form(frame.url, **form | {"fields": [Field(**each) for each in form["fields"]]}, elements=elements)
        for form in seen["forms"]
    ]
    return Controls(forms, [Opener(**opener, elements=elements) for opener in seen["openers"]])


async def _element(elements: JSHandle, number: int) -> ElementHandle:
    if element := (await elements.get_property(str(number))).as_element():
        return element
    raise Error("The element is gone")


async def type_into(page: Page, form: Form, field: Field, text: str) -> bool:
    """Tells whether the field took the text. Enter is never pressed.

    A modal banner can keep the keyboard to itself. The field is then filled by script, so that no choice is made.
    """
    try:
        element = await form.element(field.number)
        return await _type(page, element, text) or bool(await element.evaluate(script("set_value"), text))
    except Error:
        if page.is_closed():
            raise
        return False


async def _type(page: Page, element: ElementHandle, text: str) -> bool:
    """Clicks, unless a banner lies over the field, types key by key, and tabs away."""
    with suppress(Error):
        await element.click(timeout=CLICK_MILLISECONDS)
    if not await element.evaluate(script("take_focus")):
        return False
    await page.keyboard.press("ControlOrMeta+a")  # over whatever the site has filled in
    for key in text:
        await page.keyboard.type(key, delay=random.uniform(*KEY_MILLISECONDS))
    taken = (await element.input_value()).lower() == text.lower()
    await page.keyboard.press("Tab")
    return taken
