"""Every allowed pair of options, on data that do not come from the model.

Usage: python -m tests.studies.options [NULL_TRIALS | --record] [WORD ...]

Words narrow it to the designs whose names hold them all. `--record` asks R for the established tools' answers again,
which needs survival, MASS, ordinal, lme4 and mmrm.

An outcome's model counts as an option. So each model is tried alone and with each option, and each two options are
tried together on a normal and a binary outcome. Three things must hold of every design:

1. Arms that are copies of each other give no effect.
2. The estimate lies within a quarter of a standard error of the established tool's.
3. Null trials are declared positive no more often than chance allows.
"""

import json
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from itertools import combinations, islice
from pathlib import Path
from unittest import mock

import numpy as np
from scipy import stats
from threadpoolctl import threadpool_limits

import reporter
from analyses.core.errors import EngineError
from analyses.core.likelihood_curve import average_curves
from analyses.engine import integration, mcmc
from analyses.engine.fit import Effect, fit
from analyses.methods.imputation import pool_effects
from reporter.commands.project import Project
from reporter.estimation.contrasts import AnalysisKey, FittedContrast
from reporter.estimation.imputation import impute
from reporter.estimation.priors import resolve_priors
from reporter.estimation.subgroups import analyze_subgroups
from tests.studies import awkward

ANSWERS = Path(__file__).with_name("options.json")
SIZE, EFFECT = 144, -0.8
NULL_SIZES, NULL_IMPUTATIONS = (48, 96, 192), 8
TOOL_LIMIT = 0.25  # of its standard error
THRESHOLD, ALPHA = 0.975, 0.05  # ALPHA is for all the counts of false positives together
ROUGH = 0.1  # the integration's margin for a verdict, and for imputed clusters, which at full accuracy take too long
EXCLUSIVE = [{"sites", "randomized clusters"}, {"power prior", "meta-analytic prior"}]


@dataclass(frozen=True)
class Design:
    outcome: str
    options: tuple[str, ...] = ()

    def __str__(self):
        return ", ".join([self.outcome, *self.options])

    @property
    def borrows(self):
        return any("borrow" in awkward.OPTIONS[each] for each in self.options)

    @property
    def copied_limit(self):
        """In posterior SDs. History narrows only one arm's skewed posterior, and imputations are random."""
        return 0.05 + 0.1 * self.borrows + 0.25 * ("impute" in self.options)

    def rows(self, n, seed, **how):
        return awkward.participants(self.outcome, self.options, n, seed, **how)

    def write(self, folder, rows, like=None):
        return awkward.write(
            Path(folder), awkward.plan(self.outcome, self.options, rows if like is None else like), rows
        )

    @property
    def is_allowed(self):
        rows = self.rows(SIZE, 0)
        with tempfile.TemporaryDirectory() as folder:
            try:
                Project.read(self.write(folder, rows, rows if "y" in rows else rows.assign(y=rows.y8)), None)
            except reporter.InputError:
                return False
        return True


def designs():
    singles = [Design(outcome, options) for outcome in awkward.OUTCOMES for options in [(), *zip(awkward.OPTIONS)]]
    pairs = [pair for pair in combinations(awkward.OPTIONS, 2) if set(pair) not in EXCLUSIVE]
    paired = [Design(outcome, pair) for outcome in ("normal", "odds ratio") for pair in pairs]
    # These impute only covariates, and so need some.
    paired += [Design(outcome, ("adjust", "impute")) for outcome in ("time to event", "repeated")]
    return [each for each in singles + paired if each.is_allowed]


def main_estimates(results):
    """Of the first treatment arm in the primary and any averaged model, by what each is of."""
    outcome, found = results.outcomes[0], {}
    for each in results.estimates:
        wanted = each.model in (outcome.primary_model, "averaged") and each.visit == outcome.primary_visit
        is_own = each.measure in (results.estimates[0].measure, "survival_difference", "rmst_difference")
        if wanted and is_own and each.arm == results.arms[1].label:
            name = each.subgroup or (each.model if each.model == "averaged" else each.measure)
            found["effect" if name == results.estimates[0].measure else name] = each
    return found


def analyzed(design, rows):
    margin = ROUGH if {"impute", "randomized clusters"} <= set(design.options) else integration.MARGIN
    with tempfile.TemporaryDirectory() as folder, mock.patch.object(integration, "MARGIN", margin):
        return main_estimates(reporter.analyze(design.write(folder, rows), out=Path(folder) / "out"))


def copied_effect(design):
    """The largest, in posterior SDs."""
    estimates = analyzed(design, design.rows(SIZE, 1, copied=True)).values()
    return max(abs(each.median) / (each.sd or np.ptp(each.eti) / 3.92) for each in estimates)


def gap_from_tool(design):
    """The largest, in the tool's standard errors. None where no established tool fits the design."""
    if not (answers := json.loads(ANSWERS.read_text()).get(str(design))):
        return None
    ours = analyzed(design, design.rows(SIZE, 2, effect=EFFECT))
    return max(abs(ours[name].median - estimate) / se for name, (estimate, se) in answers.items())


