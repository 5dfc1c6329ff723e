"""What the parts of a page mean: which is a consent banner, and what each of its controls does."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache, cached_property

from privobs.browser.buttons import Role, button_role
from privobs.languages import LANGUAGES, Keywords, Vocabulary, vocabulary, words

DECIDING: frozenset[Role | None] = frozenset({"accept", "reject", "save"})
EVIDENCE_NEEDED = 2
NECESSARY_WORDS = 5

# What programmers call things, in ids and classes. It is English on sites of any language.
BANNER_NAME = re.compile(
    r"consent|gdpr|rgpd|dsgvo|\bcmp|(cookie|privacy).{0,8}(banner|bar|notic|notif|law|pop|modal|dialog|message|alert)",
    re.IGNORECASE,
)
CONTROL_NAMES: dict[Role, re.Pattern[str]] = {
    "reject": re.compile(r"reject|declin|deny|refus|disagree|necessary|essential", re.IGNORECASE),
    "save": re.compile(r"save|accept.?select", re.IGNORECASE),
    "settings": re.compile(r"setting|preference|customi[sz]|personali[sz]e|manage|configur", re.IGNORECASE),
    "accept": re.compile(r"accept|allow|agree", re.IGNORECASE),
}
OFF_VALUE = re.compile(r"0|false|off|no|deny|denied|reject(ed)?|declined?|disabled?|refused?", re.IGNORECASE)


def _words() -> Vocabulary:
    return vocabulary(*LANGUAGES)


@cache
def _labelled(label: str) -> Keywords:
    return Keywords(keyword for keyword in _words().buttons.keywords if keyword.label == label)


@dataclass(frozen=True)
class Control:
    """Something to click. `rule` is its role by a platform's rules, and `href` another page that it leads to."""

    id: int
    text: str
    label: str = ""
    names: str = ""
    state: str = ""
    href: str | None = None
    rule: Role | None = None
    disabled: bool = False
    covered: bool = False

    @property
    def wording(self) -> str:
        return self.text if any(map(str.isalpha, self.text)) else self.label or self.text

    @cached_property
    def role(self) -> Role | None:
        """Sites relabel a platform's buttons, so no rule makes a refusal of what reads as something else."""
        said = button_role(self.wording) or button_role(self.label)
        if (self.rule, said) in (
            ("reject", "accept"),
            ("reject", "pay"),
            ("reject", "settings"),
            ("settings", "reject"),
        ):
            return said
        if self.rule:
            return self.rule
        named = next((role for role, name in CONTROL_NAMES.items() if name.search(self.names)), None)
        if named == "save" and said in ("settings", "close"):
            return "save"
        return said or (named if self.wording and not self.href else None)

    @property
    def covers_everything(self) -> bool:
        return _labelled("everything").occur_in(self.wording)

    @property
    def opens_legitimate_interest(self) -> bool:
        return not self.href and _words().legitimate_interest.equal(self.wording)


@dataclass(frozen=True)
class Toggle:
    """A box, a switch, or one option of the radio `group`. It is not `shown` inside a folded section."""

    id: int
    on: bool
    label: str = ""
    locked: bool = False
    group: str | None = None
    value: str = ""
    shown: bool = True

    @property
    def refuses(self) -> bool:
        return bool(OFF_VALUE.fullmatch(self.value) or OFF_VALUE.fullmatch(self.label)) or (
            button_role(self.label) == "reject"
        )

    @property
    def is_necessary(self) -> bool:
        """Says so in a few words. A doubtful one is switched off, which can do no harm."""
        plain = words(self.label)
        denies = _labelled("negation").occur_in(self.label) or _labelled("everything").occur_in(self.label)
        return len(plain) <= NECESSARY_WORDS and _words().necessary.occur_in(self.label) and not denies


