"""The download handler for plain HTTP and HTTPS.

Scrapy's own handlers cannot be told which addresses are off limits, and cost more a request.
"""

import socket

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadFailedError
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes
from yarl import URL

from privobs.crawl.failures import FetchError
from privobs.crawl.spider import spider_of
from privobs.crawl.visit import visit_of
from privobs.sites.network import Network, connection_failure
from privobs.sites.status import Failure, Status

CONNECT_SECONDS = 10
KEEP_ALIVE_SECONDS = 3
HEADER_BYTES = 1 << 16


class GuardedResolver(AbstractResolver):
    def __init__(self, network: Network) -> None:
        self.network = network

    async def resolve(self, host: str, port: int = 0, family: int = socket.AF_INET) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=real_port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST | socket.AI_NUMERICSERV,
            )
            for address, real_port in await self.network.resolve(host, port)
        ]

    async def close(self) -> None:
        """It holds nothing."""


class HttpHandler(BaseDownloadHandler):
    """Decompresses as it reads, so that `DOWNLOAD_MAXSIZE` also stops a compression bomb.

    A certificate that does not verify is accepted on a second connection, and its host noted on the visit.
    """

    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.spider = spider_of(crawler)
        self.timeout = crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
        self.max_size = crawler.settings.getint("DOWNLOAD_MAXSIZE")
        resolver = GuardedResolver(self.spider.network)
        self.session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                resolver=resolver, use_dns_cache=False, limit=0, keepalive_timeout=KEEP_ALIVE_SECONDS
            ),
            cookie_jar=aiohttp.DummyCookieJar(),
            max_line_size=HEADER_BYTES,
            max_field_size=HEADER_BYTES,
        )

    async def download_request(self, request: Request) -> Response:
        proxy_url = await self.spider.proxy_url() if self.spider.config.proxy else None
        try:
            url = URL(request.url.partition("#")[0], encoded=True)
            host = url.raw_host or ""
            self.spider.network.check_literal(host, url.port or 0)
            return await self._accepting_any_certificate(request, url, proxy_url)
        except ValueError as error:
            raise FetchError(Failure(Status.HTTP_ERROR, f"not a valid request: {error}")) from error
        except (aiohttp.ClientError, OSError) as error:
            known = self.spider.proxy.failure(host) if proxy_url else None
            raise (FetchError(known) if known else _translated(error)) from None

    async def _accepting_any_certificate(self, request: Request, url: URL, proxy_url: str | None) -> Response:
        visit = visit_of(request)
        unverified = visit.bad_certificates if visit else set()
        try:
            return await self._download(request, url, proxy_url, verify=url.raw_host not in unverified)
        except aiohttp.ClientConnectorCertificateError:
            unverified.add(url.raw_host or "")
            return await self._download(request, url, proxy_url, verify=False)

    async def _download(self, request: Request, url: URL, proxy_url: str | None, *, verify: bool) -> Response:
        headers = [
            (name.decode(), value.decode(errors="replace"))
            for name, values in request.headers.items()
            for value in values
        ]
        async with self.session.request(
            request.method,
            url,
            data=request.body or None,
            headers=headers,
            allow_redirects=False,
            proxy=proxy_url,
            ssl=verify,
            timeout=aiohttp.ClientTimeout(
                total=min(request.meta.get("download_timeout", self.timeout), self.timeout),
                sock_connect=CONNECT_SECONDS,
            ),
        ) as reply:
            pieces, size = [], reply.content_length or 0
            if size <= self.max_size:
                size = 0
                while size <= self.max_size and (piece := await reply.content.readany()):
                    pieces.append(piece)
                    size += len(piece)
            if size > self.max_size:
                raise FetchError(Failure(Status.TOO_LARGE, f"the reply has over {self.max_size:,} bytes"))
        body, received = (
            b"".join(pieces),
            Headers(pair for pair in reply.raw_headers if pair[0].lower() != b"content-encoding"),
        )
        kind = responsetypes.from_args(headers=received, url=request.url, body=body)
        return kind(request.url, status=reply.status, headers=received, body=body)

    async def close(self) -> None:
        await self.session.close()


def _translated(error: Exception) -> Exception:
    match error:
        case aiohttp.ClientConnectorError():
            return FetchError(connection_failure(error.os_error))
        case aiohttp.ConnectionTimeoutError():
            return FetchError(connection_failure(error))
        case TimeoutError():
            return FetchError(Failure(Status.TIMEOUT, "no complete reply came in time", temporary=True))
        case aiohttp.ClientError():
            return DownloadFailedError(f"the connection broke: {error}")
    return FetchError(connection_failure(error))
