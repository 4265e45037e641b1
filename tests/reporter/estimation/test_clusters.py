"""Trials that randomize clusters."""

import numpy as np
import pytest

from tests.support import WEAK, continuous, measurements


def test_clustering_widens_the_interval_of_a_cluster_randomized_trial(run):
    rng = np.random.default_rng(1)
    site = np.arange(240) % 12
    data = measurements(240).assign(site=site, y=lambda d: d.y + rng.normal(0, 8, 12)[site])
    plain, clustered = (run(continuous(WEAK + more), data).estimate() for more in ("", 'cluster = "site"'))
    between = data.groupby(["arm", "site"]).y.mean().groupby("arm")
    assert clustered.sd > 2 * plain.sd
    assert clustered.sd == pytest.approx(np.sqrt((between.var() / 6).sum()), rel=0.15)


def test_subgroups_within_randomized_clusters_are_refused(run, refusal):
    data = measurements(240).assign(site=np.arange(240) % 12, region=lambda d: d.site // 6)
    assert "sex varies within the randomized clusters" in refusal(
        continuous('cluster = "site"\nsubgroups = ["sex"]'), data
    )
    assert run(continuous(WEAK + 'cluster = "site"\nsubgroups = ["region"]'), data).results.subgroups
