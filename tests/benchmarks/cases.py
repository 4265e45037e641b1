"""One simulated trial for each model, with its plan and the same model and priors in JAGS."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import expit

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


def simulate(n, seed=1):
    rng = np.random.RandomState(seed)
    t, x, site = np.arange(n) % 2, rng.normal(size=n).round(2), rng.randint(max(4, n // 20), size=n)
    eta, weeks = -0.4 * t + 0.5 * x, rng.randint(4, 13, n)
    event, censored = rng.weibull(1.3, n) * 10 * np.exp(-eta / 1.3), rng.uniform(5, 25, n)
    rows = pd.DataFrame(
        {"id": np.arange(n), "arm": np.where(t, "drug", "placebo"), "t": t, "x": x, "site": site, "weeks": weeks}
    )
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
    wide = np.outer(eta, [0.5, 0.8, 1, 1]) + rng.multivariate_normal(np.zeros(4), 0.4 * np.eye(4) + 0.6, n)
    wide[np.arange(4) > rng.choice(4, n, p=[0.1, 0.1, 0.1, 0.7])[:, None]] = np.nan
    return rows.assign(**outcomes), wide.round(3)


@dataclass
class Case:
    column: str
    plan: str
    jags: str
    model: str = "adjusted"
    fields: dict = field(default_factory=dict)  # that pick the record of the effect

    def write(self, folder, n):
        rows, wide = simulate(n)
        rows.assign(y=rows[self.column]).to_csv(folder / "data.csv", index=False)
        long = pd.DataFrame({"id": np.repeat(rows.id, 4), "week": np.tile([1, 2, 3, 4], n), "y": wide.ravel()})
        long.to_csv(folder / "visits.csv", index=False)
        (folder / "plan.toml").write_text(HEAD + self.plan)
        return folder / "plan.toml"


# `d` is the effect. `t` and `x` are centered, and `center` and `scale` are those of the default priors.
SLOPES = "d ~ dnorm(0, 0.25)\n g ~ dnorm(0, 0.25)\n a ~ dnorm(center, pow(2.5 * scale, -2))\n"
ETA = "a + d * t[i] + g * x[i]"
CASES = {
    "time to event": Case(
        "time",
        f'{ADJUSTED}type = "time_to_event"\nstatus = {{ column = "status", event = 1 }}',
        SLOPES
        + """level[1] <- 0
        for (k in 2:K) { step[k] ~ dnorm(0, pow(1.5, -2))\n level[k] <- level[k - 1] + step[k] }
        for (k in 1:K) { h[k] <- exp(level[k] - mean(level[])) }
        for (i in 1:n) { risk[i] <- exp("""
        + ETA
        + """)\n for (k in 1:last[i]) { ended[i, k] ~ dpois(risk[i] * h[k] * exposure[i, k]) } }""",
    ),
    "ordinal": Case(
        "level",
        f'{ADJUSTED}type = "ordinal"\nlevels = [1, 2, 3, 4, 5]',
        SLOPES
        + """edge[1] <- 0
        for (k in 2:4) { gap[k] ~ dexp(1 / 1.5)\n edge[k] <- edge[k - 1] + gap[k] }
        for (k in 1:4) { c[k] <- edge[k] - mean(edge[]) }
        for (i in 1:n) { q[i, 1] <- 1\n q[i, 6] <- 0
          for (k in 1:4) { q[i, k + 1] <- ilogit("""
        + ETA
        + " - c[k]) }\n y[i] ~ dcat(q[i, 1:5] - q[i, 2:6]) }",
    ),
    "negative binomial": Case(
        "overdispersed",
        f'{ADJUSTED}type = "count"\nexposure = "weeks"',
        SLOPES
        + f"alpha ~ dexp(1)\n for (i in 1:n) {{ y[i] ~ dnegbin(1 / (1 + alpha * weeks[i] * exp({ETA})), 1 / alpha) }}",
    ),
    "Poisson": Case(
        "count",
        f'{ADJUSTED}type = "count"\nexposure = "weeks"\ndistribution = "poisson"',
        SLOPES + f"for (i in 1:n) {{ y[i] ~ dpois(weeks[i] * exp({ETA})) }}",
    ),
    "log-normal": Case(
        "positive",
        f'{ADJUSTED}type = "continuous"\ndistribution = "lognormal"',
        SLOPES + f"s ~ dexp(1)\n for (i in 1:n) {{ y[i] ~ dlnorm({ETA}, pow(s, -2)) }}",
    ),
    "Student t": Case(
        "heavy",
        f'{ADJUSTED}type = "continuous"\ndistribution = "student_t"',
        SLOPES + f"s ~ dexp(1 / scale)\n nu ~ dgamma(2, 0.1)\n for (i in 1:n) {{ y[i] ~ dt({ETA}, pow(s, -2), nu) }}",
    ),
    "repeated": Case(
        "heavy",
        f'{ADJUSTED}type = "repeated"\nfile = "visits.csv"\nvisit = "week"\nprimary_visit = 4',
        """for (v in 1:4) { b[v] ~ dnorm(0, 0.25)\n g[v] ~ dnorm(0, 0.25)\n a[v] ~ dnorm(center, pow(2.5 * scale, -2))
          s[v] ~ dexp(1 / scale)\n left[v, 1] <- 1\n L[v, v] <- s[v] * left[v, v]
          for (k in 1:(v - 1)) { u[v, k] ~ dbeta((5 - k) / 2, (5 - k) / 2)
            L[v, k] <- s[v] * left[v, k] * (2 * u[v, k] - 1)
            left[v, k + 1] <- left[v, k] * sqrt(1 - pow(2 * u[v, k] - 1, 2)) } }
        d <- b[4]
        for (i in 1:n) { for (v in 1:seen[i]) { m[i, v, 1] <- a[v] + b[v] * t[i] + g[v] * x[i]
          for (k in 1:(v - 1)) { m[i, v, k + 1] <- m[i, v, k] + L[v, k] * e[i, k] }
          wide[i, v] ~ dnorm(m[i, v, v], pow(L[v, v], -2))\n e[i, v] <- (wide[i, v] - m[i, v, v]) / L[v, v] } }""",
        fields={"visit": "4"},
    ),
    "random intercept": Case(
        "event",
        f'{ADJUSTED}type = "binary"\nevent = 1\ncluster = "site"',
        SLOPES
        + f"""tau ~ dnorm(0, 1) T(0, )\n for (j in 1:max(site)) {{ z[j] ~ dnorm(0, 1) }}
        for (i in 1:n) {{ y[i] ~ dbern(ilogit({ETA} + tau * z[site[i]])) }}""",
    ),
    "subgroups": Case(
        "event",
        'type = "binary"\nevent = 1\nsubgroups = ["region"]',
        """mu ~ dnorm(0, 0.25)\n tau ~ dnorm(0, 4) T(0, )\n d <- b[1]
        for (j in 1:4) { z[j] ~ dnorm(0, 1)\n b[j] <- mu + tau * z[j]\n a[j] ~ dnorm(0, 0.16) }
        for (i in 1:n) { y[i] ~ dbern(ilogit(a[region[i]] + b[region[i]] * within[i])) }""",
        model="unadjusted",
        fields={"subgroup": "region: A"},
    ),
    "meta-analytic prior": Case(
        "event",
        'type = "binary"\nevent = 1\n[outcomes.y.priors.p.borrow]\nmethod = "meta_analytic"\nrobust = 0\n'
        "studies = [{ events = 40, total = 90 }, { events = 52, total = 140 }, { events = 19, total = 60 }]",
        """mu ~ dnorm(0, 0.25)\n tau ~ dnorm(0, 1) T(0, )\n d ~ dnorm(0, 0.25)
        for (j in 1:4) { a[j] ~ dnorm(mu, pow(tau, -2)) }
        for (j in 1:3) { past[j] ~ dbin(ilogit(a[j]), sizes[j]) }
        for (i in 1:n) { y[i] ~ dbern(ilogit(a[4] + d * (t[i] + 0.5))) }""",
        model="unadjusted",
    ),
}
