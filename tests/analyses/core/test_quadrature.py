import pytest
from scipy import special, stats

from analyses.core.quadrature import GAUSS_HERMITE, NORMAL_GRID


@pytest.mark.parametrize("power", [0, 2, 8, 16])
def test_gauss_hermite_gives_the_normal_moments(power):
    nodes, weights = GAUSS_HERMITE
    assert weights @ nodes**power == pytest.approx(stats.norm.moment(power))


def test_the_grid_averages_a_steep_risk():
    nodes, weights = NORMAL_GRID
    assert weights @ special.expit(1 + 4 * nodes) == pytest.approx(
        stats.norm.expect(lambda z: special.expit(1 + 4 * z)), abs=1e-4
    )
