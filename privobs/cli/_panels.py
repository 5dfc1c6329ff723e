"""The groups in which `privobs --help` lists the commands."""

PANELS = CRAWL, READ, SCHEDULE, LISTS, SET_UP = (
    "Crawl",
    "Read results",
    "Run on a schedule",
    "Lists and documents",
    "Set up and check",
)
