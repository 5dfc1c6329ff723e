"""Leads, the addresses that are worth a request, and the queue that hands out the most promising one."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import count

from privobs.pages.page import Page
from privobs.policies.addresses import identity
from privobs.policies.kinds import KINDS

# Steps of a lead's score. "Privacy policy" is named, a bare "Privacy" is likely, and "Your data" is a hint.
NAMED, LIKELY, HINTED = 3.0, 1.8, 0.7
PAGE_LIMITS = {kind: each.most_pages for kind, each in KINDS.items()} | {"hub": 8, "sitemap": 3}


class Source(StrEnum):
    LINK = "link"
    FRAME = "frame"
    SITEMAP = "sitemap entry"
    USUAL_PATH = "usual path"
    KNOWN = "known address"
    AT_HAND = "page at hand"


@dataclass(frozen=True)
class Lead:
    """`target` is a kind of document, `hub` (a page that leads to documents), `sitemap`, `script` or `landing`.

    `score` is how clearly the lead names its target. In the queue it is weighted by `standing`, which is below 1 for
    what is probably not the site's general document. A lead that `waits` comes after every likely one.
    `presses` are the labels of the controls to press, in turn, on the page at `url`. `holder` has the link.
    """

    url: str
    target: str
    score: float = 0.0
    text: str = ""
    source: Source = Source.LINK
    standing: float = 1.0
    depth: int = 1
    render: bool = False
    waits: bool = False
    presses: tuple[str, ...] = ()
    holder: Page | None = field(default=None, repr=False)
    is_repeat: bool = False

    @property
    def address(self) -> tuple[str, bool, tuple[str, ...]]:
        """The same for leads that load the same thing."""
        return identity(self.url), self.render, self.presses

    @property
    def is_control(self) -> bool:
        """Whether it acts on the page that holds it."""
        return self.holder is not None and identity(self.url) == identity(self.holder.url)

    def pressed(self, way: "Lead | None" = None) -> "Lead":
        """The lead that presses this link. `way` is the one whose presses brought up its page."""
        assert self.holder is not None
        url, before = (way.url, way.presses) if way else (self.holder.opened_at or self.holder.url, ())
        return replace(self, url=url, render=True, presses=(*before, self.text), is_repeat=False)

    @property
    def priority(self) -> float:
        return min(self.score * self.standing, LIKELY) if self.waits else self.score * self.standing

    @property
    def is_general(self) -> bool:
        return self.standing > 0.5

    @property
    def is_guess(self) -> bool:
        """Whether the site never said that there is a page here. A guess is not worth a browser."""
        return self.source is Source.USUAL_PATH or self.target in ("sitemap", "script")

    def __str__(self) -> str:
        source = f'{self.source} "{self.text}"' if self.text else str(self.source)
        return f"{source}, {'pressed' if self.presses else 'rendered'}" if self.render else source


class LeadQueue:
    """A priority queue for each target, and a limit on the pages loaded for it."""

    def __init__(self) -> None:
        self._heaps: dict[str, list[tuple[float, int, Lead]]] = defaultdict(list)
        self._taken: set[tuple[str, str, bool, tuple[str, ...]]] = set()
        self._loaded: Counter[str] = Counter()
        self._order = count()

    def add(self, leads: Iterable[Lead]) -> None:
        for lead in leads:
            heapq.heappush(self._heaps[lead.target], (-lead.priority, next(self._order), lead))

    def forget(self, url: str) -> None:
        """Lets leads to this page be taken again, since it has changed."""
        self._taken = {key for key in self._taken if key[1] != identity(url)}

    def drop(self, target: str) -> None:
        self._heaps[target].clear()

    def take(self, floors: dict[str, float]) -> Lead | None:
        """The best lead that reaches its target's floor. Hints may use up only half of a target's pages."""
        heads = [lead for target, floor in floors.items() if (lead := self.peek(target)) and lead.priority >= floor]
        allowed = [lead for lead in heads if self._has_room(lead)]
        if best := max(allowed, key=lambda lead: lead.priority, default=None):
            self._taken.add(_key(best))
        return best

    def peek(self, target: str) -> Lead | None:
        heap = self._heaps[target]
        while heap and _key(heap[0][2]) in self._taken:
            heapq.heappop(heap)
        return heap[0][2] if heap else None

    def count_load(self, lead: Lead) -> None:
        if lead.source is not Source.USUAL_PATH and not lead.presses:
            self._loaded[lead.target] += 1

    def _has_room(self, lead: Lead) -> bool:
        if lead.source in (Source.USUAL_PATH, Source.AT_HAND) or lead.target not in PAGE_LIMITS or lead.presses:
            return True
        return self._loaded[lead.target] < PAGE_LIMITS[lead.target] / (1 if lead.priority >= LIKELY else 2)


def _key(lead: Lead) -> tuple[str, str, bool, tuple[str, ...]]:
    return lead.target, *lead.address
