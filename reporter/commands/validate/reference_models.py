"""One simulated trial, with a plan for each model. `jags.json` holds JAGS's posterior for each, at `SIZE`."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from analyses.core.arrays import Array

SIZE = 300
HEAD = """[study]
title = "A simulated trial"
simulated = true
[data]
file = "data.csv"
id = "id"
[arms]
column = "arm"
control = "placebo"
[outcomes.y]
column = "y"
better = "lower"
priors.p.effect = { mean = 0, sd = 2 }
"""
ADJUSTED = 'adjust = ["x"]\npriors.p.covariates = { mean = 0, sd = 2 }\n'


BINARY = 'type = "binary"\nevent = 1\n'
TIMED = 'type = "time_to_event"\nstatus = { column = "status", event = 1 }'
REPEATED = 'type = "repeated"\nfile = "visits.csv"\nvisit = "week"\nprimary_visit = 4'
BORROWING = """[outcomes.y.priors.p.borrow]
method = "meta_analytic"
robust = 0
studies = [{ events = 40, total = 90 }, { events = 52, total = 140 }, { events = 19, total = 60 }]"""


def simulate(n: int, seed: int = 1) -> tuple[pd.DataFrame, Array]:
    """One row for each participant; and their repeated measures. This generator is the same in every NumPy."""
    rng = np.random.RandomState(seed)
    t, x, site = np.arange(n) % 2, rng.normal(size=n).round(2), rng.randint(max(4, n // 20), size=n)
    eta, weeks = -0.4 * t + 0.5 * x, rng.randint(4, 13, n)
    event, censored = rng.weibull(1.3, n) * 10 * np.exp(-eta / 1.3), rng.uniform(5, 25, n)
    arm = np.where(t, "drug", "placebo")
    rows = pd.DataFrame({"id": np.arange(n), "arm": arm, "t": t, "x": x, "site": site, "weeks": weeks})
    rows["status"], rows["region"] = (event < censored) * 1, np.array(list("ABCD"))[site % 4]
    outcomes = {
        "time": np.minimum(event, censored).round(2),
        "level": np.digitize(eta + rng.logistic(size=n), [-2, -0.7, 0.4, 1.8]) + 1,
        "overdispersed": rng.poisson(0.4 * weeks * np.exp(eta) * rng.gamma(2, 0.5, n)),
        "count": rng.poisson(0.4 * weeks * np.exp(eta)),
        "positive": np.exp(2 + eta + rng.normal(0, 0.8, n)).round(3),
        "heavy": (eta + rng.standard_t(3, n)).round(3),
        "event": (rng.random_sample(n) < expit(eta - 0.5 + rng.normal(0, 0.7, n)[site])) * 1,
    }
    # Not by `multivariate_normal`, whose factor of the covariance differs between processors
    wide = np.outer(eta, [0.5, 0.8, 1, 1]) + rng.normal(0, 0.6**0.5, (n, 1)) + rng.normal(0, 0.4**0.5, (n, 4))
    wide[np.arange(4) > rng.choice(4, n, p=[0.1, 0.1, 0.1, 0.7])[:, None]] = np.nan
    return rows.assign(**outcomes), wide.round(3)


@dataclass(frozen=True)
class ReferenceModel:
    """One model's plan, whose result is compared with that of JAGS."""

    column: str
    plan: str
    model: str = "adjusted"
    fields: dict[str, str] = field(default_factory=dict)  # that pick the record of the effect

    def write(self, folder: Path, n: int) -> Path:
        rows, wide = simulate(n)
        rows.assign(y=rows[self.column]).to_csv(folder / "data.csv", index=False)
        long = pd.DataFrame({"id": np.repeat(rows.id, 4), "week": np.tile([1, 2, 3, 4], n), "y": wide.ravel()})
        long.to_csv(folder / "visits.csv", index=False)
        (folder / "plan.toml").write_text(HEAD + self.plan)
        return folder / "plan.toml"


MODELS = {
    "time to event": ReferenceModel("time", ADJUSTED + TIMED),
    "ordinal": ReferenceModel("level", ADJUSTED + 'type = "ordinal"\nlevels = [1, 2, 3, 4, 5]'),
    "negative binomial": ReferenceModel("overdispersed", ADJUSTED + 'type = "count"\nexposure = "weeks"'),
    "Poisson": ReferenceModel("count", ADJUSTED + 'type = "count"\nexposure = "weeks"\ndistribution = "poisson"'),
    "log-normal": ReferenceModel("positive", ADJUSTED + 'type = "continuous"\ndistribution = "lognormal"'),
    "Student t": ReferenceModel("heavy", ADJUSTED + 'type = "continuous"\ndistribution = "student_t"'),
    "repeated": ReferenceModel("heavy", ADJUSTED + REPEATED, fields={"visit": "4"}),
    "random intercept": ReferenceModel("event", ADJUSTED + BINARY + 'cluster = "site"'),
    "subgroups": ReferenceModel("event", BINARY + 'subgroups = ["region"]', "unadjusted", {"subgroup": "region: A"}),
    "meta-analytic prior": ReferenceModel("event", BINARY + BORROWING, "unadjusted"),
}
