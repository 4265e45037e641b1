"""The demonstration: a simulated trial of a fictional drug, with its plan."""

from pathlib import Path

import numpy as np

from analyses.arrays import logistic

PLAN = "demo.toml"
PARTICIPANTS = 240


def demo_files() -> dict[str, bytes]:
    return {PLAN: (Path(__file__).parent / PLAN).read_bytes(), "simulated-trial.csv": _participants().encode()}


def _participants() -> str:
    rng = np.random.RandomState(26)  # unlike `default_rng`, this stream is the same in every NumPy
    n = PARTICIPANTS
    active = rng.permutation(n) % 2
    age = rng.normal(64, 9, n).round()
    female = rng.random_sample(n) < 0.56
    before = np.clip(rng.normal(58, 13, n), 25, 95).round()
    after = np.clip(44 + 0.55 * (before - 58) + 2 * female - 6.5 * active + rng.normal(0, 11, n), 0, 100).round()
    rescue = rng.random_sample(n) < logistic(-0.6 + 0.035 * (before - 58) - 0.55 * active)
    lost = rng.random_sample(n) < 0.04
    columns = {
        "id": [f"SIM-{number:03}" for number in range(1, n + 1)],
        "arm": np.where(active, "active", "placebo"),
        "age": age.astype(int),
        "sex": np.where(female, "F", "M"),
        "pain_baseline": before.astype(int),
        "pain_week_12": np.where(lost, "", after.astype(int).astype(str)),
        "rescue": np.where(rescue, "yes", "no"),
    }
    return "".join(",".join(map(str, row)) + "\n" for row in [columns, *zip(*columns.values(), strict=True)])
