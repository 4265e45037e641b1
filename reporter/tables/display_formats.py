"""Dates and durations in SAS, Stata and SPSS files, where only a display format tells them from other numbers."""

import re
from collections.abc import Callable
from datetime import date, timedelta

DAY = 86_400  # seconds
SAS_EPOCH, SPSS_EPOCH = date(1960, 1, 1), date(1582, 10, 14)  # Stata's is that of SAS
SAS_DAYS = re.compile(
    r"DATE|(?:DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|WEEKDAT[EX]|WORDDAT[EX]|MONYY|YYMON|JULIAN|JULDAY|YEAR|QTRR?"
    r"|MONTH|MONNAME|DAY|DOWNAME|WEEKDAY|(?:YY)?WEEK[UVW]|(?:IS|[BE])8601DA|NLDATE[A-Z]*|MINGUO|NENGO|HE?B?DATE"
    r"|[A-Z]{3}DF(?:DD|DE|DN|DWN|MN|MY|WDX|WKX)"
)
SAS_SECONDS = re.compile(
    r"DATETIME|DATEAMPM|MDYAMPM|DT(?:DATE|MONYY|WKDATX|YEAR|YYQC)|(?:IS|[BE])8601(?:D[NTXZ]|LX)|NLDATM[A-Z]*|[A-Z]{3}DFDT"
)
SAS_DURATIONS = re.compile(r"TIME|TIMEAMPM|TOD|HHMM|HOUR|MMSS|(?:IS|[BE])8601(?:T[MXZ]|LZ)|NLTIM(?:E|AP)")
SPSS_SECONDS = re.compile(r"[AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR")
SPSS_DURATIONS = re.compile(r"[DM]?TIME")

Conversion = Callable[[float], object]


def date_converter(kind: str, display_format: str) -> Conversion | None:
    """The function from a stored number to the date or duration that it stands for, if it stands for one."""
    if kind == "dta":
        return _stata(display_format)
    name = display_format.upper().rstrip("0123456789.")
    if (SPSS_DURATIONS if kind == "sav" else SAS_DURATIONS).fullmatch(name):
        return _time if kind != "sav" else lambda seconds: timedelta(seconds=seconds)
    if kind == "sav":
        return _dates(SPSS_EPOCH, DAY) if SPSS_SECONDS.fullmatch(name) else None
    if SAS_DAYS.fullmatch(name):
        return _dates(SAS_EPOCH, 1)
    return _dates(SAS_EPOCH, DAY) if SAS_SECONDS.fullmatch(name) else None


def _dates(epoch: date, per_day: int) -> Conversion:
    def convert(value: float) -> object:
        day = epoch.toordinal() + value // per_day
        return date.fromordinal(int(day)) if 1 <= day <= date.max.toordinal() else value

    return convert


def _time(seconds: float) -> object:
    """A duration; or a date, where a format shows only the time of day of a moment after 1970."""
    return timedelta(seconds=seconds) if abs(seconds) < 3650 * DAY else _dates(SAS_EPOCH, DAY)(seconds)


def _stata(display_format: str) -> Conversion | None:
    match = re.match(r"%-?(?:t([cCdwmqh])|d)(.*)", display_format)
    if match is None:
        return None
    unit, details = match[1] or "d", match[2]
    if unit == "d":
        return _dates(SAS_EPOCH, 1)
    if unit in "cC":
        time_alone = details and not re.search(r"[DdNnYyJj]|[Mm]on", details)
        return (lambda milliseconds: _time(milliseconds / 1000)) if time_alone else _dates(SAS_EPOCH, 1000 * DAY)
    periods, mark = {"w": (52, " week "), "m": (12, "-"), "q": (4, " quarter "), "h": (2, " half ")}[unit]
    return lambda value: f"{SAS_EPOCH.year + value // periods:.0f}{mark}{value % periods + 1:02.0f}"
