"""Scrapy's redirects, with a malformed one as the site's failure."""

from scrapy import Request
from scrapy.downloadermiddlewares import redirect
from scrapy.http import Response

from privobs.crawl.failures import FetchError
from privobs.sites.status import Failure, Status


class RedirectMiddleware(redirect.RedirectMiddleware):
    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        try:
            return super().process_response(request, response)
        except ValueError as error:
            raise FetchError(Failure(Status.REDIRECT_ERROR, f"a redirect to no valid URL: {error}")) from error
