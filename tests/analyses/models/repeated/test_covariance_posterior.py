from dataclasses import replace

import numpy as np
import pytest
from scipy import special, stats

from analyses.core.distributions import StudentT
from analyses.engine.joint import JointPosterior
from analyses.models.repeated import inverse_cholesky
from analyses.models.repeated.covariance_posterior import CovariancePosterior
from tests.analyses.support import two_visits

MODEL = two_visits()
JOINT = JointPosterior.with_defaults(MODEL)
MARGINAL, COVARIANCE = CovariancePosterior(JOINT, MODEL), np.array([[1.5, 0.8], [0.8, 2]])
X = inverse_cholesky.from_cholesky(np.linalg.cholesky(COVARIANCE)[None])


def test_the_coefficients_have_their_conjugate_normal_posterior():
    means, sds = np.transpose([prior.moments for prior in JOINT.priors[:4]])
    matrix, noise = np.kron(np.eye(2), MODEL.design.matrix), np.kron(np.linalg.inv(COVARIANCE), np.eye(24))
    covariance = np.linalg.inv(matrix.T @ noise @ matrix + np.diag(sds**-2))
    _, (mean,), (found,) = MARGINAL.integrate_coefficients(X)
    assert found == pytest.approx(covariance)
    assert mean == pytest.approx(covariance @ (matrix.T @ noise @ MODEL.y.T.ravel() + means / sds**2))


def test_each_parabola_times_its_prior_integrates_to_the_marginal_density():
    x = np.linspace(-5, 9, 1401)
    for index, parabola in zip(MODEL.effects, MARGINAL.effect_parabolas(X)[0], strict=True):
        heights = np.polyval(parabola[::-1], x) + JOINT.priors[index].logpdf(x)
        assert special.logsumexp(heights, b=0.01) == pytest.approx(MARGINAL.log_density(X)[0])


def test_a_t_priors_mixing_coordinate_is_a_root_of_a_gamma_precision():
    joint = replace(JOINT, priors=(JOINT.priors[0], StudentT(3, 0, 1), *JOINT.priors[2:]))
    found = CovariancePosterior(joint, MODEL).mixing_log_density(np.column_stack([X, [0.9]]))
    assert found[0] == pytest.approx(stats.gengamma(1.5, 6, scale=1.5 ** (-1 / 6)).logpdf(0.9))
