"""Who runs a simulation, and what is kept of it, changes no result."""

import shutil

import pytest

import reporter
from tests.designs import SMALL, design, simulate
from tests.support import binary, two_by_two


@pytest.mark.slow
def test_any_workers_give_the_same_result(tmp_path):
    from distributed import LocalCluster

    text, folders = design("continuous", 5000, more="power_curves = false"), [tmp_path / name for name in "abc"]
    for folder in folders:
        folder.mkdir()
    alone = simulate(folders[0], text, workers=1)
    assert simulate(folders[1], text, workers=3) == alone
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        assert simulate(folders[2], text, scheduler=cluster.scheduler_address) == alone
        assert cluster.scheduler.n_tasks >= 9


def test_an_interrupted_run_loses_no_finished_scenario(tmp_path):
    steps = []

    def interrupt(step):
        if "hoped" in step:
            raise KeyboardInterrupt

    text = design("continuous")
    with pytest.raises(KeyboardInterrupt):
        simulate(tmp_path, text, progress=interrupt)
    resumed = simulate(tmp_path, text, progress=steps.append)
    assert [step for step in steps if "null" in step] == []
    assert simulate(tmp_path, text.replace("sd = 4", "sd = 1")).scenarios[0] != resumed.scenarios[0]
    shutil.rmtree(tmp_path / "out")
    assert simulate(tmp_path, text) == resumed


def test_a_curve_is_not_reused_under_other_default_priors(tmp_path):
    text = design("log-normal").replace("lognormal", "normal").replace("sd = 2 }", "sd = 0.2, autoscale = true }")
    simulate(tmp_path, text.replace("treatment = 8", "treatment = 11.9"))
    after_another = simulate(tmp_path, text)
    shutil.rmtree(tmp_path / "out")
    assert after_another == simulate(tmp_path, text)


def test_a_simulation_and_a_manuscript_share_a_folder(run):
    report = run(binary(SMALL.replace("20000", "100")), two_by_two((9, 15), (4, 15)))
    reporter.simulate(report.folder.parent / "plan.toml", out=report.folder, formats=())
    assert sorted(path.name for path in report.folder.glob("[a-z]*")) == ["results.json", "simulation.json"]
