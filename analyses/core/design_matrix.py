"""The design matrix: who is in which arm and cluster, with which covariates."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from analyses.core.arrays import Array, Index


@dataclass(frozen=True, eq=False)
class Design:
    """The predictors of a model, with one row for each participant or group of like participants."""

    arm: Index  # 0 is control
    arms: int
    covariates: Array  # rows by columns, with categories as indicators
    weights: Array  # how many participants each row stands for
    cluster: Index  # numbered from 0; all 0 where there are no random intercepts
    clustered: bool

    @classmethod
    def of(
        cls,
        arm: Index,
        arms: int,
        covariates: Array | None = None,
        weights: Array | None = None,
        cluster: Index | None = None,
    ) -> Self:
        """A design from any labels of clusters. By default it has none, no covariates, and one participant a row."""
        covariates = np.empty((len(arm), 0)) if covariates is None else covariates
        weights = np.ones(len(arm)) if weights is None else weights
        numbers = np.zeros(len(arm), dtype=int) if cluster is None else np.unique(cluster, return_inverse=True)[1]
        return cls(np.asarray(arm, dtype=int), arms, covariates, weights, numbers, cluster is not None)

    def rows(self, kept: Index, weights: Array) -> Self:
        """The design of the `kept` rows with new weights, and its clusters numbered afresh."""
        cluster = np.unique(self.cluster[kept], return_inverse=True)[1]
        return replace(self, arm=self.arm[kept], covariates=self.covariates[kept], weights=weights, cluster=cluster)

    @property
    def size(self) -> float:
        """The number of participants."""
        return float(self.weights.sum())

    @cached_property
    def membership(self) -> Array:
        """Indicators of arm, rows by arms."""
        return np.eye(self.arms)[self.arm]

    @cached_property
    def cluster_starts(self) -> Index:
        """The first row of each cluster. The rows must be in order of cluster."""
        return np.flatnonzero(np.diff(self.cluster, prepend=-1))

    def cluster_totals(self, by_row: Array) -> Array:
        """Weighted sums of `by_row`, from points by rows to points by clusters. Rows must be in order of cluster."""
        return np.add.reduceat(by_row * self.weights, self.cluster_starts, axis=1)

    @cached_property
    def predictors(self) -> Array:
        """The predictors, rows by columns: an indicator for each treatment arm, then the covariates."""
        return np.column_stack([self.membership[:, 1:], self.covariates])

    @cached_property
    def means(self) -> Array:
        """The mean of each predictor over the participants."""
        return self.weights @ self.predictors / self.size

    @cached_property
    def matrix(self) -> Array:
        """The design matrix: a column of ones, then the centered predictors."""
        return np.asfortranarray(np.column_stack([np.ones(len(self.arm)), self.predictors - self.means]))

    @cached_property
    def covariate_patterns(self) -> tuple[Array, Array]:
        """The distinct rows of covariates, and the share of participants with each."""
        if not self.covariates.size:
            return self.covariates[:1], np.ones(1)
        distinct, place = np.unique(self.covariates, axis=0, return_inverse=True)
        return distinct, np.bincount(place, self.weights) / self.size

    def variance_of_mean(self, values: Array) -> float:
        """The sampling variance of the mean of one value a row: the larger of the usual and the cluster-robust one."""
        deviations = values - np.average(values, weights=self.weights)
        by_cluster = np.bincount(self.cluster, self.weights * deviations)
        return float(max(self.weights @ deviations**2, by_cluster @ by_cluster) / self.size**2)

    def redundant_covariate(self) -> int | None:
        """The first covariate column that is constant, or that the arms and earlier columns determine."""
        centered = self.matrix[:, 1:]
        novelty = np.zeros(centered.shape[1])
        diagonal = np.abs(np.diag(np.linalg.qr(centered, mode="r")))
        novelty[: len(diagonal)] = diagonal
        floor = 1e-6 * np.linalg.norm(centered, axis=0) + 1e-12 * np.linalg.norm(self.predictors, axis=0)
        redundant = np.flatnonzero((novelty <= floor)[self.arms - 1 :])
        return int(redundant[0]) if redundant.size else None

    def without_redundant_covariates(self) -> tuple[Self, list[int]]:
        """The design with each redundant covariate dropped in turn, and the columns that are kept."""
        design, columns = self, list(range(self.covariates.shape[1]))
        while (redundant := design.redundant_covariate()) is not None:
            del columns[redundant]
            design = replace(self, covariates=self.covariates[:, columns])
        return design, columns


def allocate(totals: Index, shares: tuple[float, ...]) -> Index:
    """Whole numbers of participants, totals by arms, that divide each total in these `shares`."""
    return np.asarray(np.diff(np.floor(np.outer(totals, np.cumsum(shares)) + 0.5), prepend=0), dtype=int)
