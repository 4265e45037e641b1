"""Share blocks of trials among workers, and keep each finished run so that none is repeated."""

import json
import os
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import analyses
from analyses.core.arrays import Array
from analyses.core.errors import EngineError
from reporter.base.errors import InputError, ReporterError
from reporter.base.output import checksum, explaining_failures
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
        """With its Monte Carlo error."""
        mean, square = self.sums[QUANTITIES.index(quantity)] / self.trials
        return float(mean), float(
            np.sqrt((square - mean**2) / self.trials)
        ) if square - mean**2 > 1e-12 * square else 0.0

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
    """Each block has its own random numbers, and blocks are summed in order, so who runs them changes nothing."""

    executor: Executor
    kept: Path | None
    progress: Progress
    reused: int = 0

    def run(self, design: TrialDesign, truth: Truth, trials: int, task: str) -> SimulationRun:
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
        blocks = [self.executor.submit(run_block, design, truth, at, min(size, trials - at)) for at in starts]
        try:
            for start, block in zip(starts, blocks, strict=True):
                self.progress(f"{task}: {start:,} of {trials:,} trials")
                total = total + block.result()
        except EngineError as error:
            mend = "Check the scenario and the priors."
            raise InputError.at(f"simulation.scenarios.{truth.name}", f"{error}. {mend}") from None
        finally:
            for block in blocks:
                block.cancel()
        if path:
            with explaining_failures(path.parent):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(json.dumps(total.tolist()), encoding="utf-8")  # if cut short, it is not valid JSON
        return SimulationRun(trials, total)


@dataclass(frozen=True)
class Resources:
    kept: Path | None = None  # the folder for finished runs
    threads: int | None = None  # these suffice on one machine, since NumPy does the work
    scheduler: str | None = None

    @contextmanager
    def workers(self, progress: Progress) -> Iterator[Workers]:
        if self.scheduler is None:
            with threadpool_limits(1), ThreadPoolExecutor(self.threads or os.cpu_count()) as pool:
                yield Workers(pool, self.kept, progress)
            return
        try:
            from distributed import Client
        except ImportError:
            raise ReporterError('--scheduler needs Dask. Install the extra, as in: pip install ".[dask]"') from None
        try:
            client = Client(self.scheduler, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ReporterError(f"No Dask scheduler answers at {self.scheduler} ({error}). Check it.") from None
        with client:
            yield Workers(client.get_executor(pure=False), self.kept, progress)
