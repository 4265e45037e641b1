"""What every outcome has in a plan, and what each type must supply."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Annotated, ClassVar, Literal

from pydantic import BeforeValidator, Field

from analyses.arrays import Array
from analyses.design import Design
from analyses.models.regression import Regression
from reporter import limits, measures
from reporter.data.table import Table
from reporter.errors import suggest
from reporter.plan.priors import Prior
from reporter.plan.section import Fault, Positive, Probability, Section, Text
from reporter.plan.source import Source

DEFAULT_PRIORS = ("weak", "skeptical")
OWN_UNIT = ""  # the key of a threshold that the plan gives as a bare number

ModelName = Literal["unadjusted", "adjusted"]
Threshold = Annotated[dict[str, Positive], BeforeValidator(lambda v: v if isinstance(v, dict) else {OWN_UNIT: v})]


class Success(Section):
    prior: str | None = None
    probability: Probability = Field(description="Give the probability to be exceeded, as in probability = 0.975.")


class Outcome(Source):
    measure: ClassVar[str]  # of the effect, on the model's scale
    derived: ClassVar[tuple[str, ...]] = ()  # further measures, as readers see them
    roles: ClassVar[tuple[str, ...]] = ("effect", "intercept", "covariates")  # the priors that a plan may state

    type: str
    column: str = Field(description="Name the column that holds the outcome.")
    label: Text | None = None
    unit: Text | None = None
    better: Literal["lower", "higher"] = Field(description='Say which is better: better = "lower" or "higher".')
    important: Threshold | None = None
    adjust: list[str] = Field(default=[], max_length=limits.COVARIATES)
    primary_model: ModelName = "unadjusted"
    success: Success | None = None
    priors: dict[str, Prior] = Field(default={}, max_length=limits.PRIORS)

    @abstractmethod
    def read(self, table: Table, key: str) -> Array:
        """The outcome of each row as the model takes it, NaN where it is missing. `key` is its place in the plan."""

    @abstractmethod
    def model(self, design: Design, y: Array) -> Regression: ...

    @abstractmethod
    def describe(self, y: Array, weights: Array) -> dict[str, float | None]:
        """What was seen in one arm."""

    def objection(self, model: Regression) -> str | None:
        """Why these data cannot be analysed, if they cannot."""
        return None

    def is_uninformative(self, y: Array) -> bool:
        """Whether the outcomes of two arms together say next to nothing on the contrast between them."""
        return False

    @property
    def columns(self) -> list[str]:
        """Those that it reads from its own rows."""
        return [self.column, *self.where]

    @property
    def sign(self) -> int:
        """The sign of a beneficial effect."""
        return 1 if self.better == "higher" else -1

    @property
    def prior_names(self) -> list[str]:
        return list(self.priors or DEFAULT_PRIORS)

    @property
    def threshold(self) -> tuple[str, float] | None:
        """The measure of the smallest important effect, and its size, both on the model's scale."""
        for name, value in (self.important or {}).items():
            measure = name or self.measure
            return measures.modelled(measure), abs(measures.to_modelled(value, measure))
        return None

    def faults(self) -> Iterator[Fault]:
        yield from self._threshold_faults("important", self.important)
        if self.primary_model == "adjusted" and not self.adjust:
            yield "primary_model", "needs covariates. List them under `adjust`."
        if self.success and self.success.prior and self.success.prior not in self.prior_names:
            yield (
                "success.prior",
                f"is not one of this outcome's priors. {suggest(self.success.prior, self.prior_names)}",
            )
        for name, prior in self.priors.items():
            for role in prior.by_role.keys() - set(self.roles):
                yield f"priors.{name}", f"a {self.type} outcome has no {role.replace('_', ' ')}. Remove that prior."
            for column in prior.coefficients.keys() - set(self.adjust):
                yield f"priors.{name}.coefficients.{column}", f"is not under `adjust`. {suggest(column, self.adjust)}"
        labels = [prior.label or name.replace("_", " ") for name, prior in self.priors.items()]
        if len(set(labels)) < len(labels):
            yield "priors", "two priors have the same label. Give each its own."

    def _threshold_faults(self, key: str, threshold: dict[str, float] | None) -> Iterator[Fault]:
        if threshold is None:
            return
        known = [measures.shown(self.measure), *self.derived]
        if len(threshold) != 1:
            yield key, "takes one threshold."
        for name, value in threshold.items():
            if name == OWN_UNIT and self.measure != "mean_difference":
                yield key, f"must name its measure, as in {{ {known[0]} = {value:g} }}. Use one of {', '.join(known)}."
            elif name and name not in known:
                yield f"{key}.{name}", f"is not a measure of this outcome. {suggest(name, known)}"
            elif name in measures.PERCENTAGES and value >= 1:
                yield f"{key}.{name}", f"is a proportion: write {value / 100:g} for {value:g} percentage points."
            elif measures.is_ratio(name) and value == 1:
                yield f"{key}.{name}", "must differ from 1, at which the arms are alike."
