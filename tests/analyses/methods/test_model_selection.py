import numpy as np
import pytest
from scipy import stats

from analyses.core.design_matrix import Design
from analyses.methods.model_selection import criteria
from analyses.models.linear import Linear


def test_two_normal_means_with_a_known_sd_have_their_exact_criteria():
    rng, arm = np.random.default_rng(0), np.arange(40) % 2
    model = Linear(Design.of(arm, 2), y := rng.normal(arm))
    means = np.bincount(arm, y) / 20
    control, treated = rng.normal(means, 20**-0.5, (4000, 2)).T
    found = criteria(model, np.column_stack([(control + treated) / 2, treated - control, np.ones(4000)]))
    assert found.effective_parameters == pytest.approx(2, abs=0.1)
    assert found.dic == pytest.approx(4 - 2 * stats.norm.logpdf(y, means[arm]).sum(), abs=0.2)
    assert found.elpd == pytest.approx(
        stats.norm.logpdf(y, (20 * means[arm] - y) / 19, (20 / 19) ** 0.5).sum(), abs=0.1
    )
    assert found.unreliable == 0
