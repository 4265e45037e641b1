"""The same linear and logistic models in other tools, and the data sets that those programs read."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from analyses.core.distributions import Beta, Distribution, Gamma, Half, InverseGammaVariance, Normal, StudentT
from analyses.models.linear import Linear
from analyses.models.logistic import Logistic
from reporter.base.spreadsheets import distinct_names, identifier, numeric_csv
from reporter.estimation.outcome import OutcomeAnalysis
from reporter.estimation.priors import name_parameters
from reporter.estimation.study import Analysis
from reporter.render.templating import environment
from reporter.trial.analysis_sets import AnalysisSet

TOOLS = {"brms": "r", "jags": "r", "sas": "sas", "stata": "do"}
SEED_LIMIT = 2**31 - 5  # the other tools take 32-bit seeds, and JAGS adds each chain's number


@dataclass(frozen=True)
class Program:
    outcome: str
    model: str
    prior: str
    tool: str
    path: str
    text: str


def _covered(analysis: Analysis) -> Iterator[tuple[OutcomeAnalysis, AnalysisSet, str]]:
    """Each model that has programs, with the name of its data set."""
    stems = distinct_names([identifier(key).lower() for key in analysis.outcomes])
    for stem, outcome in zip(stems, analysis.outcomes.values(), strict=True):
        endpoint = outcome.endpoint
        for rows in endpoint.sets if not (endpoint.plan.summary or endpoint.cluster or endpoint.imputations) else ():
            if isinstance(rows.model, Linear) or type(rows.model) is Logistic:
                yield outcome, rows, f"{stem}-{rows.name}"


def _columns(rows: AnalysisSet) -> list[tuple[str, str]]:
    """Each predictor's coefficient and column."""
    arms, covariates = range(1, rows.design.arms), range(1, len(rows.terms) + 1)
    return [*((f"delta{at}", f"t{at}") for at in arms), *((f"gamma{at}", f"x{at}") for at in covariates)]


def data_sets(analysis: Analysis) -> dict[str, bytes]:
    """They hold no identifier."""
    return {
        f"{stem}.csv": numeric_csv(
            ["y", *(column for _, column in _columns(rows))],
            np.column_stack([rows.y, rows.design.predictors]),
            digits=17,
        )
        for _, rows, stem in _covered(analysis)
    }


def _parameters(prior: Distribution) -> SimpleNamespace:
    """In every convention that a tool may ask for."""
    values: dict[str, float]
    match prior.whole if isinstance(prior, Half) else prior:
        case Normal(mean, sd):
            family, values = "normal", {"mean": mean, "sd": sd, "variance": sd**2, "precision": sd**-2}
        case StudentT(df, mean, sd):
            family, values = "t", {"df": df, "mean": mean, "sd": sd, "variance": sd**2, "precision": sd**-2}
        case Gamma(1, mean):
            family, values = "exponential", {"mean": mean, "rate": 1 / mean}
        case InverseGammaVariance(shape, scale):
            family, values = "inverse_gamma", {"shape": shape, "scale": scale}
        case Beta(1, 1, lower, upper):
            family, values = "uniform", {"lower": lower, "upper": upper}
        case _:
            raise NotImplementedError(prior)
    return SimpleNamespace(family=family, **{name: f"{value:.8g}" for name, value in values.items()})


def write_programs(analysis: Analysis, overrides: Path | None) -> list[Program]:
    """No text of the user's enters a program, other than as letters, digits and underscores."""
    jinja, programs = environment({}, overrides, html=False), []
    for outcome, rows, stem in _covered(analysis):
        names, keys = name_parameters(rows, outcome.arms), [prior.record.key for prior in outcome.priors]
        for prior, word in zip(outcome.priors, distinct_names([identifier(key).lower() for key in keys]), strict=True):
            if prior.borrowed:
                continue
            intercept, *slopes = prior.joint(rows, outcome.arms).priors
            residual = slopes.pop() if isinstance(rows.model, Linear) else None
            start = (
                float(np.clip(rows.model.scale, *residual.central(0.98)))
                if isinstance(residual, Beta)
                else rows.model.scale
            )
            terms = [
                SimpleNamespace(
                    name=name, column=column, label=identifier(p.arm, p.covariate, p.level), prior=_parameters(each)
                )
                for (name, column), p, each in zip(_columns(rows), names[1:], slopes, strict=False)
            ]
            fit = SimpleNamespace(
                name=f"{stem}-{word}",
                data=f"{stem}.csv",
                seed=outcome.plan.study.seed % SEED_LIMIT or 1,
                centered=prior.intercept == "centered",
                logarithm=isinstance(rows.model, Linear) and outcome.endpoint.plan.measure.startswith("log_"),
                intercept=_parameters(intercept),
                terms=terms,
                effects=terms[: rows.design.arms - 1],
                residual=residual and _parameters(residual),
                start=SimpleNamespace(
                    b0=f"{rows.model.parameters[0].start:.4g}", sd=f"{start:.4g}", variance=f"{start**2:.4g}"
                ),
            )
            for tool, suffix in TOOLS.items():
                text = jinja.get_template(f"programs/{tool}.{suffix}").render(fit=fit, tool=tool).strip() + "\n"
                programs.append(
                    Program(
                        outcome.key, rows.name, prior.record.key, tool, f"programs/{tool}/{fit.name}.{suffix}", text
                    )
                )
    return programs
