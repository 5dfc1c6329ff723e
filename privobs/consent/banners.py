"""Answering a consent banner as a visitor would: with clicks, never by hiding it or calling its API."""

import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from typing import Self

from playwright.async_api import Dialog, Error, Page

from privobs.consent.controls import Control
from privobs.consent.dialogue import Dialogue
from privobs.consent.layers import Layer
from privobs.consent.platforms import Platform
from privobs.net.names import same_site
from privobs.observations.records import Banner, BannerType, Click, host_of, place_of

MAX_STEPS = 10
MAX_OPENINGS = 4
MAX_PURPOSES = 60
OPENING_SECONDS = 10  # for a layer that has to be fetched
WALL_CHARACTERS = 400


class StuckError(Exception):
    """Its message says why the choice could not be made."""


class BannerOperator:
    """Gives one answer, and fills in `banner`. A banner that comes back after a reload is not answered again."""

    def __init__(self, dialogue: Dialogue, layer: Layer) -> None:
        self.dialogue, self._url = dialogue, dialogue.page.url
        self.banner = Banner(
            _type_of(layer), layer.platform, layer.prose, asks=bool(layer.roles & {"accept", "reject"})
        )
        in_page = layer.length if layer.document == dialogue.survey.document else 0
        self.banner.is_wall = dialogue.survey.length - in_page < WALL_CHARACTERS
        self._purposes = Purposes(self.banner)
        self._note_purposes(layer)

    @classmethod
    async def find(cls, page: Page, platforms: Iterable[Platform]) -> Self | None:
        dialogue = Dialogue(page, platforms)
        return cls(dialogue, layer) if (layer := await dialogue.start()) else None

    async def stored_choice(self) -> dict[str, str]:
        return await self.dialogue.stored_choice() or {}

    async def refuse(self) -> bool:
        return await self._answer(self._refusing_step)

    async def accept(self) -> bool:
        return await self._answer(self._accepting_step)

    async def _answer(self, step: Callable[[Layer], Awaitable[bool]]) -> bool:
        """Each step returns whether the banner is done with."""
        page, url = self.dialogue.page, self._url
        page.on("dialog", _confirm)
        try:
            for _ in range(MAX_STEPS):
                if (layer := self.dialogue.layer) is None:
                    if self.banner.clicks and self.banner.clicks[-1].role in ("accept", "reject"):
                        break  # it lingered, to show what was chosen
                    raise StuckError("it went away unanswered")
                self._note_purposes(layer)
                if await step(layer):
                    break
            else:
                raise StuckError("its layers do not end")
            if not (self.banner.is_wall or same_site(host_of(url), host_of(page.url))):
                raise StuckError("the answer leads away from the site")
        except StuckError as stuck:
            self.banner.problem = str(stuck)
            if page.url.partition("#")[0] != url.partition("#")[0]:
                with suppress(Error):
                    await page.go_back(wait_until="domcontentloaded")
        else:
            self.banner.answered = True
        finally:
            page.remove_listener("dialog", _confirm)
        return self.banner.answered

    async def _accepting_step(self, layer: Layer) -> bool:
        accepts = layer.with_role("accept")
        if accepts and not self._any_pressed(layer, accepts):
            return await self._decide_each(layer, accepts, "accept")
        if self._has_clicked("accept") and (save := layer.save_button) and not self._any_pressed(layer, [save]):
            return await self._decide(layer, save, "save")
        if not layer.roles & {"accept", "reject", "settings"} and (closes := layer.with_role("close")):
            return await self._decide(layer, closes[0], "close")
        await self._open_settings(layer, "it stayed open" if accepts else "it offers no way to accept")
        return False

    async def _refusing_step(self, layer: Layer) -> bool:
        refusals = self._on_site(layer.refusals)
        refused = self._any_pressed(layer, refusals)
        if refusals and not refused:
            if refusals[0].href and (settings := self._way_to_settings(layer)) and not settings.href:
                await self._open(layer, settings)  # an "opt out" link often leads to mere instructions
                return False
            return await self._decide_each(layer, refusals, "reject")
        save = layer.save_button
        saved = save is not None and self._any_pressed(layer, [save])
        if save and save.role != "save" and not refused and (settings := self._way_to_settings(layer)):
            await self._open(layer, settings)  # they may have a button that says what it does
            return False
        if save and not saved and (refused or self._lists_purposes(layer)):
            return await self._save(layer, save)
        if "pay" in layer.roles and not refusals:
            self.banner.type = BannerType.PAY_OR_CONSENT
        close = self._unpressed(layer, [control for control in layer.controls if control.closes])
        if close and not (refused or saved) and layer.shows_toggles and self._has_clicked("settings"):
            return await self._save_by_closing(layer, close)
        await self._open_settings(layer, "it stayed open" if refused or saved else "no way to refuse was found")
        return False

    async def _save(self, layer: Layer, save: Control) -> bool:
        layer = await self._untick(layer)
        if tab := self._unpressed(layer, [each for each in layer.controls if each.opens_legitimate_interest]):
            await self._open(layer, tab, tries=1)
            self._purposes.note_interest_tab(layer, self.dialogue.layer or layer)
            return False
        return await self._decide(layer, layer.save_button or save, "save")

    async def _save_by_closing(self, layer: Layer, close: Control) -> bool:
        """Some panels have no button to save. Closing one is a refusal only if that stored a choice."""
        dialogue = self.dialogue
        stored, layer = await dialogue.stored_choice(), await self._untick(layer)
        self._note_click(close.wording, "close", guessed=True)
        await dialogue.press(layer, close, lambda: not (dialogue.layer and dialogue.layer.shows_toggles))
        await dialogue.hold_still()
        if dialogue.layer and "save" in dialogue.layer.roles:
            return False
        if dialogue.layer or await dialogue.stored_choice() == stored:
            raise StuckError("its settings cannot be saved")
        return True

    def _lists_purposes(self, layer: Layer) -> bool:
        """On a first layer, toggles that are out of sight belong to another panel than its "Confirm"."""
        is_inner = self._has_clicked("settings")
        return layer.shows_toggles or (is_inner and (bool(layer.toggles) or self.banner.pre_ticked is not None))

    async def _decide_each(self, layer: Layer, controls: list[Control], role: str) -> bool:
        """Presses the best of the controls. Where there is none for all purposes, presses that of each."""
        best = controls[0]
        alike = [each for each in controls if each.wording == best.wording and not each.covered]
        for control in alike[1:MAX_PURPOSES] if "save" in layer.roles and not best.is_about_consent else ():
            self._note_click(control.wording, role)
            await self.dialogue.click(layer, control)
        return await self._decide(layer, best, role)

    async def _decide(self, layer: Layer, control: Control, role: str) -> bool:
        """Presses what should end the dialogue, and tells whether it did."""
        dialogue = self.dialogue
        dialogue.expects_settings = bool(control.href)
        document, stored = dialogue.survey.document, await dialogue.stored_choice()
        # "Reject all" above a list of purposes may only untick them. Saving is safe where they can be checked.
        then_save = role in ("accept", "reject") and layer.save_button not in (None, control)

        def took() -> bool:
            now = dialogue.layer
            return now is None or self._asks_anew(now) or (then_save and now != layer)

        earlier_click, url, checkable = dialogue.clicked_at, dialogue.page.url, then_save and layer.shows_toggles
        changed = await dialogue.press(layer, control, took, tries=1 if checkable else 3)
        await dialogue.hold_still()
        if dialogue.clicked_at == earlier_click:  # it went away, or was drawn anew, before the click
            return False
        self.banner.clicks.append(Click(control.wording, role, dialogue.clicked_at, control.stated_role != role))
        if dialogue.survey.document != document:
            is_elsewhere = place_of(dialogue.page.url) not in (place_of(url), place_of(self._url))
            return await self._refused_elsewhere(control, stored) if role == "reject" and is_elsewhere else True
        if (now := dialogue.layer) is None:
            return True
        if then_save and (changed or checkable) and now.save_button:
            return False
        # A panel that stays for good, or a confirmation with an "OK", is believed if a choice was stored.
        asks = self._asks_anew(now) and bool(now.roles & {"reject", "save", "pay"})
        if not asks and await dialogue.stored_choice() != stored:
            return True
        if not changed and not control.names_the_necessary:
            raise StuckError(f"“{control.wording}” had no effect")
        return False

    async def _refused_elsewhere(self, control: Control, stored: dict[str, str] | None) -> bool:
        """A "Do not sell" link leads to a form, and some "Refuse" buttons to the price list. Neither is a refusal."""
        dialogue = self.dialogue
        if self.banner.is_wall and host_of(dialogue.page.url) != host_of(self._url):
            return True
        await dialogue.await_load()
        if dialogue.layer and dialogue.layer.save_button and dialogue.layer.shows_toggles:
            return False
        if dialogue.layer or not (self.banner.is_wall or await dialogue.stored_choice() != stored):
            raise StuckError(f"“{control.wording}” only leads to another page")
        return True

    def _asks_anew(self, layer: Layer) -> bool:
        return any(
            self.dialogue.is_new(layer, each) for each in layer.controls if each.role in ("accept", "reject", "save")
        )

    async def _open_settings(self, layer: Layer, otherwise: str) -> None:
        """Where one button clearly accepts, another in unknown words is worth a try: it will not accept too."""
        unknown = [each for each in layer.controls if each.is_harmless] if "accept" in layer.roles else []
        if control := self._way_to_settings(layer):
            await self._open(layer, control)
        elif self._may_open and (control := self._unpressed(layer, sorted(unknown, key=lambda each: each.is_link))):
            await self._open(layer, control, tries=1)
        else:
            raise StuckError(otherwise)

    def _way_to_settings(self, layer: Layer) -> Control | None:
        return self._unpressed(layer, self._on_site(layer.with_role("settings"))) if self._may_open else None

    @property
    def _may_open(self) -> bool:
        return sum(click.role == "settings" for click in self.banner.clicks) < MAX_OPENINGS

    async def _open(self, layer: Layer, control: Control, tries: int = 3) -> None:
        """Presses what should show more. The next layer may take a while, with none shown meanwhile."""
        dialogue = self.dialogue
        dialogue.expects_settings = True
        self._note_click(control.wording, "settings")
        await dialogue.press(layer, control, lambda: _outline(dialogue.layer) != _outline(layer), tries)

        def has_arrived() -> bool:
            now = dialogue.layer
            return now is not None and not all(each.covered for each in now.controls)

        await dialogue.wait(OPENING_SECONDS, has_arrived)
        await dialogue.hold_still()
        if dialogue.layer is None:
            raise StuckError(f"“{control.wording}” led to no choice")

    async def _untick(self, layer: Layer) -> Layer:
        """Nothing is saved while a purpose is allowed. A master switch, or an unclear one, can need two clicks."""
        for by_mouse in (False, False, False, True):
            if not layer.to_flip():
                return layer
            for toggle in await self.dialogue.flip(layer, layer.to_flip(), by_mouse=by_mouse):
                self._note_click(toggle.label, "toggle")
            layer = self.dialogue.layer or layer
        if layer.ticked:
            raise StuckError(f"“{layer.ticked[0].label}” cannot be switched off")
        return layer

    def _note_purposes(self, layer: Layer) -> None:
        """Only as the site set them, before any click here changed them."""
        if self.banner.type is BannerType.ACCEPT_ONLY and layer.roles & {"reject", "save"}:
            self.banner.type = BannerType.ACCEPT_SETTINGS  # its link did lead to settings
        if self._lists_purposes(layer) and not self._has_clicked("accept", "reject"):
            self._purposes.note(layer)

    def _note_click(self, text: str, role: str, *, guessed: bool = False) -> None:
        self.banner.clicks.append(Click(text, role, time.time(), guessed))

    def _has_clicked(self, *roles: str) -> bool:
        return any(click.role in roles for click in self.banner.clicks)

    def _any_pressed(self, layer: Layer, controls: list[Control]) -> bool:
        return any(self.dialogue.was_pressed(layer, control) for control in controls)

    def _unpressed(self, layer: Layer, controls: list[Control]) -> Control | None:
        return next((control for control in controls if not self.dialogue.was_pressed(layer, control)), None)

    def _on_site(self, controls: list[Control]) -> list[Control]:
        """A link to an advertising industry's opt-out page is no answer to this site."""
        site = host_of(self.dialogue.page.url)
        return [each for each in controls if not each.href or same_site(host_of(each.href), site)]


