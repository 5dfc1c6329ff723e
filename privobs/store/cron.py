"""When a schedule ticks."""

from datetime import UTC, datetime
from itertools import islice
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from privobs.errors import PrivobsError

WORDS = {
    "hourly": "0 * * * *",
    "daily": "0 0 * * *",
    "weekly": "0 0 * * 0",
    "monthly": "0 0 1 * *",
    "quarterly": "0 0 1 */3 *",
    "biannually": "0 0 1 */6 *",
    "yearly": "0 0 1 1 *",
}


def next_times(schedule: str, timezone: str = "UTC", count: int = 5, after: datetime | None = None) -> list[datetime]:
    """The next ticks, in UTC, of a crontab line or one of `WORDS`."""
    try:
        zone = ZoneInfo(timezone)
    except (KeyError, ValueError, OSError):
        raise PrivobsError(f"{timezone!r} is no time zone. Write it like Europe/Zurich") from None
    line = WORDS.get(schedule.strip().lower().removeprefix("@"), schedule)
    advice = f"Write five crontab fields, like '0 3 1 * *', or one of {', '.join(WORDS)}"
    try:
        if len(line.split()) != 5:
            raise CronSimError("wrong number of fields")
        ticks = list(islice(CronSim(line, (after or datetime.now(UTC)).astimezone(zone)), count))
    except (CronSimError, ValueError) as error:
        raise PrivobsError(f"{schedule!r} is no schedule ({str(error).lower()}). {advice}") from None
    if not ticks:
        raise PrivobsError(f"The schedule {schedule!r} never ticks. {advice}")
    return [tick.astimezone(UTC) for tick in ticks]
