from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from selfimprove.crons.jobs import times
from selfimprove.projects.errors import Invalid
from tests.support.jobs import utc

NEW_YORK = ZoneInfo("America/New_York")
NOW = utc("2027-03-06 15:00")  # 10:00 there, eight days before the clocks go forward


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2027-03-06T16:30:00Z", "2027-03-06 16:30"),
        ("2027-03-06T22:00:00.250+05:30", "2027-03-06 16:30:00.250"),
        ("2027-03-06 16:30 UTC", "2027-03-06 16:30"),
        ("2027-03-06 14:30", "2027-03-06 19:30"),
        ("2027-03-15 14:30", "2027-03-15 18:30"),
        ("2027-11-07T01:30-05:00", "2027-11-07 06:30"),
        (" 14:30 ", "2027-03-06 19:30"),
        ("Tomorrow at 9AM", "2027-03-07 14:00"),
        ("tomorrow 12am", "2027-03-07 05:00"),
        ("12:15 pm", "2027-03-06 17:15"),
        ("in 20 minutes", "2027-03-06 15:20"),
        ("+1h30m", "2027-03-06 16:30"),
        ("friday 17:00", "2027-03-12 22:00"),
        ("on Mon at 9am", "2027-03-08 14:00"),
        ("5pm thurs", "2027-03-11 22:00"),
        ("9am tomorrow", "2027-03-07 14:00"),
        ("saturday 17:00", "2027-03-06 22:00"),
        ("saturday 9am", "2027-03-13 14:00"),
        ("now", "2027-03-06 15:00"),
    ],
)
def test_a_time_is_read_in_the_projects_zone(text, moment):
    assert times.read(text, NEW_YORK, NOW) == utc(moment)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("09:59", "Sat 06 Mar 2027, 09:59 .* is in the past"),
        ("2027-03-14 02:30", "does not exist .* the clocks skip it"),
        ("2027-11-07 01:30", "ambiguous .* 2027-11-07T01:30-04:00 or 2027-11-07T01:30-05:00"),
        *[
            (text, "cannot be read, or is ambiguous")
            for text in (
                "", "friday", "next friday 17:00",
                "9:30", "tomorrow", "2027-03-07", "03/04/2027 10:00", "14:30 IST", "13pm",
                "25:00", "2027-02-30 10:00", "in 2 months", "in 999999999 weeks", "0 9 * * *",
            )
        ],
    ],
)  # fmt: skip
def test_a_past_or_ambiguous_time_is_refused_with_its_reason(text, reason):
    with pytest.raises(Invalid, match=reason):
        times.read(text, NEW_YORK, NOW)


@given(st.datetimes(datetime(2028, 1, 1), datetime(2100, 1, 1), timezones=st.timezones()))  # noqa: DTZ001
def test_a_time_with_an_offset_means_itself(moment):
    assert times.read(moment.isoformat(), NEW_YORK, NOW) == moment.astimezone(UTC)


@given(
    st.lists(st.sampled_from([*"019:-+ tzmh٣", "in ", "pm", "9999-12-31", "23:59"])).map("".join)
)
def test_any_text_is_a_coming_time_or_a_refusal(text):
    try:
        moment = times.read(text, NEW_YORK, NOW)
    except Invalid:
        return
    assert (moment >= NOW, moment.utcoffset()) == (True, timedelta())
