"""Time each model at trial size and at ten times that, beside JAGS. Needs Debian's jags and r-cran-rjags.

Usage: python -m tests.benchmarks.models [--record]. --record stores JAGS's posteriors for `reporter validate`.
"""

import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import reporter
from reporter.commands.project import Project
from reporter.commands.validate.reference_models import MODELS, SIZE, simulate
from tests.benchmarks import timing
from tests.benchmarks.in_jags import JAGS
from tests.support import ROOT

HERE, ITERATIONS = Path(__file__).parent, 4000


def jags(case, folder, code):
    rows, wide = simulate(SIZE)
    model = Project.read(case.write(folder, SIZE), None).trial.endpoints[0].fullest_set.model
    time, who = rows.time.to_numpy(), np.flatnonzero(rows.status)
    tied = (time[who, None] == time) * rows.status.to_numpy()
    left = (tied * (np.arange(SIZE) < who[:, None])).sum(axis=1) / tied.sum(axis=1)
    below = rows.level.value_counts(normalize=True).sort_index().cumsum().to_numpy()[:-1]
    data = {
        "n": SIZE,
        "zero": 0,
        "y": rows[case.column],
        "t": rows.t - rows.t.mean(),
        "x": rows.x - rows.x.mean(),
        "center": model.center,
        "scale": model.scale,
        "weeks": rows.weeks,
        "site": rows.site + 1,
        "region": rows.site % 4 + 1,
        "within": rows.t - rows.groupby("region").t.transform("mean"),
        "past": [40, 52, 19],
        "sizes": [90, 140, 60],
        "wide": np.nan_to_num(wide),
        "seen": np.isfinite(wide).sum(axis=1),
        "means": np.nanmean(wide, axis=0),
        "sds": np.nanstd(wide, axis=0, ddof=1),
        "middle": below * (1 - below) / (below @ (1 - below)),
        "who": who + 1,
        "ones": np.ones(len(who)),
        "at_risk": (time >= time[who, None]) - tied * left[:, None],
    }
    (folder / "jags.json").write_text(json.dumps({name: np.asarray(value).tolist() for name, value in data.items()}))
    (folder / "model.jags").write_text(f"model {{ {code} }}")
    command = ["Rscript", HERE / "jags.R", folder / "model.jags", folder / "jags.json", str(ITERATIONS)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def ours(case, folder, size):
    """The seconds of the whole analysis, and the effective sample size of the effect in each of its models."""
    plan = case.write(folder, size)
    start = time.perf_counter()
    results = reporter.analyze(plan, out=folder / str(size))
    seconds = time.perf_counter() - start
    return seconds, [min(p.ess for p in fit.parameters if p.parameter.role == "effect") for fit in results.fits]


def megabytes(case):
    with tempfile.TemporaryDirectory() as folder:
        return timing.once(timing.reporter("analyze", case.write(Path(folder), 10 * SIZE))).megabytes


if __name__ == "__main__":
    recorded = {}
    memory = {name: megabytes(case) for name, case in MODELS.items()}
    print("| Model | Seconds at 300 | JAGS, for the same ESS | Times faster | Seconds at 3,000 | MB at 3,000 |")
    print("| --- | --: | --: | --: | --: | --: |")
    for name, case in MODELS.items():
        unadjusted = re.sub(r" \+ g(\[v\])? \* x\[i\]", "", JAGS[name])
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            theirs = [jags(case, folder, code) for code in dict.fromkeys([unadjusted, JAGS[name]])]
            (seconds, sizes), large = min(ours(case, folder, SIZE) for _ in range(3)), ours(case, folder, 10 * SIZE)[0]
        recorded[name] = {key: theirs[-1][key] for key in ("mean", "sd", "ess")}
        matched = sum(run["seconds"] * ess / run["ess"] for run, ess in zip(theirs, sizes, strict=True))
        print(
            f"| {name} | {seconds:.2f} | {matched:.1f} | {matched / seconds:.1f} | {large:.2f} | {memory[name]:.0f} |",
            flush=True,
        )
    if "--record" in sys.argv:
        (ROOT / "reporter/commands/validate/jags.json").write_text(json.dumps(recorded, indent=1) + "\n")
