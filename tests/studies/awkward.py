"""Simulated trials that no model generated: skew, ties, zeros, a strong covariate, dropout and few events.

The generator is NumPy's legacy one, which gives the same data in every version.
"""

import numpy as np
import pandas as pd

from tests.studies.trials import toml

SITE_SIZE = 12
WEEKS = (2, 4, 8)

# Each model's keys. Every model that compares arms on rows of data must stand here.
OUTCOMES = {
    "normal": {"type": "continuous"},
    "log-normal": {"type": "continuous", "distribution": "lognormal"},
    "Student t": {"type": "continuous", "distribution": "student_t"},
    "odds ratio": {"type": "binary", "event": 1},
    "risk ratio": {"type": "binary", "event": 1, "measure": "risk_ratio"},
    "negative binomial": {"type": "count", "exposure": "exposure"},
    "Poisson": {"type": "count", "exposure": "exposure", "distribution": "poisson"},
    "ordinal": {"type": "ordinal", "levels": list(range(11))},
    "time to event": {"type": "time_to_event", "status": {"column": "status", "event": 1}, "unit": "weeks", "at": 8},
    "repeated": {"type": "repeated", "file": "visits.csv", "visit": "week", "primary_visit": WEEKS[-1]},
}
OPTIONS = {
    "adjust": {"adjust": ["x", "sex"], "primary_model": "adjusted"},
    "candidates": {"adjust": ["x", "sex"], "candidates": [[], ["x"], ["x", "sex"]]},
    "sites": {"cluster": "site"},
    "randomized clusters": {"cluster": "site"},
    "subgroups": {"subgroups": ["region"]},
    "impute": {"missing": {"method": "impute", "imputations": 20}},
    "power prior": {"borrow": {"method": "power", "weight": 0.5}},
    "meta-analytic prior": {"borrow": {"method": "meta_analytic"}},
    "three arms": {},
}


def skewed(rng, size):
    """With mean 0 and SD 1."""
    return (rng.gamma(3, size=size) - 3) / 3**0.5


def outcomes(outcome, risk, effect, rng):
    """Columns, from each participant's prognosis and the effect of their arm."""
    n, latent = len(risk), risk + effect
    if outcome in ("normal", "Student t"):
        return {"y": (20 + 4 * (latent + skewed(rng, n))).round(0 if outcome == "normal" else 1)}
    if outcome == "log-normal":
        return {"y": np.ceil(20 * np.exp(latent / 3) * rng.gamma(4, size=n))}
    if outcome in ("odds ratio", "risk ratio"):
        return {"y": (latent + skewed(rng, n) > 1.4) * 1.0}
    exposure = rng.uniform(0.3, 2, n).round(2)
    if outcome == "negative binomial":  # half can have no event; docs/benchmarks.md says why the rate has a ceiling
        rate = 3 * np.exp((np.minimum(risk, 2.5) + effect) / 2)
        return {"y": rng.poisson(rate * exposure) * rng.randint(2, size=n), "exposure": exposure}
    if outcome == "Poisson":  # a little less spread than the model's
        return {"y": rng.binomial(30, -np.expm1(-0.02 * exposure * np.exp(latent / 2))), "exposure": exposure}
    if outcome == "ordinal":  # with a floor, and levels that nobody has
        return {"y": np.clip(np.round(2 + 1.2 * latent + 0.7 * skewed(rng, n)), 0, 10)}
    if outcome == "time to event":  # log-logistic, seen every second week, and some at once
        event, end = 2 * np.floor(8 * np.exp(rng.logistic(size=n) - latent)), 2 * rng.randint(3, 8, n)
        return {"y": np.minimum(event, end), "status": (event <= end) * 1}
    own = skewed(rng, n)
    return {f"y{week}": (10 ** (3 - at) * (5 + latent + own + skewed(rng, n))).round() for at, week in enumerate(WEEKS)}


def participants(outcome, options, n, seed, effect=0.0, copied=False):
    """With `copied`, each arm has the same rows as control."""
    rng, arms = np.random.RandomState(seed), 3 if "three arms" in options else 2
    n, by_cluster = n // arms if copied else n, "randomized clusters" in options
    site = np.arange(n) // (SITE_SIZE // (arms if copied and not by_cluster else 1))
    arm = np.zeros(n, int) if copied else (site if by_cluster else np.arange(n)) % arms
    x, sex = (60 + 10 * skewed(rng, n)).round(), rng.randint(2, size=n)
    # Poisson regression is right only where the model holds every source of spread.
    risk = (0.15 * (x - 60) + 0.2 * sex) * (outcome != "Poisson" or "adjust" in options)
    risk = risk + 0.8 * skewed(rng, n)[site] * (by_cluster or "sites" in options)
    rows = pd.DataFrame({"arm": arm, "x": x, "sex": sex, "site": site, "region": site // arms % 2})
    rows = rows.assign(**outcomes(outcome, risk, effect * (arm > 0), rng))
    dropout = rng.random_sample(n) < np.where(x > 60, 0.25, 0.1)
    if outcome == "repeated":  # and later, by what was seen before
        rows.loc[dropout, ["y4", "y8"]] = np.nan
        rows.loc[(rows.y4 > 650) & (rng.random_sample(n) < 0.4), "y8"] = np.nan
    else:
        rows.loc[dropout, "y"] = np.nan
    rows["known_sex"] = rows.sex
    rows["sex"] = rows.sex.mask((rng.random_sample(n) < 0.1) & ("impute" in options))
    if copied:
        rows = pd.concat([rows.assign(arm=at, site=arms * site + at if by_cluster else site) for at in range(arms)])
    return rows.assign(id=np.arange(len(rows))).reset_index(drop=True)


def history(rows, options):
    """Three studies with the mean outcome of these controls, among those for whom the analysis stands."""
    seen = rows[(rows.arm == 0) & rows.y.notna()]
    mean = seen.y.mean()
    if "impute" in options and {"adjust", "candidates"} & set(options):
        older = (rows.x > 60).mean()  # dropout goes by that alone
        mean = np.average(seen.y.groupby(seen.x > 60).mean(), weights=[1 - older, older])
    if seen.y.max() <= 1:
        return [{"events": round(mean * total), "total": total} for total in (200, 300, 500)]
    return [{"mean": float(mean), "sd": float(seen.y.std()), "n": n} for n in (200, 300, 500)]


def plan(outcome, options, like=None):
    """The text of a plan with the weak prior alone. Any history matches the controls in the rows `like`."""
    keys = {"column": "y", "better": "lower"} | OUTCOMES[outcome]
    for option in options:
        keys |= OPTIONS[option]
    borrow = keys.pop("borrow", None)
    keys["priors"] = {"weak": {"borrow": borrow | {"studies": history(like, options)}} if borrow else {}}
    tables = {
        "study": {"title": "An awkward trial", "simulated": True},
        "data": {"file": "data.csv", "id": "id"},
        "arms": {"column": "arm", "control": 0},
        "outcomes": {"y": keys},
    }
    return "".join(f"{key} = {toml(each)}\n" for key, each in tables.items())


def write(folder, text, rows):
    rows.to_csv(folder / "data.csv", index=False)
    if "y" not in rows:
        visits = pd.wide_to_long(rows, "y", i="id", j="week").reset_index()
        visits[["id", "week", "y"]].to_csv(folder / "visits.csv", index=False)
    (folder / "plan.toml").write_text(text)
    return folder / "plan.toml"
