"""The download handler for plain HTTP and HTTPS.

Scrapy's own handlers cannot be told which addresses are off limits, and cost more a request.
"""

import socket
import ssl

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from aiohttp.connector import Connection
from isal import isal_zlib
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadFailedError
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes
from yarl import URL

from privobs.crawl.failures import FetchError
from privobs.crawl.spider import spider_of
from privobs.crawl.visit import Visit, visit_of
from privobs.sites.network import Network, connection_failure
from privobs.sites.status import Failure, Status
from privobs.sites.trust import presented_chain

CONNECT_SECONDS = 10
HEADER_BYTES = 1 << 16

aiohttp.set_zlib_backend(isal_zlib)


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


class Reply(aiohttp.ClientResponse):
    """Notes the TLS session while it is at hand; a short reply has left its connection by the time it is seen."""

    tls: ssl.SSLObject | None = None

    async def start(self, connection: Connection) -> aiohttp.ClientResponse:
        self.tls = connection.transport.get_extra_info("ssl_object") if connection.transport else None
        return await super().start(connection)


class HttpHandler(BaseDownloadHandler):
    """Decompresses as it reads, so that `DOWNLOAD_MAXSIZE` also stops a compression bomb.

    A visit has connections of its own, which end with it. Any certificate is accepted, and noted on the visit.
    """

    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.spider = spider_of(crawler)
        self.timeout = crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
        self.max_size = crawler.settings.getint("DOWNLOAD_MAXSIZE")
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # with no roots, so a handshake looks none up
        self._tls.check_hostname, self._tls.verify_mode = False, ssl.CERT_NONE
        self._tls.set_alpn_protocols(["http/1.1"])
        self._sessions: dict[Visit | None, aiohttp.ClientSession] = {}

    async def download_request(self, request: Request) -> Response:
        proxy_url = await self.spider.proxy_url() if self.spider.config.proxy else None
        try:
            url = URL(request.url.partition("#")[0], encoded=True)
            host = url.raw_host or ""
            self.spider.network.check_literal(host, url.port or 0)
            return await self._download(request, url, proxy_url)
        except ValueError as error:
            raise FetchError(Failure(Status.HTTP_ERROR, f"not a valid request: {error}")) from error
        except (aiohttp.ClientError, OSError) as error:
            known = self.spider.proxy.failure(host) if proxy_url else None
            raise (FetchError(known) if known else _translated(error)) from None

    async def _download(self, request: Request, url: URL, proxy_url: str | None) -> Response:
        visit, seconds = visit_of(request), min(request.meta.get("download_timeout", self.timeout), self.timeout)
        async with self._session(visit).request(
            request.method,
            url,
            data=request.body or None,
            headers=[(name.decode(), value.decode()) for name, values in request.headers.items() for value in values],
            allow_redirects=False,
            proxy=proxy_url,
            timeout=aiohttp.ClientTimeout(total=seconds, sock_connect=CONNECT_SECONDS),
        ) as reply:
            if visit and isinstance(reply, Reply) and reply.tls and url.raw_host not in visit.certificates:
                visit.certificates[url.raw_host or ""] = presented_chain(reply.tls)
            body = await self._read(reply)
        headers = Headers(pair for pair in reply.raw_headers if pair[0].lower() != b"content-encoding")
        kind = responsetypes.from_args(headers=headers, url=request.url, body=body)
        return kind(request.url, status=reply.status, headers=headers, body=body)

    async def _read(self, reply: aiohttp.ClientResponse) -> bytes:
        pieces: list[bytes] = []
        size = 0
        while max(size, reply.content_length or 0) <= self.max_size:
            if not (piece := await reply.content.readany()):
                return b"".join(pieces)
            pieces.append(piece)
            size += len(piece)
        raise FetchError(Failure(Status.TOO_LARGE, f"the reply has over {self.max_size:,} bytes"))

    def _session(self, visit: Visit | None) -> aiohttp.ClientSession:
        if visit and visit.is_over:
            raise FetchError(Failure(Status.TIMEOUT, "the visit is over"))
        if visit not in self._sessions:
            self._sessions[visit] = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(resolver=GuardedResolver(self.spider.network), ssl=self._tls),
                cookie_jar=aiohttp.DummyCookieJar(),
                response_class=Reply,
                max_line_size=HEADER_BYTES,
                max_field_size=HEADER_BYTES,
            )
            if visit:
                visit.cleanup.push_async_callback(self._end_session, visit)
        return self._sessions[visit]

    async def _end_session(self, visit: Visit | None) -> None:
        if session := self._sessions.pop(visit, None):
            await session.close()

    async def close(self) -> None:
        for visit in list(self._sessions):
            await self._end_session(visit)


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