def below_zero(project):
    """The probability of each main estimate, from the product's own parts but without its checks and summaries."""
    endpoint, rng = project.trial.endpoints[0], np.random.default_rng(0)
    priors, outcome, contrast, found = resolve_priors(endpoint), endpoint.outcome, endpoint.contrasts[0], {}
    key = AnalysisKey(endpoint.key, outcome.primary_model, outcome.primary_prior)
    completions = islice(impute(endpoint, priors, 1), min(endpoint.imputations, NULL_IMPUTATIONS))
    versions = [each.analysis_set(key.model, key.prior) for each in completions] or [endpoint.primary_set]
    prior, index = priors[key.prior], endpoint.primary_set.contrasts[contrast]

    def curve_of(rows, absolute=False):
        return integration.integrate(prior.joint(rows), index, [prior.effect], absolute, guiding=False).curve

    def effect_of(curve):
        return Effect(prior.effect, curve, *curve.posterior(prior.effect, points=601))

    if outcome.type in ("repeated", "time_to_event"):
        joints = [{"": prior.joint(rows)} for rows in versions]
        fits = [next(fit(each, mcmc.Settings(), 1000 // len(joints), {"": rng}))[1] for each in joints]
        effects = [each.effects[index] for each in fits]
        for derived in (each for each in fits[0].chains.derived if each.arm == 1):
            found[derived.measure] = np.mean([(each.chains.derived[derived] < 0).mean() for each in fits])
    else:
        effects = [effect_of(curve_of(rows)) for rows in versions]
    effect = pool_effects(effects) if effects[1:] else effects[0]
    if outcome.candidates:
        candidates = [endpoint.fullest_set.with_only(names, endpoint.modeler) for names in outcome.candidate_sets]
        curves = [curve_of(rows, absolute=True) for rows in candidates]
        found["averaged"] = effect_of(average_curves(curves)).posterior.below(0)
    lead = FittedContrast(key, contrast, outcome, prior.record, None, effect, {})
    for _, estimates in analyze_subgroups(endpoint, lead, prior, project.plan.report, "median"):
        found["subgroup"] = estimates[0].p_benefit
    return {"effect": effect.posterior.below(0)} | found


@cache
def null_plan(design):
    """Any history matches the population's controls."""
    return awkward.plan(design.outcome, design.options, design.rows(240_000, 3) if design.borrows else None)


def null_trial(design, seed):
    """Whether each estimate was declared a benefit or a harm. Empty if the product refused."""
    rows = design.rows(NULL_SIZES[seed % len(NULL_SIZES)], [seed, *str(design).encode()])
    with (
        tempfile.TemporaryDirectory() as folder,
        threadpool_limits(1),
        mock.patch.object(integration, "MARGIN", ROUGH),
        mock.patch.object(mcmc.Chains, "passes", lambda *_: True),
    ):
        try:
            found = below_zero(Project.read(awkward.write(Path(folder), null_plan(design), rows), None))
        except (reporter.ReporterError, EngineError) as error:
            print(f"{design}, seed {seed}: {error}", file=sys.stderr)
            return {}
    return {name: max(p, 1 - p) > THRESHOLD for name, p in found.items()}


def false_positives(design, trials):
    """For each estimate: how many null trials were declared positive in either direction, and of how many."""
    found = [each for seed in range(trials) if (each := null_trial(design, seed))]
    return {name: (sum(each[name] for each in found), len(found)) for name in found[0]}


def chance_of(positives, trials):
    """Of so many or more."""
    return stats.binom.sf(positives - 1, trials, 2 * (1 - THRESHOLD))


def study(trials, design):
    return copied_effect(design), gap_from_tool(design), false_positives(design, trials)


def record(chosen):
    with tempfile.TemporaryDirectory() as folder:
        cases = []
        for at, design in enumerate(each for each in chosen if not each.borrows):
            design.rows(SIZE, 2, effect=EFFECT).to_csv(file := f"{folder}/{at}.csv", index=False)
            cases.append({"name": str(design), "outcome": design.outcome, "options": design.options, "file": file})
        command = ["Rscript", Path(__file__).with_suffix(".R")]
        answers = json.loads(
            subprocess.run(command, input=json.dumps(cases), text=True, stdout=subprocess.PIPE, check=True).stdout
        )
    answers = json.loads(ANSWERS.read_text()) | answers
    ANSWERS.write_text(
        "{\n" + ",\n".join(f" {json.dumps(k)}: {json.dumps(v)}" for k, v in answers.items() if v) + "\n}\n"
    )


def report(chosen, trials):
    print("| Design | Copied arms, SDs | From the tool, SEs | False positives |\n| --- | --: | --: | --- |")
    faults, counts = [], []
    with ProcessPoolExecutor() as pool:
        for design, (copied, gap, positives) in zip(chosen, pool.map(partial(study, trials), chosen), strict=True):
            listed = "; ".join(f"{name} {each}/{total}" for name, (each, total) in positives.items())
            print(f"| {design} | {copied:.3f} | {'–' if gap is None else f'{gap:.3f}'} | {listed} |", flush=True)
            faults += [f"{design}: copied arms"] * (copied > design.copied_limit) + [f"{design}: the tool"] * (
                (gap or 0) > TOOL_LIMIT
            )
            counts += [(f"{design}: {name}", *each) for name, each in positives.items()]
    faults += [name for name, *count in counts if chance_of(*count) < ALPHA / len(counts)]
    positives, totals = np.sum([count for name, *count in counts if name.endswith(": effect")], axis=0)
    print(f"\n{len(chosen)} designs gave {len(counts)} counts.")
    print(f"Of {totals:,} null trials, {positives / totals:.2%} were positive.")
    print("\n".join(f"Fault in {each}" for each in faults) or "No fault.")
    return not faults


if __name__ == "__main__":
    wanted = [each for each in designs() if all(word in str(each) for word in sys.argv[2:])]
    if sys.argv[1:2] == ["--record"]:
        record(wanted)
    else:
        sys.exit(not report(wanted, int(sys.argv[1]) if sys.argv[1:] else 200))
