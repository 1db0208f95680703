"""Times as people, Canvas and Moodle write them. Inside they are naive UTC, as in nbgrader."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from regretlab.errors import RegretlabError, nearest

YEAR = re.compile(r"[0-9]{4}")
_CLOCK = re.compile(r"[0-9](?:[:.h][0-9]{2}(?![0-9.])| ?[ap]\.?m\b)", re.IGNORECASE)
_HOUR = re.compile(r"(?<![0-9:+-])([01]?[0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9]))?(?![0-9:])")
_HALF_DAY = re.compile(r"\b[ap]\.?m\b", re.IGNORECASE)
_ISO = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}([ T][0-9]{2}:[0-9:.]+ ?(Z|UTC|[-+][0-9:]+)?)?")
_AFTERNOON_AM = re.compile(r"[ T](1[3-9]|2[0-3])([:.][0-9]{2}){0,2}\s?a\.?m\b", re.IGNORECASE)
_DAY_OR_MONTH_FIRST = re.compile(r"(?<![0-9])([0-9]{1,2})([./-])([0-9]{1,2})\2([0-9]{2,4})")
_AS_IN_EXCEL = re.compile(r"^([0-9]{1,2})-([A-Za-z]{3})-([0-9]{2})\b")  # 10-Mar-26
_YEAR_FIRST = re.compile(r"([0-9]{4})[./-]([0-9]{1,2})[./-]([0-9]{1,2})")
_OFFSET = re.compile(r"(?:UTC|GMT)? ?([-+])([0-9]{1,2})(?::?([0-5][0-9]))?", re.IGNORECASE)
_LAST_WORD = re.compile(rf"(.*\S) +\(?({_OFFSET.pattern}|[A-Za-z][A-Za-z_/+-]*)\)?")
_GMT_OFFSET = re.compile(r" (UTC|GMT) (?=[-+])", re.IGNORECASE)
_BY_NGSHARE = re.compile(r"\.[0-9]{6}$")  # it writes UTC, and does not say so
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_WEEKDAY = re.compile(rf"\b({'|'.join(_WEEKDAYS)})(?:[a-z]{{0,3}}day)?\b", re.IGNORECASE)
_YEARS = range(1970, 3000)


def now() -> datetime:
    return in_utc(datetime.now(UTC))


def in_utc(time: datetime) -> datetime:
    return time.astimezone(UTC).replace(tzinfo=None)


def local(time: datetime, zone: tzinfo) -> datetime:
    return time.replace(tzinfo=UTC).astimezone(zone)


def shown(time: datetime, zone: tzinfo) -> str:
    return f"{local(time, zone):%Y-%m-%d %H:%M %Z}"


def stamp(time: datetime) -> str:
    """As nbgrader writes timestamp.txt."""
    return f"{time.isoformat(' ', 'microseconds')} UTC"


def days_after(time: datetime, days: float, zone: tzinfo) -> datetime:
    """Calendar days, so a deadline keeps its hour when the clocks change."""
    return in_utc(local(time, zone) + timedelta(days=days))


def started_days(due: datetime, time: datetime, zone: tzinfo) -> int:
    days = max((time - due).days - 1, 0)
    while time > (days_after(due, days, zone) if days else due):
        days += 1
    return days


def time_zone(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        cities = {zone.rpartition("/")[2]: zone for zone in sorted(available_timezones())}
        guess = nearest(name.rpartition("/")[2], cities) or " Give one such as Europe/Berlin."
        raise RegretlabError(f"There is no time zone {name!r}.{guess}") from None


def read_time(text: str, zone: tzinfo) -> datetime:
    """`zone` is for text that names none. Of an hour that comes twice, this is the first."""
    return in_utc(_read(text, zone))


def read_deadline(text: str, zone: tzinfo) -> datetime:
    """A date alone means the end of that day."""
    if not _has_clock(text):
        try:
            return read_time(f"{text} 23:59:59", zone)
        except RegretlabError as error:
            raise RegretlabError(str(error).replace(" 23:59:59'", "'")) from None
    found = _read(text, zone)
    if found.utcoffset() != found.replace(fold=1).utcoffset():
        raise RegretlabError(f"{text!r} comes twice, as the clocks go back. Add its offset.")
    return in_utc(found)


@cache
def read_stamp(text: str, zone: tzinfo) -> datetime | None:
    """For a timestamp.txt, which may hold anything."""
    with suppress(RegretlabError):
        return read_time(text, UTC if _BY_NGSHARE.search(text) else zone)
    return None


def in_one_order(texts: list[str]) -> list[str]:
    """A column's dates, such as 03/06/26, with the year first if some of them show the order."""
    dates = [found for text in texts if (found := _DAY_OR_MONTH_FIRST.search(text[:100]))]
    day_places = {place for found in dates for place in (1, 3) if int(found[place]) > 12}
    firsts = [int(found[1]) for found in dates]
    # 26/03/07 has its year first, which would vary little.
    has_year_last = day_places == {3} or max(firsts, default=0) - min(firsts, default=0) > 1

    def rewritten(found: re.Match[str]) -> str:
        year = f"20{found[4]}" if len(found[4]) == 2 and has_year_last else found[4]
        if len(day_places) != 1 or not YEAR.fullmatch(year):
            return found[0]
        day = min(day_places)
        return f"{year}-{int(found[4 - day]):02}-{int(found[day]):02}"

    return [_DAY_OR_MONTH_FIRST.sub(rewritten, text, count=1) for text in texts]


