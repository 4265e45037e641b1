"""Small models and numerical tools that several of these tests share."""

import numpy as np

from analyses.core.design_matrix import Design
from analyses.engine import mcmc
from analyses.engine.fit import fit
from analyses.engine.joint import JointPosterior
from analyses.models.logistic import Logistic
from analyses.models.repeated.mmrm import RepeatedMeasures


def fitted(model, at="written", **priors):
    joint = JointPosterior(model.compact, tuple(priors.get(p.role, p.default) for p in model.parameters), at)
    return next(fit({"": joint}, mcmc.Settings(), 10_000, {"": np.random.default_rng(1)}))[1]


def table(control, treated):
    counts = np.array([control[0], control[1] - control[0], treated[0], treated[1] - treated[0]], dtype=float)
    kept = counts > 0
    return Logistic(Design.of(np.array([0, 0, 1, 1])[kept], 2, weights=counts[kept]), np.array([1.0, 0, 1, 0])[kept])


def two_visits(n=24, missed=slice(0)):
    """Two arms and two correlated visits. The rows `missed` lack the second."""
    rng, arm = np.random.default_rng(3), np.arange(n) % 2
    y = 2 * arm[:, None] + rng.normal(size=(n, 1)) + rng.normal(size=(n, 2))
    y[missed, 1] = np.nan
    return RepeatedMeasures(Design.of(arm, 2), y, 1)


def slopes(function, point):
    """The gradient at one point, by central differences, of a function of points by coordinates."""
    steps = 1e-6 * np.eye(point.shape[1])
    return (function(point + steps) - function(point - steps)) / 2e-6
