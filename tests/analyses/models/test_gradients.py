"""Every likelihood's gradient, against differences of its density."""

import importlib
import inspect
import pkgutil

import numpy as np
import pytest

import analyses
from analyses.engine.model import Model
from reporter.commands.project import Project
from reporter.commands.validate.reference_models import MODELS as PLANNED
from tests.studies.calibration import MODELS as CALIBRATED
from tests.support import assert_gradient_is_slope

BUILT = {name: case for name, case in CALIBRATED.items() if case}


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """Those of the known-answer plans, and those of the calibration study."""
    plans = {name: each.write(tmp_path_factory.mktemp("plan"), 120) for name, each in PLANNED.items()}
    planned = {
        ("planned", name): Project.read(plan, None).trial.endpoints[0].fullest_set.model for name, plan in plans.items()
    }
    return planned | {("built", name): case(100, np.random.default_rng(1))[0].model for name, case in BUILT.items()}


@pytest.mark.parametrize(
    ("source", "name"), [*(("planned", each) for each in PLANNED), *(("built", each) for each in BUILT)]
)
def test_the_gradient_is_the_slope_of_the_density(models, source, name):
    assert_gradient_is_slope(models[source, name].compact, "centered", 1e-3)


def test_no_model_is_left_out(models):
    modules = [importlib.import_module(each.name) for each in pkgutil.walk_packages(analyses.__path__, "analyses.")]
    classes = {each for module in modules for _, each in inspect.getmembers(module, inspect.isclass)}
    likelihoods = {each for each in classes if issubclass(each, Model) and not inspect.isabstract(each)}
    assert likelihoods == {type(each) for each in models.values()}