def days_in_words(texts: Iterable[str]) -> int:
    """How many different dates among them need dateparser, which takes milliseconds for each."""
    return len(
        {
            _HALF_DAY.sub("", _HOUR.sub("", text, count=1))
            for text in texts
            if not _ISO.fullmatch(text)
        }
    )


def possible_times(text: str) -> list[datetime]:
    """For a stamp that ends in a name such as IST, which several zones have."""
    written, _, name = text.rpartition(" ")
    clock = read_stamp(written, UTC)
    return [clock - offset for offset in _offsets(clock.year).get(name, ())] if clock else []


def _read(text: str, zone: tzinfo) -> datetime:
    if _AFTERNOON_AM.search(text):
        raise RegretlabError(f"{text!r} has an hour past 12, and says AM.")
    found = _read_clock(text, zone)
    if (named := _WEEKDAY.search(text)) and named[1].lower() != _WEEKDAYS[found.weekday()]:
        raise RegretlabError(f"{text!r} names another day of the week than its date has.")
    return found


def _read_clock(text: str, zone: tzinfo) -> datetime:
    words = _GMT_OFFSET.sub(r" \1", " ".join(text[:100].replace("−", "-").split()))
    words = _DAY_OR_MONTH_FIRST.sub(_year_first, _AS_IN_EXCEL.sub(r"\1 \2 20\3", words))
    last = _LAST_WORD.fullmatch(words)
    clock = _parse(last[1]) if last and _has_clock(last[1]) else None
    if last and clock and not clock.tzinfo and (named := _named_zone(last[2], clock, zone)):
        return _on_the_clock(clock, named, text)
    if not (found := _parse(words)) or not _has_clock(words):
        raise RegretlabError(f"{text!r} is not a date and time such as 2026-03-06 16:05.")
    return found if found.tzinfo else _on_the_clock(found, zone, text)


def _on_the_clock(clock: datetime, zone: tzinfo, text: str) -> datetime:
    found = clock.replace(tzinfo=zone)
    if local(in_utc(found), zone).replace(tzinfo=None) != clock:
        raise RegretlabError(f"There is no {text!r} in {zone}, as the clocks go forward.")
    return found


