"""Time the product beside the same job in R. `../shared/peers/README.md` says what to install.

Usage: python -m tests.benchmarks.peers [REPEATS]
"""

import sys

from tests.benchmarks.timing import reporter, side_by_side
from tests.support import SHARED

PLAN, DATA, PEERS = SHARED / "plans/sufentanil.toml", SHARED / "data/drugtrial.csv", SHARED / "peers"
JOBS = {
    "analyze": reporter("analyze", PLAN),
    "manuscript --format html": reporter("manuscript", PLAN, "--format", "html"),
    "manuscript --format html,pdf": reporter("manuscript", PLAN, "--format", "html,pdf"),
    "fits_mcmcpack.R": ["Rscript", PEERS / "fits_mcmcpack.R", DATA],
    "report_mcmcpack.Rmd": ["Rscript", PEERS / "render.R", PEERS / "report_mcmcpack.Rmd", DATA, "{out}"],
}
PAIRS = [
    ("analyze", "fits_mcmcpack.R"),
    ("manuscript --format html", "report_mcmcpack.Rmd"),
    ("manuscript --format html,pdf", "report_mcmcpack.Rmd"),
]

if __name__ == "__main__":
    costs = dict(zip(JOBS, side_by_side(JOBS.values(), int(sys.argv[1]) if sys.argv[1:] else 3), strict=True))
    print("| Ours | Seconds | MB | Peer | Seconds | Times faster |\n| --- | --: | --: | --- | --: | --: |")
    for ours, peer in PAIRS:
        a, b = costs[ours], costs[peer]
        ratio = b.seconds / a.seconds
        print(f"| `{ours}` | {a.seconds:.2f} | {a.megabytes:.0f} | `{peer}` | {b.seconds:.1f} | {ratio:.1f} |")