@dataclass(frozen=True)
class Layer:
    """A part of a page that may be a banner or its settings. `document` tells one load of a frame from the next."""

    id: int
    prose: str
    controls: tuple[Control, ...]
    toggles: tuple[Toggle, ...] = ()
    length: int = 0
    names: str = ""
    platform: str | None = None
    floating: bool = False
    has_field: bool = False
    document: float = 0

    def with_role(self, role: Role) -> list[Control]:
        """Best first: on top, on this page, and for all purposes, where the others repeat beside each purpose."""
        found = [control for control in self.controls if control.role == role and not control.disabled]
        repeats = Counter(control.wording for control in found)
        return sorted(
            found,
            key=lambda each: (
                each.covered,
                bool(each.href),
                repeats[each.wording] > 1,
                not each.rule,
                not each.covers_everything,
            ),
        )

    @cached_property
    def roles(self) -> frozenset[Role | None]:
        return frozenset(control.role for control in self.controls)

    def key(self, element: Control | Toggle) -> tuple[float, int]:
        return self.document, element.id

    @property
    def save_button(self) -> Control | None:
        """Beside "Accept all", a plain "Accept" under a list of purposes can only mean the selection."""
        accepts = [control for control in self.with_role("accept") if not control.covered]
        plain = [control for control in accepts if not control.covers_everything and control.rule != "accept"]
        implied = plain if len(plain) == 1 and len(accepts) > 1 and self.shows_toggles else []
        return next(iter(self.with_role("save") + implied), None)

    @property
    def shows_toggles(self) -> bool:
        return any(toggle.shown for toggle in self.toggles)

    @property
    def ticked(self) -> list[Toggle]:
        """What is allowed and could be refused."""
        on = (each for each in self.toggles if each.on and not each.locked)
        return [each for each in on if not (each.is_necessary or (each.group and each.refuses))]

    def to_flip(self) -> list[Toggle]:
        """What to click to refuse everything: each ticked box, and the refusing option of each radio group."""
        options = [each for each in self.toggles if each.group and each.refuses and not (each.on or each.locked)]
        return [each for each in self.ticked if not each.group] + list({each.group: each for each in options}.values())

    @cached_property
    def topics(self) -> int:
        """How many different words of consent its sentences have. Those of links do not count: any footer has them."""
        plain, known = words(self.prose), _words().banner
        return len({plain[match.places[0]][:4] for match in known.matches([known.terms_of(word) for word in plain])})

    @cached_property
    def is_banner(self) -> bool:
        """It must speak of consent, and show it in two further ways. A bakery's page speaks of cookies too."""
        decides = bool(self.roles & DECIDING)
        if self.platform and decides:
            return True
        named = bool(BANNER_NAME.search(self.names))
        if not self.topics:  # as in a language that privobs does not know
            return self.floating and bool(self.names) and not self.has_field and self._offers_choice(named)
        signs = (
            2 * (self.floating or bool(self.platform)),
            2 * named or bool(self.names),
            min(self.topics - 1, 2) if decides else 0,
            any(map(self._is_about_consent, self.controls)),
            -2 * (self.has_field and not named),  # a newsletter asks for consent too
            0 if decides or "close" in self.roles else -1 if self.floating else -4,
        )
        return sum(signs) >= EVIDENCE_NEEDED

    def _offers_choice(self, named: bool) -> bool:
        return "accept" in self.roles and ((named and self.length > 0) or "reject" in self.roles)

    @staticmethod
    def _is_about_consent(control: Control) -> bool:
        text = control.wording
        specific = control.covers_everything or _words().banner.occur_in(text) or _words().necessary.occur_in(text)
        return control.role in DECIDING and specific


def choose_banner(layers: Iterable[Layer]) -> Layer | None:
    return max((layer for layer in layers if layer.is_banner), key=_fitness, default=None)


def choose_next_layer(layers: Iterable[Layer], seen: Collection[tuple[float, int]]) -> Layer | None:
    """What a banner shows after a click. `seen` are the controls of its earlier layers.

    A settings layer need not speak of cookies again, but a newsletter that opens once the banner is gone is no layer.
    """

    def belongs(layer: Layer) -> bool:
        offers_purposes = (
            layer.shows_toggles and not layer.has_field and (layer.floating or layer.topics or layer.names)
        )
        return bool(layer.roles & DECIDING) and (layer.is_banner or bool(offers_purposes))

    def fitness(layer: Layer) -> tuple[int, ...]:
        is_new = any(
            layer.key(each) not in seen for each in layer.controls if each.role in DECIDING and not each.covered
        )
        return is_new, layer.shows_toggles, *_fitness(layer)

    return max(filter(belongs, layers), key=fitness, default=None)


def _fitness(layer: Layer) -> tuple[int, ...]:
    """Of boxes inside one another, the smallest that holds all of the banner's controls."""
    on_top = any(control.role in DECIDING and not control.covered for control in layer.controls)
    marked = layer.floating or bool(layer.platform or layer.names)
    return marked, on_top, layer.floating, len(layer.roles - {None}), len(layer.toggles), -layer.length
