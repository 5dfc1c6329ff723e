"""Studying a banner's design: its first layer, and its settings. Nothing is accepted, refused or saved."""

from contextlib import suppress
from itertools import pairwise

from playwright.async_api import Error

from privobs.browser.scripts import script
from privobs.consent.banners import MAX_OPENINGS, BannerOperator, StuckError
from privobs.consent.controls import all_words, labelled
from privobs.consent.layers import Layer
from privobs.consent.looks import looks_of
from privobs.consent.surveying import element
from privobs.languages import words
from privobs.observations.records import Design
from privobs.pages.purposes import LABEL_WORDS, names_optional, says_always_on, says_necessary

MAX_LISTED = 60


class Inspector(BannerOperator):
    async def inspect(self, first: Layer) -> Design:
        design = Design([each.wording for each in first.controls if each.wording][:MAX_LISTED])
        with suppress(Error, KeyError):  # it was drawn anew, and its looks stay unknown
            await self._measure(first, design)
        try:
            if layer := await self._show_purposes(first):
                await self._read_settings(layer, design)
        except StuckError as stuck:
            design.problem = str(stuck)
        design.can_refuse = self._can_refuse(first)
        return design

    async def _measure(self, first: Layer, design: Design) -> None:
        frame, refusals = self.dialogue.survey.frames[first.document], self._on_site(first.refusals)
        for control in first.with_role("accept")[:1]:
            design.acceptance = await looks_of(frame, control)
        for control in refusals[:1]:
            design.refusal = await looks_of(frame, control, with_contrast=True)

    def _can_refuse(self, first: Layer) -> bool | None:
        """With one click, which may be "Save" under boxes that are all empty. A button in unknown words may refuse."""
        if self._on_site(first.refusals):
            return True
        if first.save_button and first.shows_toggles:
            return not first.ticked
        opened = {click.text for click in self.banner.clicks} if self.dialogue.layer else ()
        unknown = (each for each in first.controls if each.is_harmless and not (each.in_text or each.unfolds))
        names_a_page = labelled("privacy", "cookies", "terms", "imprint").occur_in
        return None if any(each.wording not in opened and not names_a_page(each.wording) for each in unknown) else False

    async def _show_purposes(self, layer: Layer) -> Layer | None:
        """A first layer that lists purposes may have more of them behind its settings."""
        for _ in range(MAX_OPENINGS):
            way = self._way_to_settings(layer)
            pressed = {click.text for click in self.banner.clicks}
            is_inner, is_new = bool(pressed), way and not way.href and way.wording not in pressed
            if (is_inner and not is_new) or (layer.shows_toggles and (is_inner or not way or way.href)):
                return layer
            try:
                await self._open_settings(layer, "the banner has no settings")
            except StuckError:
                if layer.shows_toggles:
                    return None
                raise
            layer = self.dialogue.layer or layer
            self._note_purposes(layer)
        return layer

    async def _read_settings(self, layer: Layer, design: Design) -> None:
        dialogue, markup, text = self.dialogue, "", ""
        with suppress(Error, KeyError):
            handle = await element(dialogue.survey.frames[layer.document], layer.id)
            markup, text = await handle.evaluate(script("content", __package__))
        fixed = [each.label for each in layer.toggles if each.locked and each.on and not each.is_inverted]
        fixed += _always_on(text)
        if not (layer.toggles or fixed):
            raise StuckError(f"“{self.banner.clicks[-1].text}” leads to no list of purposes")
        design.markup = markup
        await dialogue.photograph(None, "")
        if tab := self._unpressed(layer, [each for each in layer.controls if each.opens_legitimate_interest]):
            await self._open(layer, tab, tries=1)
            self._purposes.note_interest_tab(layer, layer := dialogue.layer or layer)
            self._note_purposes(layer)
        design.always_on = list(dict.fromkeys(filter(None, fixed)))[:MAX_LISTED]
        design.locked = list(dict.fromkeys([*optional_among(design.always_on), *await self._springing_back(layer)]))

    async def _springing_back(self, layer: Layer) -> list[str]:
        """The purposes whose switch looks as if it worked, and stays on."""
        with suppress(StuckError):
            await self._untick(layer)
        ticked = self.dialogue.layer.ticked if self.dialogue.layer else []
        return [each.label for each in ticked if each.shown and each.on and names_optional(each.label)]


def _always_on(text: str) -> list[str]:
    """The purposes that have the words "Always active" where others have a switch."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    marked = ((before, line) for before, line in pairwise(["", *lines]) if says_always_on(line))
    rows = (before if all_words().necessary.equal(line) else line for before, line in marked)
    return [row for row in rows if len(words(row)) <= LABEL_WORDS or names_optional(row)]


def optional_among(labels: list[str]) -> list[str]:
    """Some platforms call their necessary cookies "Functional", so that and "Preferences" need others beside them."""
    has_necessary = any(map(says_necessary, labels))

    def is_convenience(label: str) -> bool:
        is_named = labelled("functional").occur_in(label) or labelled("settings").equal(label)
        return is_named and not says_necessary(label)

    return [label for label in labels if names_optional(label) or (has_necessary and is_convenience(label))]