async def _confirm(question: Dialog) -> None:
    """An "Are you sure?" asks about the click just made. Playwright would answer no."""
    with suppress(Error):
        await question.accept()


def _outline(layer: Layer | None) -> object:
    """What a layer offers, whatever has the focus."""
    return layer and ([(each.id, each.text, each.covered) for each in layer.controls], layer.toggles)


def _type_of(layer: Layer) -> BannerType:
    if "reject" in layer.roles or layer.refusals:
        return BannerType.ACCEPT_REJECT
    if "pay" in layer.roles:
        return BannerType.PAY_OR_CONSENT
    if layer.save_button or any(not each.href for each in layer.with_role("settings")):
        return BannerType.ACCEPT_SETTINGS
    return BannerType.ACCEPT_ONLY


class Purposes:
    """Fills in the banner's `pre_ticked` and `legitimate_interests`, layer by layer."""

    def __init__(self, banner: Banner) -> None:
        self._banner = banner
        self._labels: dict[tuple[float, int], str] = {}
        self._interests: set[tuple[float, int]] = set()

    def note(self, layer: Layer) -> None:
        for toggle in layer.ticked:
            self._labels[key := (layer.document, toggle.id)] = toggle.label
            if toggle.is_legitimate_interest:
                self._interests.add(key)
        interests = [label for key, label in self._labels.items() if key in self._interests]
        consents = [label for key, label in self._labels.items() if key not in self._interests]
        self._banner.pre_ticked = list(dict.fromkeys(consents))
        self._banner.legitimate_interests = list(dict.fromkeys(interests))

    def note_interest_tab(self, before: Layer, after: Layer) -> None:
        """Its switches have the labels of the purposes, and may have been in the page, out of sight, all along."""
        shown = {(before.document, toggle.id) for toggle in before.toggles if toggle.shown}
        self._interests |= {(after.document, toggle.id) for toggle in after.toggles if toggle.shown} - shown
