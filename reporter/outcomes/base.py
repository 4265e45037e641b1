"""What every outcome has in a plan, and what each type must supply."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self, TypeVar

import numpy as np
from pydantic import Field

from analyses.core.arrays import Array, Index
from analyses.core.design_matrix import Design
from analyses.engine.model import Model
from analyses.models.rows import RowModel
from reporter.base import limits, measures
from reporter.outcomes.faults import covariate_faults, prior_faults, threshold_faults, value_faults
from reporter.outcomes.simulator import Simulator
from reporter.plan.beliefs import Link, on_model_scale
from reporter.plan.priors import PriorSet
from reporter.plan.questions import EffectSize, Estimand, ExternalDraws, Hypothesis, Success, hypothesis_faults
from reporter.plan.section import Fault, Number, Positive, Section, Text, either
from reporter.plan.source import Source
from reporter.plan.standard_priors import StandardFamily
from reporter.tables.table import Table

P = TypeVar("P", float, Array)
ModelName = Literal["unadjusted", "adjusted"]
Candidates = Annotated[Literal["all"] | list[list[str]], either('"all", or lists such as [[], ["age"]]')]
Size = tuple[str, float]  # a measure and a distance from no effect, both on the model's scale

ROW_KEYS = frozenset({"column", "date", "due", *Source.model_fields})
COMPARISON_KEYS = frozenset({"important", "family", "one_sided", "prior_odds"})
REGRESSION_KEYS = frozenset({"adjust", "primary_model", "candidates", "cluster", "subgroups", "missing"})


class Summary(NamedTuple):
    """Weighted rows that have the sufficient statistics which a plan states."""

    arms: list[str]
    arm: Index
    y: Array
    weights: Array


@dataclass(frozen=True, eq=False)
class Course:
    """A posterior over time, for a figure."""

    times: Array
    bands: Array  # the lower limit, median and upper limit; by times by arms

    @classmethod
    def of(cls, times: Array, draws: Array, level: float) -> "Course":
        return cls(times, np.quantile(draws, np.array([1 - level, 1, 1 + level]) / 2, axis=1))


class Missing(Section):
    method: Literal["impute"] = Field(description='Write method = "impute".')
    imputations: Annotated[int, Field(ge=5, le=limits.IMPUTATIONS)] = 40


class Expected(Section):
    mean: Number = 0.0
    sd: Positive = Field(description="Give the outcome's expected SD.")


class Outcome(Source):
    compares: ClassVar[bool] = True  # arms with control; or else it describes a single group
    options: ClassVar[frozenset[str]] = ROW_KEYS | COMPARISON_KEYS | REGRESSION_KEYS  # of these, the keys that apply
    roles: ClassVar[tuple[str, ...]] = ("effect", "intercept", "covariates", "cluster_sd")  # that a plan may state
    repeats: ClassVar[bool] = False  # whether a participant has several rows
    has_events: ClassVar[bool] = False
    intercept_link: ClassVar[Link] = "identity"
    needs_scale: ClassVar[bool] = False  # whether default priors depend on the outcome's unit

    type: str
    column: str | None = None
    label: Text | None = None
    unit: Text | None = None
    better: Literal["lower", "higher"] | None = Field(description='Say which is better: better = "lower" or "higher".')
    expected: Expected | None = None
    important: EffectSize | None = None
    adjust: list[str] = Field(default=[], max_length=limits.COVARIATES)
    primary_model: ModelName = "unadjusted"
    candidates: Candidates | None = None
    cluster: str | None = None
    subgroups: list[str] = Field(default=[], max_length=limits.PRIORS)
    missing: Missing | None = None
    date: str | None = None
    due: Annotated[float, Field(ge=0)] | None = None
    success: Success | None = None
    one_sided: bool = False
    prior_odds: Positive | None = None
    hypotheses: dict[str, Hypothesis] = Field(default={}, max_length=limits.PRIORS)
    priors: dict[str, PriorSet] = Field(default={}, max_length=limits.PRIORS)
    family: StandardFamily | None = None
    estimand: Estimand = Estimand()
    draws: list[ExternalDraws] = Field(default=[], max_length=limits.PRIORS)

    @property
    @abstractmethod
    def measure(self) -> str:
        """Of the effect, on the model's scale."""

    @property
    def derived(self) -> tuple[str, ...]:
        """Further measures, as readers see them."""
        return ()

    @abstractmethod
    def read(self, table: Table, key: str) -> Array:
        """The outcome of each row as the model takes it, NaN where it is missing. `key` is its place in the plan."""

    @abstractmethod
    def model(self, design: Design, y: Array) -> Model: ...

    @abstractmethod
    def describe(self, y: Array, weights: Array) -> dict[str, Any]:
        """What was seen in one arm."""

    def gather(self, table: Table, person: Index, size: int, key: str) -> tuple[Array, Self]:
        """The outcome of each of `size` participants; and this entry, with whatever the rows settle."""
        return self.arrange(self.read(table, key), table, person, size), self

    def arrange(self, values: Array, table: Table, person: Index, size: int) -> Array:
        """From one entry for each row of `table` to one for each participant."""
        y = np.full((size, *values.shape[1:]), np.nan)
        y[person] = values
        return y

    def settled(self, y: Array, arm: Index, key: str) -> Self:
        """This entry, with any default that depends on everyone's outcomes."""
        return self

    def observed(self, y: Array) -> Index:
        """Who has what the model needs."""
        return np.asarray(~np.isnan(y).reshape(len(y), -1).any(axis=1))

    def imputable(self, y: Array) -> Index:
        """Who can be analysed once missing values are imputed."""
        return np.ones(len(y), dtype=bool)

    def features(self, y: Array) -> Array:
        """Rows by columns: the outcome as a predictor of missing covariates."""
        return y[:, None]

    def usual_day(self, y: Array, enrolled: Array) -> Array:
        """When a value with no date counts as known."""
        return enrolled + (np.inf if self.due is None else self.due)

    def least_wait(self, y: Array, waits: Array) -> float:
        """The days from enrollment before which no value counts. `waits` are those until each one's date, or NaN."""
        return 0

    def known_by(self, y: Array, days: Array, cutoff: int) -> Array:
        """A copy of `y` as it stood at the cut-off."""
        return np.where(cutoff >= days.T, y.T, np.nan).T

    def recorded(self, y: Array) -> Index:
        """Who has the value on which the conclusion rests."""
        return self.observed(y)

    def informs(self, y: Array) -> Index:
        """Who has given all that they will. The information on the effect grows with their number."""
        return self.recorded(y)

    def chance_of_more(self, y: Array, overdue: Index, dropped: Index, days_left: Array) -> Array:
        """That someone who is still awaited will inform, at the rate of loss seen so far."""
        return np.full(len(days_left), self.recorded(y)[overdue].mean() if overdue.any() else 1.0)

    def headline(self, y: Array) -> dict[str, Any]:
        """What was seen in one arm of a running trial."""
        return self.describe(y, np.ones(len(y)))

    def in_words(self, y: Array) -> list[str | None]:
        """Each participant's value as the data give it, once it should no longer change."""
        rows = y.reshape(len(y), -1).tolist()
        return [", ".join(self._word(at, each) for at, each in enumerate(row) if each == each) or None for row in rows]

    def _word(self, column: int, value: float) -> str:
        return f"{value:.10g}"

    def accrued(self, y: Array) -> Array:
        """Of each participant, what may grow but should never shrink; or NaN."""
        return np.full(len(y), np.nan)

    def so_far(self, y: Array, arm: Index) -> tuple[Self, Array]:
        """This entry and `y`, without what needs a later day."""
        return self, y

    def monitoring_faults(self) -> Iterator[Fault]:
        return iter(())

    @property
    def simulator(self) -> Simulator | None:
        """If a design that rests on it can be simulated."""
        return None

    def course(self, model: RowModel, theta: Array, level: float) -> Course | None:
        return None

    @property
    def visit_labels(self) -> list[str]:
        return []

    @property
    def main_visit(self) -> str | None:
        return None

    @property
    def main_visit_name(self) -> str | None:
        return self.main_visit

    @property
    def borrows(self) -> str | None:
        """The key that marks a historical study of its kind, if it can borrow."""
        return None

    @property
    def participant_columns(self) -> list[str]:
        """Those that it reads from the participants' file."""
        return [*self.adjust, *self.subgroups, *filter(None, [self.cluster])]

    @property
    def summary(self) -> Summary | None:
        """The data, if the plan itself holds them."""
        return None

    def placeholder(self, size: int) -> Array:
        """Outcomes of the right kind and scale, to stand in before any are seen."""
        return np.arange(size) // 2 % 2 * 1.0

    @property
    def details(self) -> dict[str, Any]:
        """What else the templates need to know of this type."""
        return {}

    def objection(self, design: Design, y: Array) -> str | None:
        """Why these data cannot be analysed, if they cannot."""
        return None

    def is_uninformative(self, y: Array) -> bool:
        """Whether the outcomes of two arms together say next to nothing on the contrast between them."""
        return False

    @property
    def null(self) -> float | None:
        """The value of the effect that divides benefit from harm, on the model's scale."""
        return 0.0

    @property
    def augmented(self) -> bool:
        return False

    @property
    def columns(self) -> list[str]:
        """Those that it reads from its own rows."""
        return [*filter(None, [self.column, self.date]), *self.where]

    @property
    def sign(self) -> int:
        """The sign of a beneficial effect."""
        return 1 if self.better == "higher" else -1

    def p_benefit(self, below: P) -> P:
        """From the probability that the effect lies below its null."""
        return below if self.sign < 0 else 1 - below

    def link(self, role: str) -> Link:
        """How a belief about a parameter maps to the model's scale."""
        effect: Link = "log" if measures.is_log(self.measure) else "identity"
        return (
            self.intercept_link if role == "intercept" else effect if role in ("effect", "covariates") else "identity"
        )

    @cached_property
    def standard_priors(self) -> dict[str, PriorSet]:
        if self.family is None:
            return {}
        return self.family.priors(
            on_model_scale(self.family.powered_for, self.link("effect")), measures.is_log(self.measure)
        )

    @property
    def stated_priors(self) -> dict[str, PriorSet]:
        return self.priors | self.standard_priors

    @property
    def prior_names(self) -> list[str]:
        return list(self.stated_priors) or ["weak", "skeptical"][: 1 + self.compares]

    def prior_label(self, name: str) -> str:
        if name in self.stated_priors:
            return self.stated_priors[name].label or name.replace("_", " ")
        return "weakly informative" if name == "weak" else name

    @property
    def candidate_sets(self) -> list[list[str]]:
        if self.candidates == "all":
            return [list(each) for size in range(len(self.adjust) + 1) for each in combinations(self.adjust, size)]
        return self.candidates or []

    def size(self, threshold: dict[str, float] | None) -> Size | None:
        for name, value in (threshold or {}).items():
            measure = name or self.measure
            return measures.modelled(measure), abs(measures.to_modelled(value, measure))
        return None

    @property
    def success_prior(self) -> str:
        """The prior under which the criterion is judged."""
        return (self.success.prior if self.success else None) or self.prior_names[0]

    @property
    def success_region(self) -> tuple[str, tuple[float, float]]:
        """The criterion's measure, and the values of it that are a success."""
        assert self.success is not None
        measure, size = self.size(self.success.margin) or (self.measure, 0.0)
        if self.success.aim == "equivalence":
            return measure, (-size, size)
        sign = self.sign * measures.orientation(measure)
        edge = (self.null or 0) + sign * (size if self.success.aim == "superiority" else -size)
        return measure, (edge, np.inf) if sign > 0 else (-np.inf, edge)

    def faults(self) -> Iterator[Fault]:
        if inapplicable := sorted(self.model_fields_set & (Outcome.options - self.options)):
            yield from ((key, f'does not apply to type = "{self.type}". Remove it.') for key in inapplicable)
            return
        if self.summary:
            for key in sorted(self.model_fields_set & (ROW_KEYS | REGRESSION_KEYS)):
                yield key, "needs rows of data, but this outcome is given as summaries. Remove one or the other."
        yield from threshold_faults(self, "important", self.important)
        yield from threshold_faults(self, "success.margin", self.success.margin if self.success else None)
        yield from covariate_faults(self)
        yield from hypothesis_faults(self.hypotheses)
        if faults := list(value_faults(self)):
            yield from faults
            return
        yield from prior_faults(self)
