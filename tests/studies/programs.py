"""Run an appendix's brms and JAGS programs, and compare their draws with our results.

Needs Debian's jags, r-cran-rjags and r-cran-brms. Usage: python -m tests.studies.programs
"""

import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

import reporter
from analyses.engine.convergence import effective_size
from tests.support import SHARED, continuous, measurements

# Each family of prior that the guide's trial lacks, set where it pulls on the result
UNUSUAL = """adjust = ["age"]
priors.default = {}
priors.t.effect = { dist = "student_t", df = 3, location = 2, scale = 1.5 }
priors.t.intercept = { dist = "cauchy", location = 40, scale = 1 }
priors.t.residual_sd = { dist = "half_t", df = 30, scale = 1 }
priors.half.intercept = { mean = 50, sd = 1, centered = true }
priors.half.residual_sd = { dist = "half_normal", scale = 1.5 }
priors.uniform.residual_sd = { dist = "uniform", lower = 12, upper = 20 }
"""
LIMIT = 4.5  # Monte Carlo standard errors


def gaps(program, data, results):
    """Of the mean and of the SD, for the first treatment arm, in Monte Carlo standard errors."""
    subprocess.run(["Rscript", program], cwd=data, check=True, capture_output=True)
    draws = pd.read_csv(data / f"{program.parent.name}-{program.stem}.csv").delta1.to_numpy().reshape(4, -1)
    ours = next(e for e in results.estimates if f"{e.outcome}-{e.model}-{e.prior}" == program.stem)
    squares = (draws - ours.mean) ** 2
    return [
        (x.mean() - true) / x.std() * effective_size(x) ** 0.5
        for x, true in ((draws, ours.mean), (squares, ours.sd**2))
    ]


def programs_of(plan, folder, tool):
    results = reporter.appendix(plan, out=folder / "appendix", formats=())
    reporter.extract(folder / "appendix", folder / "data")
    return [(program, folder / "data", results) for program in sorted((folder / "appendix/programs" / tool).iterdir())]


def unusual_plan(folder):
    measurements(24, seed=2).to_csv(folder / "data.csv", index=False)
    (folder / "plan.toml").write_text(continuous(UNUSUAL))
    return folder / "plan.toml"


if __name__ == "__main__":
    worst = 0
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(2) as pool:
        plans = [SHARED / "plans/sufentanil.toml", SHARED / "plans/cdisc-pilot.toml", unusual_plan(Path(name))]
        for tool in sys.argv[1:] or ("jags", "brms"):
            jobs = [job for plan in plans for job in programs_of(plan, Path(name, plan.stem), tool)]
            found = np.abs(list(pool.map(lambda job: gaps(*job), jobs)))
            worst = max(worst, found.max())
            print(f"{tool}: {len(jobs)} programs; largest gaps of mean and SD, in MCSE: {found.max(axis=0).round(1)}")
    sys.exit(int(worst > LIMIT))
