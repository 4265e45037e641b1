"""Proof that tests can fail: each wrong edit is made to a copy of the source, and the test beside it must then fail.

Usage: python -m tests.studies.mutations [WORD ...]. With words, only the edits whose names hold one of them are tried.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.support import ROOT, SHARED


class Mutation(NamedTuple):
    name: str
    file: str
    old: str  # which must occur exactly once
    new: str
    test: str  # as pytest names it


R = "tests/known_answers/test_against_r.py::test_"
FORMULA = "tests/known_answers/test_against_formulas.py::test_"
RANKS = "tests/studies/test_calibration.py::test_true_values_have_uniform_ranks"
GRADIENT = "tests/analyses/models/test_gradients.py::test_"
VARIED = "tests/studies/test_documents.py::test_"
STORED = "tests/reporter/results/test_stored_formats.py::test_"
RATIO = FORMULA + "a_published_ratio_with_its_priors_odds_and_tipping_points"
RATE = FORMULA + "the_size_the_induced_difference_and_the_departures_of_a_rate"
DESIGN = FORMULA + "every_operating_characteristic_of_a_small_design_by_enumeration"
BOARD = FORMULA + "a_boards_estimate_and_guidelines_rest_on_the_outcomes_due_by_each_day"
SURVIVAL = "tests/known_answers/test_survival.py::test_"
VISITS = "tests/known_answers/test_visits.py::test_"
BORROWING = "tests/known_answers/test_borrowing.py::test_"
TABLES = R + "the_baseline_table_and_the_harms"

# fmt: off
MUTATIONS = [
    # Estimates
    Mutation("rate difference flipped", "analyses/models/counts.py",
             "rates[:, arm] - rates[:, 0]", "rates[:, 0] - rates[:, arm]", R + "a_regression[poisson]"),
    Mutation("rates 5% high", "analyses/models/counts.py",
             "of_arm=True): rates[:, arm]", "of_arm=True): 1.05 * rates[:, arm]",
             R + "a_regression[negative_binomial]"),
    Mutation("risk difference 10% large", "analyses/models/logistic.py",
             "= risks[:, arm] - risks[:, 0]", "= 1.1 * (risks[:, arm] - risks[:, 0])", R + "a_regression[binary]"),
    Mutation("risk ratio of the wrong arm", "analyses/models/logistic.py",
             "np.log(risks[:, arm])", "np.log(risks[:, 1])", R + "a_regression[binary]"),
    Mutation("risks not averaged over clusters", "analyses/models/regression.py",
             "node * block[:, -1:]", "0 * block[:, -1:]", R + "a_regression[binary_by_site]"),
    Mutation("variance between clusters doubled", "analyses/models/linear.py",
             "variance + sizes * between", "variance + 2 * sizes * between", R + "a_regression[normal_by_site]"),
    Mutation("odds ratio of the risk ratio model 10% large", "analyses/models/relative_risk.py",
             ": self._log_odds(theta)}", ": 1.1 * self._log_odds(theta)}",
             FORMULA + "the_risk_ratio_model_on_its_other_measures"),
    Mutation("ratios to the base 2", "reporter/estimation/posteriors.py",
             "np.exp(np.clip(own[key]", "np.exp2(np.clip(own[key]", R + "a_regression[lognormal]"),
    Mutation("median for the mean ratio", "reporter/estimation/posteriors.py",
             "is None else values[point]", 'is None else values["median"]',
             FORMULA + "a_ratio_on_its_own_scale_has_the_log_normals_summaries"),
    Mutation("level of the plan ignored", "reporter/estimation/posteriors.py",
             "density.eti(level)", "density.eti(0.95)", R + "the_posterior_at_each_visit_against_gls"),
    Mutation("parameters a fifth of an SD high", "reporter/estimation/computation.py",
             "point=density.median", "point=density.median + 0.2 * density.spread", R + "a_regression[student]"),
    Mutation("restricted mean difference doubled", "analyses/models/survival/cox.py",
             ": SurvivalCurves.restricted_mean}", ": lambda *each: 2 * SurvivalCurves.restricted_mean(*each)}",
             SURVIVAL + "curves_that_cross_give_the_differences_of_kaplan_and_meier"),
    Mutation("survival difference at half the time", "analyses/models/survival/cox.py",
             ": SurvivalCurves.at,", ": lambda curve, time: curve.at(time / 2),", SURVIVAL + "so_do_ten_events"),
    Mutation("heavy ties by Efron's method", "analyses/models/survival/risk_sets.py",
             "HEAVY_TIES = 0.1", "HEAVY_TIES = 1.0",
             SURVIVAL + "times_seen_only_at_visits_give_the_estimate_of_the_grouped_model"),
    Mutation("median at the start of a flat half", "analyses/classical/kaplan_meier.py",
             "float(reached[0] + passed[0]) / 2", "float(reached[0])", SURVIVAL + "the_rule_for_a_median"),
    Mutation("REML's standard errors doubled", "analyses/models/repeated/reml.py",
             "np.sqrt(variances[0])", "2 * np.sqrt(variances[0])",
             VISITS + "reml_is_that_of_mmrm_whatever_the_scale_of_each_visit"),
    Mutation("Satterthwaite's degrees of freedom halved", "analyses/models/repeated/reml.py",
             "df = 2 * ", "df = ", VISITS + "reml_is_that_of_mmrm_whatever_the_scale_of_each_visit"),
    Mutation("weight of a power prior ignored", "analyses/methods/borrowing.py",
             "+ weight * np.sum(", "+ np.sum(", BORROWING + "a_power_prior_counts_each_control_at_its_weight"),
    Mutation("history on the conditional intercept", "analyses/engine/joint.py",
             'self.model.marginal_intercept if self.intercept == "control" else None', "None",
             BORROWING + "history_informs_the_marginal_risk_of_an_adjusted_model"),
    Mutation("history left out of the effective size", "reporter/regulatory/prior_implications.py",
             "own + (historical or 0)", "own", BORROWING + "conflict_and_the_effective_size_are_of_what_is_borrowed"),
    Mutation("subgroups unadjusted", "reporter/estimation/subgroups.py",
             "arms=2).without", "arms=2, covariates=0 * design.covariates).without",
             BORROWING + "subgroups_use_the_primary_model"),
    Mutation("one imputation taken for all", "reporter/estimation/outcome.py",
             "pool(fits) if completions else fits[0]", "fits[0]",
             FORMULA + "imputed_outcomes_add_nothing_to_the_model_that_imputed_them"),
    Mutation("narrow default on ordinal covariates", "analyses/models/row_model.py",
             "STRETCHED_INTERCEPT_SD = 5.0, 10.0", "STRETCHED_INTERCEPT_SD = 0.5, 10.0",
             "tests/studies/test_options.py::test_the_estimate_is_near_the_established_tools[ordinal, adjust]"),
    # Probabilities and Bayes factors
    Mutation("Bayes factor to the base 2", "reporter/estimation/contrasts.py",
             "/ math.log(10)", "/ math.log(2)", R + "a_regression[normal]"),
    Mutation("important harm at twice the size", "reporter/plan/outcomes/base.py",
             "+ sign * size", '+ sign * size * (2 if side == "harm" else 1)', R + "a_regression[binary]"),
    Mutation("non-inferiority judged as superiority", "reporter/plan/outcomes/base.py",
             'if aim == "superiority" else -1', 'if aim != "equivalence" else -1', R + "a_regression[binary]"),
    Mutation("equivalence on one side", "reporter/plan/outcomes/base.py",
             "(-margin.size, margin.size) if", "claim.region if", R + "a_regression[normal]"),
    Mutation("posterior odds without the prior odds", "reporter/estimation/evidence.py",
             "prior_benefit - prior_harm + benefit - harm", "benefit - harm", RATIO),
    Mutation("range at the tipping point too narrow", "reporter/estimation/tipping_points.py",
             "side * WIDE_RANGE_SDS", "side * 1.645", RATIO),
    Mutation("weights of prior and data swapped", "reporter/estimation/comparators.py",
             "data_weight=weight, prior_weight=1 - weight", "data_weight=1 - weight, prior_weight=weight",
             FORMULA + "a_proportion"),
    Mutation("effective parameters doubled", "analyses/methods/model_selection.py",
             "deviance + effective, effective,", "deviance + effective, 2 * effective,",
             FORMULA + "each_candidates_probability_effect_and_effective_parameters"),
    Mutation("negative likelihood ratio wrong", "reporter/estimation/diagnostic_tests.py",
             "(1 - sensitivity) / specificity", "(1 - specificity) / sensitivity", FORMULA + "a_diagnostic_test"),
    # Classical estimates
    Mutation("Wald errors 2% large", "analyses/classical/maximum_likelihood.py",
             "np.linalg.norm(written @ peak.root[0], axis=1)", "1.02 * np.linalg.norm(written @ peak.root[0], axis=1)",
             R + "proportional_odds_against_polr"),
    Mutation("least squares with too many degrees of freedom", "analyses/models/linear.py",
             "df = self.design.size - self.width", "df = self.design.size", R + "a_regression[normal]"),
    Mutation("normal interval for a t interval", "analyses/models/one_parameter.py",
             "self._error.central(level)[1] / self.se", "1.96", FORMULA + "a_mean"),
    Mutation("half the augmented cases", "reporter/estimation/comparators.py",
             "cases=2 /", "cases=1 /", FORMULA + "the_augmented_estimate_is_printed_with_its_wald_interval"),
    Mutation("gap from another tool flipped", "reporter/estimation/external_draws.py",
             "theirs.density.median - posterior.median", "posterior.median - theirs.density.median",
             FORMULA + "another_tools_gap_and_spread"),
    # What was observed
    Mutation("baseline SD over n", "reporter/estimation/baseline.py",
             "ddof=1", "ddof=0", TABLES),
    Mutation("other quartiles", "reporter/estimation/baseline.py",
             '"averaged_inverted_cdf"', '"linear"', TABLES),
    Mutation("median for the geometric mean", "reporter/outcomes/continuous.py",
             "np.exp(y.mean())", "np.exp(np.median(y))", R + "a_regression[lognormal]"),
    Mutation("events counted as participants", "reporter/estimation/harms.py",
             "set(persons) if people", "persons if people", TABLES),
    Mutation("harms shrunk too far", "analyses/methods/safety_signals.py",
             "+ (scale / SPREAD_SCALE)", "+ 9 * (scale / SPREAD_SCALE)", TABLES),
    # Checks, priors and missing data
    Mutation("predictive check on the wrong side", "analyses/checks/predictive_checks.py",
             "values >= observed[name]", "values <= observed[name]", R + "a_regression[normal]"),
    Mutation("prior predictive range of 90%", "analyses/checks/predictive_checks.py",
             "None), PRIOR_TAILS", "None), [0.05, 0.95]", FORMULA + "the_mean_that_normal_priors_predict"),
    Mutation("effective size of one arm", "reporter/regulatory/prior_implications.py",
             "contrast.involves(rows.design.arm)", "rows.design.arm == 0", RATE),
    Mutation("unseen share too large", "reporter/regulatory/missing_data.py",
             "missing[arm] / sizes[arm]", "missing[arm] / (sizes[arm] - missing[arm])", RATE),
    # Monitoring and simulation
    Mutation("guideline's probability flipped", "reporter/monitoring/guidelines.py",
             "value=value,", "value=value and 1 - value,", BOARD),
    Mutation("simulated bias flipped", "reporter/simulation/decisions.py",
             "posterior.quantile(0.5) - true", "true - posterior.quantile(0.5)", DESIGN),
    Mutation("non-binding error rate with the rules", "reporter/simulation/characteristics.py",
             "team.run(design.nonbinding,", "team.run(design,", DESIGN),
    Mutation("simulated intervals at 90%", "reporter/simulation/decisions.py",
             "posterior.interval(report.level,", "posterior.interval(0.9,",
             FORMULA + "the_power_for_a_ratio_of_rates_or_geometric_means"),
    # Calibration, gradients and the proofreader
    Mutation("probit for the logit link", "analyses/models/logistic.py",
             "-softplus(self._sign * eta)\n\n    def scores(self, eta: Array, extras: Array, weights: Array)"
             " -> tuple[Array, Array]:\n        return -self._sign * logistic(self._sign * eta)",
             "-softplus(1.7 * self._sign * eta)\n\n    def scores(self, eta, extras, weights):\n"
             "        return -1.7 * self._sign * logistic(1.7 * self._sign * eta)", RANKS + "[logistic]"),
    Mutation("gradient of the risk ratio model", "analyses/models/relative_risk.py",
             "(treated - control) / total", "treated - control",
             GRADIENT + "the_gradient_is_the_slope_of_the_density[built-risk ratio]"),
    Mutation("a model with no gradient test", "analyses/models/student.py",
             "rng.standard_t(extras[:, 1:], eta.shape)\n",
             "rng.standard_t(extras[:, 1:], eta.shape)\n\n\nclass Cauchy(Student):\n    pass\n",
             GRADIENT + "no_model_is_left_out"),
    Mutation("percentages printed 1% low", "reporter/results/rounding.py",
             "100 * probability,", "99 * probability,", VARIED + "a_varied_trial_gives_a_sound_document[17]"),
    Mutation("proofreader ignores the percent sign", "tests/proofreading.py",
             "(near & (percents == percent))", "near",
             VARIED + "few_wrong_percentages_would_pass_in_a_long_manuscript"),
    # What is stored, and its bytes
    Mutation("a stored field dropped on reading", "reporter/results/estimates.py",
             "bf_grade: Grade | None = None", "bf_grade: Grade | None = Field(None, exclude=True)",
             STORED + "every_stored_value_is_still_there_after_reading"),
    Mutation("fonts subset by WeasyPrint", "reporter/render/pdf.py",
             "pages.fonts = SubsetFonts()", "pass", "tests/reporter/render/test_pdf.py"),
]
# fmt: on


def attempt(mutation):
    """The word "caught" if an assertion of its test fails after the edit; or else what went wrong."""
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(ROOT, Path(folder, "copy"), ignore=shutil.ignore_patterns(".*", "output", "__pycache__"))
        if SHARED.is_dir():
            Path(folder, SHARED.name).symlink_to(SHARED)
        source = (copy / mutation.file).read_text("utf-8")
        if source.count(mutation.old) != 1:
            return f"its text occurs {source.count(mutation.old)} times"
        (copy / mutation.file).write_text(source.replace(mutation.old, mutation.new), "utf-8")
        done = run_tests(copy, [mutation.test])
    if done.returncode == pytest.ExitCode.OK:
        return "MISSED"
    by_assertion = done.returncode == pytest.ExitCode.TESTS_FAILED and "AssertionError" in done.stdout
    return "caught" if by_assertion else f"failed, but on no assertion: {done.stdout[-500:]}"


def run_tests(root, tests):
    command = [sys.executable, "-m", "pytest", "-q", "-x", "--tb=native", "-p", "no:cacheprovider", *tests]
    environment = os.environ | {"PYTHONPATH": str(root)}
    return subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True, check=False)


if __name__ == "__main__":
    chosen = [each for each in MUTATIONS if any(word in each.name for word in sys.argv[1:] or [""])]
    if (unedited := run_tests(ROOT, sorted({each.test for each in chosen}))).returncode:
        sys.exit(f"The tests fail before any edit:\n{unedited.stdout}{unedited.stderr}")
    caught = 0
    for mutation in chosen:
        print(f"{mutation.name}: {(outcome := attempt(mutation))}", flush=True)
        caught += outcome == "caught"
    print(f"{caught} of {len(chosen)} wrong edits were caught")
    sys.exit(caught < len(chosen))
