"""A time as people type it is read rightly, or refused."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from regretlab.errors import RegretlabError
from regretlab.times import read_deadline, read_stamp, started_days

NEW_YORK, BERLIN = ZoneInfo("America/New_York"), ZoneInfo("Europe/Berlin")
ONE_MOMENT = [
    "2026-10-01 23:59",
    "2026-10-01 23.59",
    "2026/10/1 23:59",
    "2026-10-01 11:59 PM",
    "2026-10-01 11:59pm",
    "2026-10-01 11:59 p.m.",
    "2026-10-01 23:59 EDT",
    "2026-10-01 11:59 pm edt",
    "2026-10-01 23:59 (EDT)",
    "2026-10-01 23:59 -0400",
    "2026-10-01 23:59 −04:00",
    "2026-10-01T23:59-04:00",
    "2026-10-01 23:59 UTC-4",
    "2026-10-01 23:59 GMT -4",
    "2026-10-01 23:59 America/New_York",
    "2026-10-02 03:59 UTC",
    "2026-10-02 03:59 GMT",
    "2026-10-02T03:59:00Z",
    "2026-10-02 05:59:00.000000 CEST",
    "2026-10-02 09:29 +05:30",
    "2026-10-01 20:59 PDT",
    "Oct 1, 2026 11:59 PM",
    "Thursday, 1 October 2026, 11:59 PM EDT",
    "1. Oktober 2026, 23:59",
    "  2026-10-01\u00a011:59\u202fPM ",
]


@pytest.mark.parametrize("text", ONE_MOMENT)
def test_each_way_of_typing_one_moment(text):
    assert read_deadline(text, NEW_YORK) == datetime(2026, 10, 2, 3, 59)


@pytest.mark.parametrize("text", ["13/03/2026", "3/13/2026 23:59:59", "13.3.2026", "2026.3.13"])
def test_a_date_that_can_be_read_only_one_way_is_read(text):
    assert read_deadline(text, UTC) == datetime(2026, 3, 13, 23, 59, 59)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2026-10-01 23:59 EST", "has EDT, not EST"),
        ("2026-10-01 13:00 AM", "says AM"),
        ("2026-10-01 23:59 IST", "several time zones"),
        ("2026-10-01 23:59 ET", "not a date and time"),
        ("2026-10-01 23:59 Eastern", "not a date and time"),
        ("2026-10-01 23:59 America/NewYork", "Did you mean 'America/New_York'"),
        ("Thu Oct 1 23:59:00 CST 2026", "not a date and time"),
        ("2026-03-08 02:30", "clocks go forward"),
        ("2026-11-01 01:30", "comes twice"),
        ("03/06/2026 10:00", "day or the month"),
        ("2026-13-01 10:00", "not a date and time"),
        ("2026-10-01 25:00", "not a date and time"),
        ("Oct 1 23:59", "not a date and time"),
        ("Friday 10 October 2026 5pm", "day of the week"),
        ("next Friday", "not a date and time"),
        ("", "not a date and time"),
    ],
)
def test_what_could_be_two_times_or_none_is_refused(text, cause):
    with pytest.raises(RegretlabError, match=cause):
        read_deadline(text, NEW_YORK)


def test_the_courses_zone_says_what_its_own_abbreviation_means():
    for zone, hour in (("America/Chicago", 18), ("Asia/Shanghai", 4)):
        assert read_stamp("2026-01-10 12:00 CST", ZoneInfo(zone)).hour == hour
    assert read_stamp("2026-01-10 12:00 CST", BERLIN) is None
    assert read_deadline("2026-11-01 01:30 EST", NEW_YORK) == datetime(2026, 11, 1, 6, 30)


@pytest.mark.parametrize(("saturday", "hours"), [("2026-10-31", 25), ("2026-03-07", 23)])
def test_a_day_is_a_calendar_day_when_the_clocks_change(saturday, hours):
    due = read_deadline(f"{saturday} 23:59", NEW_YORK)
    after = (due + timedelta(hours=hours, seconds=more) for more in (-hours * 3600, 0, 1))
    assert [started_days(due, time, NEW_YORK) for time in after] == [0, 1, 2]


def test_ngshares_stamp_is_in_utc_and_a_typed_one_in_the_courses_zone():
    assert read_stamp("2026-01-10 12:00:00.123456", BERLIN).hour == 12
    assert read_stamp("2026-01-10 12:00:00", BERLIN).hour == 11


def test_a_date_with_points_has_its_day_first():
    assert read_deadline("09.03.2026 17:00", UTC) == datetime(2026, 3, 9, 17)


@pytest.mark.parametrize("hour", range(24))
def test_every_hour_is_read_in_words_on_either_clock(hour):
    time = datetime(2026, 3, 6, hour, 59, 30)
    for form in ("%A, %d %B %Y, %I:%M:%S %p", "%d. März %Y, %H:%M:%S", "%d %b %Y %-I:%M:%S%P"):
        assert read_deadline(time.strftime(form), UTC) == time