def _named_zone(word: str, clock: datetime, own: tzinfo) -> tzinfo | None:
    """None if the word names no zone. CST and IST each name several, so the course's decides."""
    name = word.upper()
    if name in ("UTC", "Z"):
        return UTC
    if (offset := _OFFSET.fullmatch(word)) and int(offset[2]) <= 14:
        ahead = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(ahead if offset[1] == "+" else -ahead)
    if "/" in word:
        return time_zone(word)
    if not 3 <= len(name) <= 5:
        return None
    for candidate in (clock.replace(tzinfo=own, fold=fold) for fold in (0, 1)):
        if candidate.tzname() == name:
            return timezone(candidate.utcoffset() or timedelta())
    offsets = _offsets(clock.year).get(name, set())
    if name in _abbreviations(own, clock.year):
        doubt = f"On that day {own} has {own.tzname(clock)}, not {name}."
    elif len(offsets) > 1:
        doubt = f"{name} names several time zones."
    else:
        return timezone(min(offsets)) if offsets else None
    raise RegretlabError(f"{doubt} Give an offset, such as -05:00, or no zone for {own}.")


def _abbreviations(zone: tzinfo, year: int) -> dict[str, timedelta]:
    seasons = (datetime(year, month, 15, tzinfo=zone) for month in (1, 7))
    return {str(each.tzname()): each.utcoffset() or timedelta() for each in seasons}


@cache
def _offsets(year: int) -> dict[str, set[timedelta]]:
    found: dict[str, set[timedelta]] = {}
    for zone in available_timezones():
        for name, offset in _abbreviations(ZoneInfo(zone), year).items():
            found.setdefault(name, set()).add(offset)
    return found


def _has_clock(text: str) -> bool:
    return bool(_CLOCK.search(_YEAR_FIRST.sub("", _DAY_OR_MONTH_FIRST.sub("", text))))


def _year_first(numbers: re.Match[str]) -> str:
    """A spreadsheet saves dates in its country's order. Only a day can be above 12."""
    month, day = sorted([int(numbers[1]), int(numbers[3])])
    if numbers[2] == "." and day <= 12 and YEAR.fullmatch(numbers[4]):
        # Wherever dates have points, the day comes first.
        return f"{numbers[4]}-{int(numbers[3]):02}-{int(numbers[1]):02}"
    if month < day <= 12 or not YEAR.fullmatch(numbers[4]):
        raise RegretlabError(
            f"{numbers.string!r} does not say whether the day or the month comes first. Write it "
            "as 2026-03-06 16:05, or with the month's name."
        )
    return f"{numbers[4]}-{month:02}-{day:02}"


def _parse(text: str) -> datetime | None:
    """It has a zone only if it is in ISO's form: dateparser guesses at the names of zones."""
    found = None
    if day := _YEAR_FIRST.match(text):
        try:
            text = f"{date(*map(int, day.groups()))}{text[day.end() :]}"
        except ValueError:  # dateparser would read 2026-13-01 as the 13th of January
            return None
        if not re.match(r".[0-9]{2}[.,]", text[10:]):  # ISO reads 23.59 as 0.59 s past 23:00
            with suppress(ValueError):
                found = datetime.fromisoformat(text)
    if not found and YEAR.search(text):
        found = _in_words(text)
    return found if found and found.year in _YEARS else None


def _in_words(text: str) -> datetime | None:
    """The clock is wound back to a round hour, so that one reading serves for half a day."""
    if not (clock := _HOUR.search(text)):
        return _by_dateparser(text)
    hour, minute, second = (int(part or 0) for part in clock.groups())
    start = hour if hour in (0, 12) else 1 if hour < 12 else 13  # AM and PM treat these apart
    found = _by_dateparser(f"{text[: clock.start()]}{start}:00:00{text[clock.end() :]}")
    return found and found + timedelta(hours=hour - start, minutes=minute, seconds=second)


@cache
def _by_dateparser(text: str) -> datetime | None:
    from dateparser.date import DateDataParser  # slow to import, and seldom needed

    parser = DateDataParser(settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]})
    found = parser.get_date_data(text).date_obj
    return None if found and found.tzinfo else found
