"""`reporter demo`: every document, for a simulated trial."""

from reporter.base.formats import DOCUMENTS, chosen_formats
from reporter.base.progress import Progress, silent
from reporter.commands.appendix import appendix
from reporter.commands.common import Formats, PathLike, out_folder, write_files
from reporter.commands.demo.simulated_trial import CUTOFFS, PLAN, demo_files
from reporter.commands.dsmb import dsmb
from reporter.commands.manuscript import manuscript
from reporter.commands.results import Results


def demo(*, out: PathLike | None = None, formats: Formats = None, progress: Progress = silent) -> Results:
    """Write every document for a simulated trial, with its plan and data beside them."""
    chosen, folder = chosen_formats(formats), out_folder(out, PLAN)
    write_files(folder, demo_files(), None)
    plan, documents = folder / PLAN, chosen & set(DOCUMENTS)
    results = manuscript(plan, out=folder, formats=chosen, progress=progress)
    appendix(plan, out=folder, formats=documents, progress=progress)
    for cutoff in CUTOFFS:
        dsmb(plan, cutoff, out=folder, formats=documents, progress=progress)
    return results
