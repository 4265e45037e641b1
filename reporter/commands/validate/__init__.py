"""`reporter validate`: the check of an installation."""

from reporter.base.errors import ReporterError
from reporter.base.formats import DOCUMENTS, chosen_formats
from reporter.base.progress import Progress, log, silent
from reporter.commands.common import Formats, PathLike, out_folder, write_files
from reporter.commands.validate.known_answers import ERRORS, run_known_answers
from reporter.plan.schema import Report
from reporter.render.document import compose
from reporter.render.output_formats import in_formats
from reporter.results.validation import Validation


def validate(*, out: PathLike | None = None, formats: Formats = None, progress: Progress = silent) -> Validation:
    """Run the known-answer cases here, and write their report. If one fails, it then raises a `ReporterError`."""
    chosen, folder = chosen_formats(formats, DOCUMENTS, DOCUMENTS), out_folder(out, "validation")
    progress("Running the known-answer cases")
    found = run_known_answers()
    document = compose("validation", {"r": found, "errors": ERRORS, "paper": "letter"})
    written = in_formats(document, "validation", Report(paper="letter"), chosen, progress)
    write_files(folder, written.files | {"validation.json": found.to_json().encode()}, f"Validation:{found.time}")
    if written.failure:
        log.warning(written.failure)
    if found.failures:
        raise ReporterError(f"{found.failures} of {found.checks} checks failed. Do not rely on this installation.")
    log.info("All %d checks passed", found.checks)
    return found
