"""Interim analyses a second, beside refitting each with MCMCpack. Usage: python -m tests.benchmarks.simulation"""

import json
import subprocess
import tempfile
from pathlib import Path

from tests.benchmarks.timing import once, reporter
from tests.designs import design

RULE = 'rules.efficacy = { outcome = "y", prior = "p", quantity = "p_benefit", above = 0.9921 }'
REFIT = """suppressMessages(library(MCMCpack)); t <- rep(0:1, 120)
cat(100 / system.time(for (i in 1:100) {{ y <- {}; mean({}(y ~ t, B0 = 0.01, seed = i)[, "t"] < 0) }})[["elapsed"]])"""
# Each design's smaller and larger number of trials, and the same fit in MCMCpack
CASES = {
    "continuous": (20_000, 200_000, REFIT.format("rnorm(240, 50, 8)", "MCMCregress")),
    "odds ratio": (20_000, 200_000, REFIT.format("rbinom(240, 1, 0.4)", "MCMClogit")),
    "time to event": (5000, 50_000, None),
    "ordinal": (1000, 10_000, None),
    "negative binomial": (1000, 10_000, None),
}


def measure(name, trials):
    """Of the whole process, with four looks and a final analysis of 400."""
    text = design(name, trials, RULE, "power_curves = false", "probability = 0.9921")
    text = text.replace("participants = 80", "participants = 400").replace("[40]", "[80, 160, 240, 320]")
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "plan.toml").write_text(text)
        cost = once([*reporter("simulate", Path(folder) / "plan.toml", "--format", "html")[:-1], folder])
        scenarios = json.loads((Path(folder) / "simulation.json").read_text())["scenarios"]
    return trials * sum(stop["look"] * stop["p"] for each in scenarios for stop in each["stops"]) / cost.seconds, cost


if __name__ == "__main__":
    print("| Design | Trials | Analyses a second | MB | MB at a tenth | MCMCpack, a second | Times faster |")
    print("| --- | --: | --: | --: | --: | --: | --: |")
    for name, (few, many, refit) in CASES.items():
        (_, small), (rate, large) = measure(name, few), measure(name, many)
        peer = refit and float(subprocess.run(["Rscript", "-e", refit], capture_output=True, check=True).stdout)
        beside = f"{peer:.0f} | {rate / peer:,.0f}" if peer else " | "
        print(f"| {name} | {2 * many:,} | {rate:,.0f} | {large.megabytes:.0f} | {small.megabytes:.0f} | {beside} |")
