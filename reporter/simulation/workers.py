"""Share blocks of trials among workers, and keep each finished run so that none is repeated."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import analyses
from analyses.core.arrays import Array
from analyses.core.errors import EngineError
from reporter.base.atomic import explaining_failures
from reporter.base.errors import InputError
from reporter.base.executor import Executor, array_workers
from reporter.base.output import checksum
from reporter.base.progress import Progress
from reporter.estimation.study import software
from reporter.results.record import Pair
from reporter.simulation.decisions import QUANTITIES, run_block
from reporter.simulation.trial_design import TrialDesign, Truth


@dataclass(frozen=True, eq=False)
class SimulationRun:
    """One design under one truth."""

    trials: int
    sums: Array  # as from `run_block`

    def mean(self, quantity: str) -> Pair:
        """The mean over the trials, with its Monte Carlo error."""
        mean, square = self.sums[QUANTITIES.index(quantity)] / self.trials
        variance = square - mean**2
        return float(mean), float(np.sqrt(variance / self.trials)) if variance > 1e-12 * square else 0.0

    @property
    def stops(self) -> Array:
        return self.sums[len(QUANTITIES) :]


@cache
def _source() -> str:
    """A run is reused only by the very code that made it."""
    packages = Path(analyses.__file__).parent, Path(__file__).parents[1]
    return checksum(b"".join(path.read_bytes() for each in packages for path in sorted(each.rglob("*.py"))))


@dataclass
class Workers:
    """The runner of simulations. Each block has its own random numbers, so who runs it changes nothing.

    The blocks are summed in order.
    """

    executor: Executor
    kept: Path | None
    progress: Progress
    reused: int = 0

    def run(self, design: TrialDesign, truth: Truth, trials: int, task: str) -> SimulationRun:
        """The run of a design under a truth, reused if it was kept. `task` names it in the progress display."""
        priors = [joint.priors for joint in truth.joints.values()]
        identity = software(), _source(), design, replace(truth, joints={}), priors, trials
        path = self.kept and self.kept / f"{checksum(repr(identity).encode())}.json"
        with suppress(OSError, ValueError):
            if path:
                run = SimulationRun(trials, np.array(json.loads(path.read_bytes()), dtype=float))
                self.reused += 1
                return run
        size, total = min(design.simulator.block, -(-trials // 2)), np.zeros(1)
        starts = range(0, trials, size)
        blocks = self.executor([partial(run_block, design, truth, at, min(size, trials - at)) for at in starts])
        try:
            self.progress(f"{task}: 0 of {trials:,} trials")
            for start, sums in zip(starts, blocks, strict=True):
                self.progress(f"{task}: {min(start + size, trials):,} of {trials:,} trials")
                total = total + sums
        except EngineError as error:
            mend = "Check the scenario and the priors."
            raise InputError.at(f"simulation.scenarios.{truth.name}", f"{error}. {mend}") from None
        if path:
            with explaining_failures(path.parent):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(json.dumps(total.tolist()), encoding="utf-8")  # if cut short, it is not valid JSON
        return SimulationRun(trials, total)


@dataclass(frozen=True)
class Resources:
    """Where a simulation runs, and where it keeps its finished runs."""

    kept: Path | None = None  # the folder for finished runs
    threads: int | None = None  # these suffice on one machine, since NumPy does the work
    scheduler: str | None = None

    @contextmanager
    def workers(self, progress: Progress) -> Iterator[Workers]:
        with threadpool_limits(1), array_workers(self.threads, self.scheduler) as executor:
            yield Workers(executor, self.kept, progress)
