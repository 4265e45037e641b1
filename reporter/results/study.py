"""The study, its settings, and who took part."""

from datetime import date
from typing import Literal, Self

from reporter.plan.monitoring import Rule
from reporter.results.record import Pair, Record


class StudyRecord(Record):
    title: str
    protocol: str | None
    plan_version: str | None
    data_cutoff: date | None
    authors: list[str]
    design: str
    participants: str
    population: str | None
    simulated: bool


class SettingsRecord(Record):
    level: float
    interval: Literal["hpd", "eti"]
    ratios: Literal["log", "natural"]
    style: str
    seed: int
    chains: int
    iterations: int | None  # as the plan asked; each fit records what was run
    burn_in: int | None


class Arm(Record):
    label: str
    n: int | None


class Flow(Record):
    """The flow of participants, from the data file's rows to those with an arm."""

    rows: int | None  # null where the plan itself holds the data
    filtered: int
    no_arm: int
    participants: int | None
    enrolled: tuple[date, date] | None

    @classmethod
    def without_rows(cls, participants: int | None) -> Self:
        """The flow where nothing is told of the rows of a data file."""
        return cls(rows=None, filtered=0, no_arm=0, participants=participants, enrolled=None)


class Spread(Record):
    """The location and spread of a numeric baseline variable in one arm."""

    mean: float | None
    sd: float | None
    median: float | None
    quartiles: Pair | None


class Category(Record):
    label: str
    counts: list[int]  # by arm
    shares: list[float | None]  # of those with a value


class Characteristic(Record):
    """One baseline variable, summarized by arm."""

    label: str
    unit: str | None
    missing: list[int]  # by arm
    decimals: int = 1
    spreads: list[Spread] = []  # by arm, for a number
    categories: list[Category] = []


class Guideline(Record):
    """A monitoring rule."""

    name: str
    outcome: str
    prior: str
    quantity: str
    above: bool
    thresholds: list[float]  # one, or one for each look
    every_report: bool

    @classmethod
    def of(cls, name: str, rule: Rule) -> Self:
        fields = rule.model_dump(exclude={"above", "below"})
        return cls(name=name, above=rule.above is not None, thresholds=rule.thresholds, **fields)
