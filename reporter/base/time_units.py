"""Units of time, as plans and files name them."""

from reporter.base.spelling import folded

_NAMES = {1: "s sec second", 60: "min minute", 3600: "h hr hour", 86_400: "d day", 604_800: "week"}
_NAMES |= {2_629_800: "month", 31_557_600: "year"}
SECONDS = {name: seconds for seconds, names in _NAMES.items() for name in names.split()}
DAYS = {unit: SECONDS[unit] / SECONDS["day"] for unit in ("hour", "day", "week", "month", "year")}


def seconds_in(unit: str | None) -> int | None:
    """The length of a named unit of time, in seconds. None if it is no such unit."""
    name = folded(unit or "")
    return SECONDS.get(name) or SECONDS.get(name.removesuffix("s") if len(name) > 2 else "")
