"""The same linear and logistic models in other tools, and the data sets that those programs read."""

from collections.abc import Iterator
from types import SimpleNamespace

import numpy as np

from analyses.core.distributions import Beta, Distribution, Gamma, Half, InverseGammaVariance, Normal, StudentT
from reporter.base.spreadsheets import distinct_names, identifier, numeric_csv
from reporter.estimation.contrasts import AnalysisKey
from reporter.estimation.outcome import OutcomeAnalysis
from reporter.estimation.priors import ResolvedPrior
from reporter.estimation.study import Analysis
from reporter.trial.analysis_sets import AnalysisSet

SEED_LIMIT = 2**31 - 5  # the other tools take 32-bit seeds, and JAGS adds each chain's number


def _covered(analysis: Analysis) -> Iterator[tuple[OutcomeAnalysis, AnalysisSet, str]]:
    """Each model that has programs, with the name of its data set."""
    stems = distinct_names([identifier(key).lower() for key in analysis.outcomes])
    for stem, outcome in zip(stems, analysis.outcomes.values(), strict=True):
        endpoint = outcome.endpoint
        is_plain = not (endpoint.outcome.is_summarized or endpoint.cluster or endpoint.imputations)
        for rows in endpoint.sets.values() if is_plain and endpoint.modeler.program_family else ():
            yield outcome, rows, f"{stem}-{rows.name}"


def _columns(rows: AnalysisSet) -> list[tuple[str, str]]:
    """Each predictor's coefficient and column."""
    arms, covariates = range(1, rows.design.arms), range(1, len(rows.terms) + 1)
    return [*((f"delta{at}", f"t{at}") for at in arms), *((f"gamma{at}", f"x{at}") for at in covariates)]


def data_sets(analysis: Analysis) -> dict[str, bytes]:
    """The files that the programs read, by name. They hold no identifier."""
    files = {}
    for _, rows, stem in _covered(analysis):
        names = ["y", *(column for _, column in _columns(rows))]
        files[f"{stem}.csv"] = numeric_csv(names, np.column_stack([rows.y, rows.design.predictors]), digits=17)
    return files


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


def program_models(analysis: Analysis) -> dict[AnalysisKey, SimpleNamespace]:
    """What a program needs of each fit. The user's text enters only as letters, digits and underscores."""
    return {
        AnalysisKey(outcome.key, rows.name, key): _model(outcome, rows, prior, stem, word)
        for outcome, rows, stem in _covered(analysis)
        for words in [distinct_names([identifier(key).lower() for key in outcome.priors])]
        for (key, prior), word in zip(outcome.priors.items(), words, strict=True)
        if not prior.borrowed
    }


def _model(analysis: OutcomeAnalysis, rows: AnalysisSet, prior: ResolvedPrior, stem: str, word: str) -> SimpleNamespace:
    intercept, *slopes = prior.joint(rows).priors
    residual = slopes.pop() if analysis.endpoint.modeler.program_family == "normal" else None
    sd = float(np.clip(rows.model.scale, *residual.central(0.98))) if isinstance(residual, Beta) else rows.model.scale
    terms = []
    for (name, column), about, slope in zip(_columns(rows), rows.parameter_names[1:], slopes, strict=False):
        label = identifier(about.arm, about.covariate, about.level)
        terms.append(SimpleNamespace(name=name, column=column, label=label, prior=_parameters(slope)))
    return SimpleNamespace(
        name=f"{stem}-{word}",
        data=f"{stem}.csv",
        seed=analysis.plan.study.seed % SEED_LIMIT or 1,
        centered=prior.intercept == "centered",
        logarithm=residual is not None and analysis.outcome.measure.is_ratio,
        intercept=_parameters(intercept),
        terms=terms,
        effects=terms[: rows.design.arms - 1],
        residual=residual and _parameters(residual),
        start=SimpleNamespace(b0=f"{rows.model.parameters[0].start:.4g}", sd=f"{sd:.4g}", variance=f"{sd**2:.4g}"),
    )
