"""Each command and format on small and large trials. Usage: python -m tests.benchmarks.sizes [WORD ...]"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from tests.benchmarks.timing import once, reporter

HEAD = (
    '[study]\ntitle = "A simulated trial"\n[data]\nfile = "data.csv"\nid = "id"\n[arms]\ncolumn = "arm"\ncontrol = 0\n'
)
TYPES = {
    "continuous": "expected = { mean = 0, sd = 1 }",
    "binary": "event = 1",
    "count": "",
    "ordinal": "levels = [0, 1, 2, 3, 4]",
    "time_to_event": 'status = { column = "binary0", event = 1 }\nunit = "days"',
}
VISITS = 'file = "visits.csv"\nvisit = "week"\nprimary_visit = 8'
SAFETY = """[adverse_events]\nfile = "events.csv"\nterm = "term"\nsystem = "system"\nonset = "onset"
[monitoring]\nenrolled = "day"\nsite = "site"\ntarget = { participants = 6000 }\nlooks = [2000]
rules.harm = { outcome = "y0", prior = "p", quantity = "p_harm", above = 0.99 }"""


def write_visits(folder, column, level, rng):
    """Eight visits, with dropout and missed ones."""
    y = level[:, None] + rng.normal(size=(len(level), 8))
    y[(np.cumsum(rng.random(y.shape) < 0.04, axis=1) > 0) | (rng.random(y.shape) < 0.03)] = np.nan
    wide = pd.DataFrame(y.round(3), columns=range(1, 9)).rename_axis("id").reset_index()
    wide.melt("id", var_name="week", value_name=column).dropna().to_csv(folder / "visits.csv", index=False)


def write_trial(folder, rows, types, covariates=0, sites=0, events=0):
    rng = np.random.default_rng(rows)
    x, arm, site = (
        rng.normal(size=(rows, covariates)).round(3),
        np.arange(rows) % 2,
        rng.integers(sites or 20, size=rows),
    )
    eta = -0.2 * arm + x @ rng.normal(0, 0.15, covariates) + bool(sites) * rng.normal(0, 0.4, sites or 20)[site]
    table = pd.DataFrame(x).add_prefix("x").assign(id=range(rows), arm=arm, site=site)
    table["day"] = np.datetime64("2023-01-01") + rng.integers(500, size=rows).astype("timedelta64[D]")
    table["binary0"], plan = (rng.logistic(eta) > 0.5) * 1, HEAD
    for at, kind in enumerate(types):
        table[f"y{at}"] = {
            "continuous": rng.normal(eta).round(3),
            "binary": (rng.logistic(eta) > 0.5) * 1,
            "count": rng.negative_binomial(2, 1 / (1 + np.exp(eta))),
            "ordinal": np.digitize(rng.logistic(eta), [-1.5, -0.5, 0.5, 1.5]),
            "time_to_event": rng.exponential(100 * np.exp(-eta)).round() + 1,
        }.get(kind, 0)
        if kind == "repeated":
            write_visits(folder, f"y{at}", rng.normal(eta), rng)
        plan += f'[outcomes.y{at}]\ntype = "{kind}"\ncolumn = "y{at}"\nbetter = "lower"\ndue = 90\n'
        plan += TYPES.get(kind, VISITS) + "\n"
        plan += f"adjust = {list(table.columns[:covariates])}\npriors.p.effect = {{ mean = 0, sd = 2 }}\n"
        plan += 'cluster = "site"\n' * bool(sites)
    who, term = rng.integers(rows, size=events), rng.zipf(1.3, events) % 600
    harms = {"id": who, "term": [f"Term {each}" for each in term], "system": [f"System {each % 24}" for each in term]}
    pd.DataFrame(harms).assign(onset=table.day.to_numpy()[who]).to_csv(folder / "events.csv", index=False)
    table.to_csv(folder / "data.csv", index=False)
    (folder / "plan.toml").write_text(plan + SAFETY * bool(events))
    return folder / "plan.toml"


TRIALS = {
    "200 rows, 2 outcomes": (200, ["continuous", "binary"], 2),
    "20 outcomes": (500, [*TYPES] * 4, 2),
    **{f"50 covariates, {kind.replace('_', ' ')}": (2000, [kind], 50) for kind in TYPES},
    **{f"200 sites, {kind.replace('_', ' ')}": (4000, [kind], 2, 200) for kind in TYPES},
    "8 visits": (1000, ["repeated"], 4),
    "20,000 adverse events": (5000, ["binary"], 0, 0, 20_000),
    "20,000 rows": (20_000, ["binary"], 10),
    "200,000 rows": (200_000, ["binary"], 10),
}
WHOLE = ("200 rows, 2 outcomes", "20 outcomes", "20,000 adverse events")  # these get every command
API = "import reporter, sys; reporter.manuscript(sys.argv[1], out=sys.argv[2], formats='html')"


def commands(name, plan, folder):
    yield "`analyze`", reporter("analyze", plan)
    if name in WHOLE:
        yield "`init`", reporter("init", folder / "data.csv")[:-2]
        yield "`priors`, html", reporter("priors", plan, "--format", "html")
        yield "`check`", reporter("check", plan)[:-2]
        for formats in ("html", "pdf", "docx"):
            yield f"`manuscript`, {formats}", reporter("manuscript", plan, "--format", formats)
        yield "`manuscript`", reporter("manuscript", plan)
        yield "from Python, html", [sys.executable, "-c", API, plan, "{out}"]
        yield "`appendix`", [*reporter("appendix", plan)[:-1], folder / "appendix"]
        yield "`verify`", reporter("verify", folder / "appendix")[:-2]
    if "adverse" in name:
        yield "`dsmb`", reporter("dsmb", plan, "--cutoff", "2024-06-01")


if __name__ == "__main__":
    print("| Trial | Command | Seconds | MB |\n| --- | --- | --: | --: |")
    cost = once(reporter("validate"))
    print(f"| | `validate` | {cost.seconds:.1f} | {cost.megabytes:.0f} |", flush=True)
    for name, shape in TRIALS.items():
        with tempfile.TemporaryDirectory() as temporary:
            wanted = not sys.argv[1:] or any(word in name for word in sys.argv[1:])
            for label, command in (
                commands(name, write_trial(Path(temporary), *shape), Path(temporary)) if wanted else ()
            ):
                cost = once(command)
                print(f"| {name} | {label} | {cost.seconds:.1f} | {cost.megabytes:.0f} |", flush=True)
