"""Units of time, as plans and files name them."""

from reporter.base.spelling import folded

SECONDS = {
    **dict.fromkeys(("s", "sec", "second"), 1),
    **dict.fromkeys(("min", "minute"), 60),
    **dict.fromkeys(("h", "hr", "hour"), 3600),
    **dict.fromkeys(("d", "day"), 86_400),
    **{"week": 604_800, "month": 2_629_800, "year": 31_557_600},
}
DAYS = {unit: SECONDS[unit] / SECONDS["day"] for unit in ("hour", "day", "week", "month", "year")}


def seconds_in(unit: str | None) -> int | None:
    name = folded(unit or "")
    return SECONDS.get(name) or SECONDS.get(name.removesuffix("s") if len(name) > 2 else "")
