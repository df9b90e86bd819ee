from zoneinfo import ZoneInfo

import pytest

from bot.errors import Refusal
from bot.text.times import weekly_time

LONDON = ZoneInfo("Europe/London")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Thursday 19:00", (3, "19:00", None, 1)),
        ("Thursday 7pm EST", (3, "19:00", "America/New_York", 1)),
        ("thurs. 19.30 europe/berlin", (3, "19:30", "Europe/Berlin", 1)),
        ("Thursday 7:30 in the evening", (3, "19:30", None, 1)),
        ("every other Thursday 19:00", (3, "19:00", None, 2)),
        ("Monday mornings at 9 o’clock", (0, "09:00", None, 1)),
        ("Every Sunday, 11 at night (BST)", (6, "23:00", "Europe/London", 1)),
        ("7 p.m. on Fridays, Eastern time.", (4, "19:00", "America/New_York", 1)),
        ("Wed 12 noon UTC", (2, "12:00", "UTC", 1)),
        ("Tuesday 12:15am", (1, "00:15", None, 1)),
        ("Tuesday 10:30 in the evening", (1, "22:30", None, 1)),
        ("Saturday 07:30", (5, "07:30", None, 1)),
        ("los miercoles a las 8 de la tarde", (2, "20:00", None, 1)),
        ("sábados 19h", (5, "19:00", None, 1)),
    ],
)
def test_a_time_is_understood(typed, meant):
    found = weekly_time(typed, LONDON)
    assert (found.weekday, f"{found.at:%H:%M}", found.zone, found.weeks) == meant


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("Thursday 7", "07:00 or 19:00"),
        ("Thursday 7:30", "07:30 or 19:30"),
        ("Thursday 7pm CST", "`cst`"),
        ("Thursday 19:00 UTC+2", r"`utc\+2`"),
        ("Thursday 19:00 Etc/GMT+2", "`etc/gmt"),
        ("first Thursday of the month 19:00", "`first`"),
        ("next Thursday 19:00", "`next`"),
        ("Thursday half past 7 pm", "`half`"),
        ("Thursday midnight", "`midnight`"),
        ("every day 19:00", "`day`"),
        ("every 3 weeks on Thursday 19:00", "`weeks`"),
        ("every 2nd Thursday 19:00", "one day"),
        ("Monday, Thursday 19:00", "one day"),
        ("Thursday 19:00 +02:00", r"`\+02:00`"),
        ("Thursday 7-9pm", "one day"),
        ("Thursday 14 19:00", "one day"),
        ("Thursday 25:00", "one day"),
        ("Thursday 19:00 in the morning", "one day"),
        ("Thursday 1 at night", "one day"),
        ("Thursday 7pm EST PST", "one day"),
    ],
)
def test_what_is_not_understood_is_refused_with_its_cause(typed, cause):
    with pytest.raises(Refusal, match=cause):
        weekly_time(typed, LONDON)
