"""The model that each type of outcome gets."""

import numpy as np
import pytest
import statsmodels.api as sm

from tests.outcomes import ORDINAL, ROWS, SURVIVAL, rows
from tests.support import WEAK, plan


def test_the_classical_hazard_ratio_is_that_of_cox_regression(run):
    data = rows("time", y=np.ceil(ROWS.time))
    theirs = sm.PHReg(data.y, data[["t"]], data.status, ties="efron").fit()
    ours = run(plan(SURVIVAL, WEAK), data).results.classical[0]
    assert (np.log(ours.point), ours.se) == pytest.approx((theirs.params[0], theirs.bse[0]), rel=1e-3)


def test_empty_ordinal_levels_barely_move_the_odds_ratio(run):
    padded, bare = (
        run(plan(each, WEAK), rows("level")) for each in (ORDINAL, ORDINAL.replace("0, ", "").replace(", 6", ""))
    )
    assert padded.estimate().median == pytest.approx(bare.estimate().median, rel=0.02)
