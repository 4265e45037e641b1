import numpy as np
import pytest
from scipy import stats

from analyses.core.design_matrix import Design
from analyses.core.distributions import Normal
from analyses.core.likelihood_curve import LikelihoodCurve
from analyses.engine.fit import Effect
from analyses.engine.joint import JointPosterior
from analyses.methods.imputation import ImputationDraw, chained_equations, pool, pool_effects
from analyses.models.linear import Linear
from tests.analyses.support import fitted, table


def test_chained_equations_fill_gaps_with_values_that_occur_and_fit():
    rng = np.random.default_rng(0)
    x = rng.normal(size=300)
    truth = [2 * x + rng.normal(0, 0.01, 300), np.repeat([3.0, 5, 9], 100)]
    columns = [np.where(np.arange(300) % 10 == at, np.nan, each) for at, each in enumerate(truth)]
    known = np.column_stack([x, np.eye(3)[np.arange(300) // 100]])
    measured, category = chained_equations(columns, [False, True], known, rng)
    assert np.isin(measured, columns[0]).all()
    assert np.median(np.abs(measured - truth[0])[::10]) == pytest.approx(0, abs=0.1)
    assert category.tolist() == truth[1].tolist()


def test_imputed_outcomes_follow_the_posterior_predictive_and_ignore_the_stand_ins():
    rng, arm, seen = np.random.default_rng(0), np.arange(400) % 2, np.arange(400) < 40
    whole = Linear(Design.of(arm, 2), np.where(seen, rng.normal(3 * arm), 1e3))
    like = JointPosterior.with_defaults(whole.subset(seen, np.ones(40)))
    means = [
        ImputationDraw.given(whole, seen, like, rng).outcomes(whole, 2.0 * arm, rng)[1::2].mean() for _ in range(80)
    ]
    treated, sd = whole.y[1:40:2], np.sqrt(whole.y[:40].reshape(20, 2).var(axis=0, ddof=1).mean())
    assert np.mean(means) == pytest.approx(treated.mean() + 2, abs=0.08)
    assert np.std(means) == pytest.approx(sd * np.sqrt(1 / 20 + 1 / 200), rel=0.25)


def test_pooled_posteriors_have_rubins_variance_however_their_evidence_differs():
    prior, curves = (
        Normal(0, 1),
        [LikelihoodCurve.of(stats.norm(each, 1).logpdf, np.linspace(-8, 8, 41)) for each in (0, 3)],
    )
    pooled = pool_effects([Effect(prior, curve, *curve.posterior(prior)) for curve in curves]).posterior
    assert (pooled.mean, pooled.sd**2) == pytest.approx((0.75, 0.5 + 0.75**2), abs=1e-4)


def test_the_scatter_between_imputations_is_monte_carlo_error():
    fits = [fitted(table((20, 100), (events, 100))) for events in (10, 16)]
    first, second = (each.effects[1].posterior.mean for each in fits)
    found = pool(fits).chains
    assert found.written[..., 1].mean() == pytest.approx((first + second) / 2, abs=0.01)
    assert found.diagnostics[1].mcse == pytest.approx((second - first) / 2, abs=0.01)
    assert found.diagnostics[1].ess == pytest.approx(sum(each.chains.diagnostics[1].ess for each in fits))
