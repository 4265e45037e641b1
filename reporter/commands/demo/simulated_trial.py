"""The demonstration: a simulated trial of a fictional drug, with its plan."""

from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from analyses.core.arrays import logistic

Columns = dict[str, Any]

PLAN = "demo.toml"
DAY = np.timedelta64(1, "D")
PARTICIPANTS = 240
CUTOFFS = ("2024-09-06", "2024-09-13", "2024-09-20")
# Each term's body system, and its risk with placebo and with the drug
HARMS = {
    "Injection-site reaction": ("General disorders", 0.05, 0.24),
    "Fatigue": ("General disorders", 0.09, 0.10),
    "Headache": ("Nervous system disorders", 0.14, 0.15),
    "Dizziness": ("Nervous system disorders", 0.05, 0.07),
    "Nausea": ("Gastrointestinal disorders", 0.08, 0.11),
    "Nasopharyngitis": ("Infections", 0.12, 0.12),
    "Pneumonia": ("Infections", 0.015, 0.015),
}


def demo_files() -> dict[str, bytes]:
    participants = _participants()
    timing, events = _course(participants)
    data = {"simulated-trial.csv": _csv(participants | timing), "simulated-events.csv": _csv(events)}
    return {PLAN: (Path(__file__).parent / PLAN).read_bytes()} | data


def _csv(columns: Columns) -> bytes:
    return "".join(",".join(map(str, row)) + "\n" for row in [columns, *zip(*columns.values(), strict=True)]).encode()


def _course(participants: Columns) -> tuple[Columns, Columns]:
    """When each participant came and left, and their adverse events."""
    rng, n = np.random.RandomState(7), PARTICIPANTS
    active, lost = participants["arm"] == "active", participants["pain_week_12"] == ""
    enrolled = np.datetime64("2024-01-08") + np.sort(rng.randint(0, 360, n)) * DAY
    stay = np.where(lost, rng.randint(7, 80, n), 84)
    timing = {
        "site": rng.choice(["North", "South", "East", "West"], n, p=[0.35, 0.3, 0.2, 0.15]),
        "enrolled": enrolled,
        "ended": enrolled + stay * DAY,
        "reason": np.where(lost, rng.choice(["Withdrew consent", "Lost to follow-up"], n), "Completed"),
    }
    rows = []
    for at, (term, (system, *risks)) in product(range(n), HARMS.items()):
        if rng.random_sample() < risks[int(active[at])]:
            onset, grave = enrolled[at] + rng.randint(stay[at]) * DAY, term == "Pneumonia"
            severity = "severe" if grave else rng.choice(["mild", "mild", "moderate"])
            rows.append((participants["id"][at], term, system, onset, severity, "yes" if grave else "no"))
    names = ("id", "term", "system", "onset", "severity", "serious")
    return timing, dict(zip(names, zip(*rows, strict=True), strict=True))


def _participants() -> Columns:
    rng = np.random.RandomState(26)  # unlike `default_rng`, this stream is the same in every NumPy
    n = PARTICIPANTS
    active = rng.permutation(n) % 2
    age = rng.normal(64, 9, n).round()
    female = rng.random_sample(n) < 0.56
    before = np.clip(rng.normal(58, 13, n), 25, 95).round()
    after = np.clip(44 + 0.55 * (before - 58) + 2 * female - 6.5 * active + rng.normal(0, 11, n), 0, 100).round()
    rescue = rng.random_sample(n) < logistic(-0.6 + 0.035 * (before - 58) - 0.55 * active)
    lost = rng.random_sample(n) < 0.04
    return {
        "id": [f"SIM-{number:03}" for number in range(1, n + 1)],
        "arm": np.where(active, "active", "placebo"),
        "age": age.astype(int),
        "sex": np.where(female, "F", "M"),
        "pain_baseline": before.astype(int),
        "pain_week_12": np.where(lost, "", after.astype(int).astype(str)),
        "rescue": np.where(rescue, "yes", "no"),
    }
