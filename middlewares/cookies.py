"""One cookie jar a visit. Some sites redirect until a cookie comes back."""

from scrapy import Request
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from privobs.crawl.visit import visit_of


class CookiesMiddleware:
    """Scrapy's own middleware keeps every jar for ever."""

    def process_request(self, request: Request) -> None:
        if (visit := visit_of(request)) and visit.cookies:
            request.headers.pop("Cookie", None)
            visit.cookies.add_cookie_header(request)

    def process_response(self, request: Request, response: Response) -> Response:
        if b"Set-Cookie" in response.headers and (visit := visit_of(request)):
            visit.cookies = visit.cookies or CookieJar()
            visit.cookies.extract_cookies(response, request)
        return response
