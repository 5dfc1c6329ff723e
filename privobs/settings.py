"""Scrapy settings. docs/settings.md describes those that users change."""

import gc
import os

from scrapy.settings import default_settings

# A crawl makes a great many short-lived objects and few cycles, so Python's default collects far too often.
gc.set_threshold(50_000, 10, 10)
# numpy's arrays are small here, and its idle threads would spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

BOT_NAME = "privobs"
SPIDER_MODULES = ["privobs.spiders"]

# The queue
PRIVOBS_SITES_AT_ONCE = 512
PRIVOBS_WORKER_MB = 1000
PRIVOBS_SITES_A_JOB = 0
PRIVOBS_SITE_SECONDS = 120
PRIVOBS_LEASE_SECONDS = 30
PRIVOBS_STALL_SECONDS = 0
PRIVOBS_OUTAGE_SITES = 25
PRIVOBS_OUTAGE_SECONDS = 10

# Politeness
ROBOTSTXT_OBEY = os.environ.get("ROBOTSTXT_OBEY", True)
ROBOTSTXT_USER_AGENT = "privobs"
PRIVOBS_EXCLUDE = os.environ.get("PRIVOBS_EXCLUDE")
CONCURRENT_REQUESTS_PER_DOMAIN = 2
DOWNLOAD_DELAY = 0.2
USER_AGENT = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36"
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}

# Limits. The sites in flight bound the requests and the memory, so Scrapy's own bounds would only stall visits.
DOWNLOAD_TIMEOUT = 20
DOWNLOAD_MAXSIZE = 10_000_000
REDIRECT_MAX_TIMES = 10
METAREFRESH_MAXDELAY = 15
CONCURRENT_REQUESTS = 1000
RESPONSE_MAX_ACTIVE_SIZE = 0
RETRY_TIMES = 1
RETRY_HTTP_CODES = [502, 503, 504]
RETRY_EXCEPTIONS = [
    "scrapy.exceptions.CannotResolveHostError",
    "scrapy.exceptions.DownloadConnectionRefusedError",
    "scrapy.exceptions.DownloadFailedError",
    "scrapy.exceptions.DownloadTimeoutError",
]
RETRY_GIVE_UP_LOG_LEVEL = "DEBUG"

# The browser
PRIVOBS_RENDERS_AT_ONCE = max(4, min(os.cpu_count() or 2, 8))
PRIVOBS_RENDER_SECONDS = 45
PRIVOBS_PLATFORM_RULES = True
PRIVOBS_LANGUAGE = os.environ.get("PRIVOBS_LANGUAGE")
PLAYWRIGHT_PROCESS_REQUEST_HEADERS = None

EXTRACTOR = os.environ.get("EXTRACTOR")

# A passing error that was cached would answer every retry.
HTTPCACHE_IGNORE_HTTP_CODES = [408, 425, 429, *range(500, 600)]

# Scrapy's tables, changed in their base so that a user's own table adds to them and cannot displace the guard.
# What needs a study bows out of any other spider, and crawl/components.py has what a study swaps in.
DOWNLOAD_HANDLERS_BASE = dict.fromkeys(default_settings.DOWNLOAD_HANDLERS_BASE) | {
    "http": "privobs.crawl.handlers.http.HttpHandler",
    "https": "privobs.crawl.handlers.http.HttpHandler",
}
DOWNLOAD_HANDLERS_BY_NAME = {"playwright": "privobs.crawl.handlers.playwright.LazyPlaywrightHandler"}
DOWNLOADER_MIDDLEWARES_BASE = default_settings.DOWNLOADER_MIDDLEWARES_BASE | {
    "privobs.middlewares.guard.GuardMiddleware": 40,
    # The handler unpacks replies and chooses the proxy.
    "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": None,
    "scrapy.downloadermiddlewares.httpproxy.HttpProxyMiddleware": None,
}
DOWNLOADER_MIDDLEWARE_RESPONSE_EXCEPTIONS = True
ITEM_PIPELINES_BASE = {"privobs.pipelines.storage.StoragePipeline": 1000}
EXTENSIONS_BASE = default_settings.EXTENSIONS_BASE | {
    "scrapy.extensions.remote_control.RemoteControl": None,  # importing it would slow every start
    "privobs.crawl.manifest.ManifestRecorder": 0,
}
REMOTE_CONTROL_ENABLED = False
TELNETCONSOLE_ENABLED = False
# Not uvloop: it stops watching a socket at its first error, so libcurl would take a reset for a timeout.
ASYNCIO_EVENT_LOOP = None

FEED_EXPORT_ENCODING = "utf-8"
FEED_EXPORTERS = {"csv": "privobs.crawl.feeds.SafeCsvExporter"}
LOG_LEVEL = "INFO"
