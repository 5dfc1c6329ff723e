"""What a search has found of each kind of document, and why the rest was missed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from privobs.net.status import Failure, Status
from privobs.pages.page import Page
from privobs.policies.addresses import identity
from privobs.policies.leads import HINTED, LIKELY, NAMED, Lead, Source


@dataclass(frozen=True)
class Document:
    """`page` is the whole page, of which the document may be a part. `lead` loads it again."""

    url: str
    page: Page
    confidence: float
    reason: str
    lead: Lead
    next_url: str | None = None  # where it goes on


class Rank(NamedTuple):
    """Decides between two accepted pages."""

    is_general: bool
    is_final: bool
    is_named: bool
    confidence: float


class Miss(StrEnum):
    """Why there is no document. Only the first two say that the site has none."""

    NO_CANDIDATE = "no candidate"
    REJECTED = "candidates rejected"
    PAGE_LIMIT = "page limit"
    ROBOTS = "robots"
    BLOCKED = "blocked"
    UNREACHABLE = "unreachable"
    UNREADABLE = "unreadable"
    CLAUSE = "only a clause"
    NEEDS_CLICK = "needs a click"
    UNSEEN = "page not seen"
    NO_BROWSER = "no browser"
    LANGUAGE = "unsupported language"
    UNFINISHED = "unfinished"

    @property
    def means_absent(self) -> bool:
        return self in (Miss.NO_CANDIDATE, Miss.REJECTED)


class Misses:
    """What became of the leads that failed. `out_of_reach` has the kinds that are linked but cannot be read."""

    def __init__(self, kinds: Iterable[str]) -> None:
        self._by_address: dict[str, dict[str, Miss]] = {kind: {} for kind in kinds}
        self.out_of_reach: set[str] = set()

    def add(self, lead: Lead, miss: Miss, *, is_temporary: bool = False) -> None:
        """A miss counts where the site pointed the way, or where a later try could succeed. Of two at one address, the
        later stands, as a rendered page says more. An obstacle on the way to a hub or a sitemap hides every kind.
        """
        is_pointed_to = not lead.is_guess and lead.source is not Source.AT_HAND and lead.priority > HINTED
        if lead.target in self._by_address:
            if is_pointed_to or is_temporary:
                self._by_address[lead.target][identity(lead.url)] = miss
            if is_pointed_to and lead.priority >= NAMED and miss in (Miss.ROBOTS, Miss.UNREADABLE):
                self.out_of_reach.add(lead.target)
        elif not miss.means_absent and (is_temporary or (is_pointed_to and lead.priority >= LIKELY)):
            for misses in self._by_address.values():
                misses[identity(lead.url)] = miss

    def add_clause(self, kind: str, url: str) -> None:
        """A legal notice with a paragraph on the subject may be all that the site means to say on it."""
        self._by_address[kind][identity(url)] = Miss.CLAUSE

    def of(self, kind: str) -> Miss:
        """An obstacle outranks any rejection."""
        return min(self._by_address[kind].values(), key=lambda miss: miss.means_absent, default=Miss.NO_CANDIDATE)


class Findings:
    """The best document of each kind so far."""

    def __init__(self, kinds: Sequence[str]) -> None:
        self.kinds, self.misses = kinds, Misses(kinds)
        self.documents: dict[str, Document] = {}
        self.ranks: dict[str, Rank] = {}

    def offer(self, kind: str, document: Document, rank: Rank) -> bool:
        """Whether it is better than the one at hand, and so takes its place."""
        if is_better := kind not in self.ranks or rank > self.ranks[kind]:
            self.documents[kind], self.ranks[kind] = document, rank
        return is_better

    def reopen(self, kind: str) -> None:
        """Lets any sure document take this one's place."""
        self.ranks[kind] = self.ranks[kind]._replace(is_final=False)

    def missing(self) -> list[str]:
        return [kind for kind in self.kinds if kind not in self.documents]

    def unsettled(self) -> list[str]:
        return [kind for kind in self.kinds if kind not in self.ranks or not self.ranks[kind].is_final]

    def unlinked(self) -> list[str]:
        """The kinds that only a sitemap led to. It also lists translations, and pages that are out of use."""
        return [kind for kind, each in self.documents.items() if each.lead.source is Source.SITEMAP]


def obstacle_in(failure: Failure) -> Miss:
    """A dead link is a rejected candidate. Any other failure hides a page that may well be there."""
    match failure.status:
        case Status.ROBOTS_DISALLOWED | Status.EXCLUDED:
            return Miss.ROBOTS
        case Status.NO_BROWSER:
            return Miss.NO_BROWSER
        case Status.BLOCKED | Status.GATE | Status.REGION_BLOCKED:
            return Miss.BLOCKED
        case Status.HTTP_ERROR if failure.http_status in (401, 403, 429, 451):
            return Miss.BLOCKED
        case Status.HTTP_ERROR if failure.http_status in (404, 410):
            return Miss.REJECTED
        case Status.DNS_ERROR if not failure.temporary:
            return Miss.REJECTED
        case Status.BAD_CONTENT_TYPE | Status.TOO_LARGE:
            return Miss.UNREADABLE
    return Miss.UNREACHABLE
