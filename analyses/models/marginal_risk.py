"""The control arm's risk in a logistic model, averaged over the covariates and any random intercept.

Historical controls report this risk. Its log odds lies nearer to zero than the intercept does.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from analyses.core.arrays import Array, chebyshev_quadrature, in_blocks, logistic
from analyses.core.design_matrix import Design
from analyses.core.quadrature import NORMAL_GRID

MOST_STEPS = 60


@dataclass(frozen=True, eq=False)
class MarginalRisk:
    """The `MarginalIntercept` of a logistic model: logit(mean of expit(eta)), with everyone as a control."""

    design: Design

    @property
    def _nodes(self) -> tuple[Array, Array]:
        return NORMAL_GRID if self.design.clustered else (np.zeros(1), np.ones(1))

    def _rows(self, covariates: Array) -> Array:
        """The rows of the design matrix for controls with these covariates."""
        arms = np.zeros((len(covariates), self.design.arms - 1))
        return np.column_stack([np.ones(len(covariates)), np.hstack([arms, covariates]) - self.design.means])

    @cached_property
    def _patterns(self) -> Array:
        return self._rows(self.design.covariate_patterns[0])

    def _predictors(self, theta: Array, fixed: Array) -> Array:
        """`eta`, points by nodes by the columns of `fixed`, which is the part without the random intercept."""
        return fixed[:, None] + theta[:, -1:, None] * self._nodes[0][:, None]

    def control_risks(self, theta: Array) -> Array:
        """Each participant's risk as a control, points by rows."""
        rows = self._rows(self.design.covariates)
        return np.asarray(self._nodes[1] @ logistic(self._predictors(theta, theta[:, : rows.shape[1]] @ rows.T)))

    def from_theta(self, theta: Array) -> Array:
        """The log odds of the average risk at each point."""

        def of_block(block: Array) -> Array:
            return np.asarray(special.logit(np.average(self.control_risks(block), axis=1, weights=self.design.weights)))

        return in_blocks(of_block, theta, len(self.design.arm) * len(self._nodes[0]))

    def to_theta(self, points: Array) -> Array:
        """`theta`, from points that hold the average risk's log odds in place of the intercept, by Newton steps."""
        slopes, shares, weights = self._patterns[:, 1:], self.design.covariate_patterns[1], self._nodes[1]

        def of_block(block: Array) -> Array:
            wanted, every = block[:, 0], np.nan_to_num(block[:, 1 : 1 + slopes.shape[1]] @ slopes.T)
            fixed, mass = chebyshev_quadrature(every, shares) if self.design.clustered else (every, shares)
            offsets = self._predictors(block, fixed)
            lower, upper = wanted - offsets.max(axis=(1, 2)), wanted - offsets.min(axis=(1, 2))
            middle = np.vecdot(fixed, mass)
            variance = np.vecdot(weights @ (offsets - middle[:, None, None]) ** 2, mass)
            intercept = np.clip(wanted * np.sqrt(1 + 0.346 * variance) - middle, lower, upper)  # Zeger and others, 1988
            for _ in range(MOST_STEPS):
                risks = logistic(offsets + intercept[:, None, None])
                risk, slope = (np.vecdot(weights @ each, mass) for each in (risks, risks * (1 - risks)))
                excess = special.logit(np.clip(risk, 0, 1)) - wanted
                lower, upper = np.where(excess < 0, intercept, lower), np.where(excess > 0, intercept, upper)
                step = intercept - excess * risk * (1 - risk) / slope
                intercept = np.where((lower <= step) & (step <= upper), step, (lower + upper) / 2)
                if not (np.minimum(np.abs(excess), upper - lower) > 1e-5).any():  # the last step squares the error
                    break
            return np.column_stack([intercept, block[:, 1:]])

        with np.errstate(all="ignore"):
            return in_blocks(of_block, points, len(shares) + 30 * len(weights))

    def chain_rule(self, theta: Array, slopes: Array) -> Array:
        """The gradient by the average risk's log odds and the other parameters, from `slopes` by `theta`."""
        rows, shares, (nodes, weights) = self._patterns, self.design.covariate_patterns[1], self._nodes

        def of_block(block: Array) -> Array:
            """The gradient of the log odds."""
            risks = logistic(self._predictors(block, block[:, : rows.shape[1]] @ rows.T))
            risk, by_eta = risks @ shares @ weights, risks * (1 - risks) * shares
            by_theta = np.column_stack([weights @ by_eta @ rows, by_eta.sum(axis=2) @ (weights * nodes)])
            return np.asarray(by_theta[:, : block.shape[1]] / (risk * (1 - risk))[:, None])

        gradient = in_blocks(of_block, theta, len(rows) * len(weights))
        by_log_odds = slopes[:, :1] / gradient[:, :1]
        return np.hstack([by_log_odds, slopes[:, 1:] - by_log_odds * gradient[:, 1:]])
