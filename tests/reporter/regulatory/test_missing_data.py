"""How far unseen outcomes must depart from the seen ones to change a conclusion."""

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

from tests.support import WEAK, binary, continuous, measurements, plan, two_by_two


def test_a_mean_tips_where_its_formula_says(appendix):
    rows = measurements(120, effect=-6).assign(
        y=lambda rows: rows.y.mask(rows.id.isin([*range(2, 26, 2), *range(1, 30, 2)]))
    )
    results = appendix(continuous(WEAK + "success = { probability = 0.975 }"), rows)
    e, (treated, control) = results.estimates[0], results.departures
    assert (treated.missing, treated.worse, control.missing, control.worse) == (12, True, 15, False)
    for moved, share in ((treated.shift, 0.2), (-control.shift, 0.25)):
        sd = np.hypot(e.sd, moved * np.sqrt(share * (1 - share) / 60))
        assert stats.norm.cdf(0, e.mean + share * moved, sd) == pytest.approx(0.975, abs=0.001)


@pytest.mark.parametrize("measure", ["odds_ratio", "risk_ratio"])
def test_a_risk_tips_where_draws_of_the_mixture_do(appendix, measure):
    rows = two_by_two((45, 100), (25, 125)).assign(y=lambda rows: rows.y.mask(rows.index >= 200))
    flat = "priors.p = { effect = { mean = 0, sd = 50 }, intercept = { mean = 0, sd = 50, centered = true } }"
    (found,), rng = appendix(binary(f'measure = "{measure}"\n{flat}'), rows).departures, np.random.default_rng(0)
    control, treated, share = rng.beta([45, 25, 25], [55, 75, 100], (400_000, 3)).T
    weights = np.where(measure == "risk_ratio", 2 - control - treated, 1)  # flat on that model's own scale
    mixed = treated + share * (special.expit(special.logit(treated) + np.log(found.shift)) - treated)
    assert np.average(mixed < control, weights=weights) == pytest.approx(0.95, abs=0.007)


def test_ordered_levels_tip_about_where_the_completed_data_do(appendix):
    text = plan('type = "ordinal"\nlevels = [0, 1, 2, 3]\nlabel = "grade"', "priors.p.effect = { mean = 0, sd = 5 }")

    def rows(treated, missing=0):
        y = np.r_[np.repeat(range(4), [30, 60, 90, 120]), np.repeat(range(4), treated), [np.nan] * missing]
        return pd.DataFrame({"arm": np.where(np.arange(len(y)) < 300, "placebo", "drug"), "y": y})

    seen = np.array([45, 65, 80, 80])
    (found,) = appendix(text, rows(seen, 30)).departures
    below = special.expit(special.logit(np.cumsum(seen)[:-1] / 270) - np.log(found.shift))
    completed = seen + np.diff(np.round(30 * below), prepend=0, append=30).astype(int)
    assert appendix(text, rows(completed)).estimates[0].p_benefit == pytest.approx(0.95, abs=0.02)


@pytest.mark.parametrize("measure", ["odds_ratio", "risk_ratio"])
@pytest.mark.parametrize("treated", [60, 90])
def test_departures_are_judged_on_the_margins_own_measure(appendix, measure, treated):
    """Against draws of the two risks, and of the unseen outcomes given them."""
    rows = pd.concat([two_by_two((90, 300), (treated, 300)), two_by_two((0, 100), (0, 100)).assign(y=np.nan)])
    criterion = 'success = { probability = 0.975, aim = "non_inferiority", margin = { risk_difference = 0.1 } }'
    rng, found = (
        np.random.default_rng(0),
        appendix(binary(f'{WEAK}measure = "{measure}"\n{criterion}'), rows).departures,
    )
    assert found[0].shift is not None
    for each in found:
        risks = {"placebo": rng.beta(90, 210, 200_000), "drug": rng.beta(treated, 300 - treated, 200_000)}
        seen, share = risks[each.shifted], rng.beta(100, 300, 200_000)
        risks[each.shifted] = seen + share * (
            special.expit(special.logit(seen) + np.log(each.shift or 1 / each.reach)) - seen
        )
        p = (risks["drug"] - risks["placebo"] < 0.1).mean()
        assert p == pytest.approx(0.975, abs=0.005) if each.shift else p > 0.975


def test_an_imputed_covariate_is_no_unseen_outcome(appendix):
    keys = 'adjust = ["age"]\nprimary_model = "adjusted"\nmissing = { method = "impute", imputations = 5 }'
    assert appendix(continuous(WEAK + keys), measurements().assign(age=lambda d: d.age.mask(d.id < 9))).departures == []
