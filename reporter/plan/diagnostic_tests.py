"""A diagnostic test, as a plan describes it."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from reporter.plan.section import Count, Fault, Probability, Section, Text

Accuracy = Annotated[float, Field(gt=0, le=1)]


class TwoByTwo(Section):
    true_positive: Count
    false_negative: Count
    false_positive: Count
    true_negative: Count


class DiagnosticTest(Section):
    label: Text = Field(description='Name the test, as in label = "mammography".')
    condition: Text = Field(description='Name what it detects, as in condition = "breast cancer".')
    prevalence: Probability | None = None
    sensitivity: Accuracy | None = None
    specificity: Accuracy | None = None
    counts: TwoByTwo | None = None

    def faults(self) -> Iterator[Fault]:
        stated = [self.prevalence, self.sensitivity, self.specificity]
        if any(stated[1:]) if self.counts else not all(stated):
            yield "", "takes `prevalence`, `sensitivity` and `specificity`; or `counts`, with or without `prevalence`."
        elif (c := self.counts) and not (c.true_positive + c.false_negative and c.false_positive + c.true_negative):
            yield "counts", "must include some people with the condition and some without it."
