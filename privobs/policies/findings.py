"""How the search for one kind of document ended."""

from dataclasses import dataclass
from enum import StrEnum

from privobs.pages.page import Page
from privobs.sites.status import Failure, Status


@dataclass(frozen=True)
class Document:
    """`page` is the whole page, of which the document may be a part."""

    url: str
    page: Page
    confidence: float
    reason: str


class Miss(StrEnum):
    """Why there is no document. Only the first two say that the site has none."""

    NO_CANDIDATE = "no candidate"
    REJECTED = "candidates rejected"
    PAGE_LIMIT = "page limit"
    ROBOTS = "robots"
    BLOCKED = "blocked"
    UNREACHABLE = "unreachable"
    UNREADABLE = "unreadable"
    NO_BROWSER = "no browser"
    LANGUAGE = "unsupported language"
    UNFINISHED = "unfinished"

    @property
    def means_absent(self) -> bool:
        return self in (Miss.NO_CANDIDATE, Miss.REJECTED)


def obstacle_in(failure: Failure) -> Miss:
    """A dead link is a rejected candidate. Any other failure hides a page that may well be there."""
    match failure.status:
        case Status.ROBOTS_DISALLOWED | Status.EXCLUDED:
            return Miss.ROBOTS
        case Status.NO_BROWSER:
            return Miss.NO_BROWSER
        case Status.BLOCKED:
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
