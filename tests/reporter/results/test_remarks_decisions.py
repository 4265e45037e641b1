"""What is said of an outcome's results taken together. The records hold only the fields that matter."""

from types import SimpleNamespace as Fields

import pytest

from reporter.results.estimates import Finding
from reporter.results.record import Chance, ParameterName
from reporter.results.remarks import Conflict, remark

RULES = {"high_probability": 0.95, "low_probability": 0.05, "prior_pull": 0.25}
SUBJECT = {"outcome": "y", "arm": "drug"}


def estimate(prior, point=2.0, model="adjusted", n=50, p_benefit=0.99):
    where = {"measure": "mean_difference", "visit": None, "subgroup": None, "model": model, "prior": prior}
    return Fields(**SUBJECT, **where, point=point, decimals=1, n=n, p_benefit=p_benefit, p_harm=1 - p_benefit)


def conclusion(verdict="benefit", doubtful=0.96, hopeful=0.99):
    low, high = (Chance(p=p, mcse=0, decimals=1) for p in (doubtful, hopeful))
    return Fields(**SUBJECT, verdict=verdict, doubtful_prior="b", hopeful_prior="a", p_doubtful=low, p_hopeful=high)


def remarks(estimates=(), conclusions=(), findings=(), success=None):
    models = {"primary_model": "adjusted", "sets": [Fields(model="unadjusted"), Fields(model="adjusted")]}
    plan = {"measure": "mean_difference", "primary_visit": None, "imputations": 0, "success": success}
    outcome = Fields(key="y", priors=[Fields(key=key) for key in "abc"], **models, **plan)
    return remark([outcome], estimates, conclusions, findings, RULES)[0]


@pytest.mark.parametrize(("other", "differs"), [(1.96, False), (1.94, True)])
def test_estimates_differ_only_in_the_digits_that_are_printed(other, differs):
    (said,) = remarks([estimate("a"), estimate("b", other), estimate("a", -9, "unadjusted")]).arms
    assert (said.estimates.lowest.prior, said.estimates.highest.prior, said.estimates.differs) == ("b", "a", differs)
    assert (said.claim, said.probabilities) == (None, None)


@pytest.mark.parametrize(("ends", "differs"), [((0.9896, 0.9904), False), ((0.9499, 0.9501), True)])
def test_probabilities_differ_likewise_and_always_across_a_threshold(ends, differs):
    (said,) = remarks([estimate("a"), estimate("b")], [conclusion("benefit", *ends)]).arms
    assert (said.claim, said.probabilities.differs) == ("benefit", differs)


def test_the_range_is_that_of_harm_if_harm_is_probable_unless_there_is_a_margin():
    records = [estimate("a", p_benefit=0.03), estimate("b", p_benefit=0.01)], [conclusion("harm", 0.01, 0.03)]
    (said,) = remarks(*records).arms
    assert (said.claim, said.probabilities.lowest.prior, said.probabilities.highest.value) == ("harm", "a", 0.99)
    (said,) = remarks(*records, success=Fields(probability=0.9, margin=True)).arms
    assert (said.claim, said.probabilities.lowest.prior, said.probabilities.highest.value) == ("criterion", "b", 0.03)


@pytest.mark.parametrize(
    ("verdict", "n", "p", "expected"),
    [
        ("benefit", 50, 0.95, (False, False)),
        ("benefit", 52, 0.94, (True, True)),
        ("uncertain", 50, 0.5, (False, False)),
    ],
)
def test_what_the_other_model_changes(verdict, n, p, expected):
    estimates = [estimate("a"), estimate("a", 2, "unadjusted", n, p), estimate("a", 2, "averaged", 9, 0.1)]
    (said,) = remarks(estimates, [conclusion(verdict)]).arms
    assert (said.other_model_changes_n, said.other_model_loses_verdict) == expected


def test_a_conflict_is_quoted_from_the_primary_model_where_it_has_one():
    def found(prior, model, p, **more):
        return Finding(kind="prior_data_conflict", prior=prior, model=model, details={"p": p}, **SUBJECT, **more)

    history = found("a", "adjusted", 0.049, parameters=[ParameterName(role="intercept")])
    findings = [found("c", "unadjusted", 0.02), found("b", "unadjusted", 0.04), found("b", "adjusted", 0.01), history]
    both = Conflict(priors=["b", "c"], arms=["drug"], model=None, p=0.02, posteriors=2)
    assert remarks(findings=findings).conflict == both
    assert remarks(findings=findings[:1]).conflict.model == "unadjusted"
    assert remarks(findings=[history]).conflict is None


def test_priors_that_were_informative_for_the_same_parameters_go_together():
    def found(prior, role, pull):
        more = {"parameters": [ParameterName(role=role)], "details": {"pull": [pull], "share": [0.4]}}
        return Finding(kind="informative_nuisance_prior", outcome="y", model="adjusted", prior=prior, **more)

    findings = [found("a", "intercept", 0.3), found("b", "residual_sd", 0.25), found("c", "intercept", 0.1)]
    said = [(each.priors, each.by, each.amount) for each in remarks(findings=findings).influences]
    assert said == [(["a", "c"], "pull", 0.3), (["b"], "share", 0.4)]


@pytest.mark.parametrize(("second", "differ"), [("zeros", False), ("dispersion", True)])
def test_whether_two_models_fit_poorly_in_different_ways(second, differ):
    findings = [Finding(kind="poor_fit", outcome="y", details={"features": [each]}) for each in ("zeros", second)]
    assert remarks(findings=findings).misfits_differ == differ
