"""A small design for each type of outcome, and simulated trials as rows that the full engine can read."""

import numpy as np
import pandas as pd

import reporter
from analyses.sequential.trials.binary import ProportionTrials
from analyses.sequential.trials.normal import NormalTrials
from analyses.sequential.trials.survival import SurvivalTrials

ARMS = '[arms]\ncolumn = "arm"\ncontrol = "placebo"\ntreatment = "drug"\n'
NORMAL = "priors.p.effect = { mean = 0, sd = 2 }\n"
HISTORY = 'priors.p.borrow = {{ method = "meta_analytic", studies = [{}, {}] }}\n'
# An outcome's keys; and the scenarios "null" and "hoped", with what else the simulation needs
DESIGNS = {
    "continuous": (
        'type = "continuous"\npriors.p.effect = { mean = -1, sd = 4 }\npriors.p.intercept = { mean = 58, sd = 3 }',
        "control = 50, sd = 8, effect = 0",
        "control = 50, sd = 8, treatment = 45",
    ),
    "heavy-tailed priors": (
        'type = "continuous"\npriors.p.effect = { dist = "cauchy", location = 0, scale = 1 }\n'
        'priors.p.intercept = { dist = "student_t", df = 3, location = 52, scale = 2 }',
        "control = 50, sd = 8, effect = 0",
        "control = 50, sd = 8, effect = -5",
    ),
    "borrowed mean": (
        'type = "continuous"\npriors.p.effect = { mean = 0, sd = 20 }\n'
        + HISTORY.format("{ mean = 50, sd = 8, n = 90 }", "{ mean = 51, sd = 8, n = 70 }"),
        "control = 46, sd = 8, effect = 0",
        "control = 50, sd = 8, effect = -5",
    ),
    "log-normal": (
        f'type = "continuous"\ndistribution = "lognormal"\n{NORMAL}',
        "control = 12, sd = 0.6, effect = 1",
        "control = 12, sd = 0.6, treatment = 8",
    ),
    "odds ratio": (
        f'type = "binary"\nevent = 1\n{NORMAL}',
        "control = 0.4, effect = 1",
        "control = 0.4, treatment = 0.15",
    ),
    "rare events": (
        'type = "binary"\nevent = 1\npriors.p.effect = { mean = 0, sd = 10 }',
        "control = 0.1, effect = 1",
        "control = 0.1, treatment = 0.03",
    ),
    "borrowed risk": (
        f'type = "binary"\nevent = 1\n{NORMAL}'
        + HISTORY.format("{ events = 40, total = 100 }", "{ events = 33, total = 80 }"),
        "control = 0.5, effect = 1",
        "control = 0.4, treatment = 0.2",
    ),
    "risk ratio": (
        f'type = "binary"\nevent = 1\nmeasure = "risk_ratio"\n{NORMAL}',
        "control = 0.5, effect = 1",
        "control = 0.5, effect = 0.5",
    ),
    "ordinal": (
        f'type = "ordinal"\nlevels = [0, 1, 2, 3]\n{NORMAL}',
        "control = [0.2, 0.3, 0.4, 0.1], effect = 1",
        "control = [0.2, 0.3, 0.4, 0.1], effect = 0.35",
    ),
    "Poisson": (
        f'type = "count"\ndistribution = "poisson"\nexposure = "years"\n{NORMAL}',
        "control = 0.6, effect = 1, dispersion = 0, exposure = 2",
        "control = 0.6, treatment = 0.35, dispersion = 0, exposure = 2",
    ),
    "negative binomial": (
        f'type = "count"\nexposure = "years"\n{NORMAL}',
        "control = 3, effect = 1, dispersion = 0.5",
        "control = 3, effect = 0.55, dispersion = 0.5",
    ),
    "time to event": (
        f'type = "time_to_event"\nunit = "months"\nstatus = {{ column = "status", event = 1 }}\n{NORMAL}',
        "control = 3, effect = 1",
        "control = 3, treatment = 6",
        "enrolled_per_month = 4\nfollow_up = 6",
    ),
    "proportion": (
        'type = "proportion"\nevent = 1\nbenchmark = 0.4\npriors.p.effect = { alpha = 0.6, beta = 0.4 }',
        "treatment = 0.4",
        "treatment = 0.25",
    ),
    "mean": (
        'type = "mean"\nbenchmark = 50\npriors.p.effect = { mean = 50, sd = 10 }',
        "treatment = 50, sd = 8",
        "treatment = 47, sd = 8",
    ),
}
RULES = """rules.efficacy = { outcome = "y", prior = "p", quantity = "p_benefit", above = 0.975 }
rules.futility = { outcome = "y", prior = "p", quantity = "predictive_success", below = 0.1 }"""


def design(name, replicates=200, rules=RULES, more="", success="probability = 0.975"):
    outcome, none, hoped, *settings = DESIGNS[name]
    return f"""[study]\ntitle = "A design"\n[data]\nfile = "data.csv"\nid = "id"\n{ARMS * ("benchmark" not in outcome)}
[outcomes.y]\ncolumn = "y"\nlabel = "pain"\nbetter = "lower"\nsuccess = {{ {success} }}\n{outcome}
[monitoring]\ntarget = {{ participants = 80 }}\nlooks = [40]\n{rules}
[simulation]\noutcome = "y"\nreplicates = {replicates}\n{"".join(settings)}\n{more}
scenarios.null = {{ {none} }}\nscenarios.hoped = {{ {hoped} }}\n"""


def rows_of(trials, look, at, logarithms=False):
    """Participants who have the sufficient statistics of one simulated trial."""
    sizes, more = trials.schedule.sizes[look], {}
    arm = np.repeat(np.arange(len(sizes)), sizes)
    if isinstance(trials, NormalTrials):
        z = np.concatenate([np.linspace(-1, 1, size) for size in sizes])
        y = trials.means[look, at, arm] + z * np.sqrt(trials.squares[look, at] / (z @ z))
        y = np.exp(y) if logarithms else y
    elif isinstance(trials, ProportionTrials):
        y = (np.arange(sizes[0]) < trials.events[look, at]) * 1
    elif isinstance(trials, SurvivalTrials):
        (time,), (event,) = trials.seen(look, np.array([at]))
        arm, y, more = trials.treated[time > 0], time[time > 0] / 30.4375, {"status": event[time > 0] * 1}
    else:
        y = np.concatenate([np.repeat(trials.values, each, axis=0) for each in trials.tallies[look, at]])
        y, more = (y[:, 0], {"years": y[:, 1]}) if y.ndim > 1 else (y, {})
    return pd.DataFrame({"id": range(len(y)), "arm": np.where(arm, "drug", "placebo"), "y": y, **more})


SMALL = """success = { probability = 0.95 }
priors.p = { effect = { mean = 0, sd = 2 }, intercept = { mean = 0, sd = 1.5 } }
[monitoring]
target = { participants = 30 }
looks = [16]
rules.futility = { outcome = "y", prior = "p", quantity = "p_benefit", below = 0.4 }
[simulation]
outcome = "y"
replicates = 20000
power_curves = false
scenarios.hoped = { control = 0.6, treatment = 0.25 }
"""


def simulate(folder, text, formats=(), workers=1, **options):
    (folder / "plan.toml").write_text(text)
    return reporter.simulate(folder / "plan.toml", out=folder / "out", formats=formats, workers=workers, **options)
