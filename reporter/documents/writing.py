"""Write a document in the chosen formats."""

import re
from collections.abc import Collection

from reporter.analysis.outcome import Progress
from reporter.analysis.study import Analysis
from reporter.documents.document import compose, displays
from reporter.documents.html import to_html
from reporter.documents.pdf import MissingLibraryError, to_pdf
from reporter.documents.views import OutcomeView
from reporter.figures.catalog import Catalog
from reporter.figures.export import to_svg
from reporter.figures.sheet import FULL_WIDTH
from reporter.plan.schema import Plan


def write_document(
    name: str, plan: Plan, analysis: Analysis, formats: Collection[str], progress: Progress
) -> tuple[dict[str, bytes], MissingLibraryError | None]:
    """The files by name, and the reason if this machine cannot make the PDF."""
    progress(f"Wording the {name}")
    results = analysis.results
    outcomes = [OutcomeView(results, outcome, number) for number, outcome in enumerate(results.outcomes, 1)]
    document = compose(name, {"r": results, "outcomes": outcomes, "text": plan.text, "draw": Catalog(analysis)})
    progress("Drawing the figures")
    svgs = {figure: to_svg(drawing, figure) for figure, drawing in document.drawings.items()}
    for display in displays(document.root):
        if width := re.search(r'width="([\d.]+)pt"', svgs.get(display.attrib["id"], "")):
            display.classes.update(["narrow"] if float(width[1]) < 72 * FULL_WIDTH - 1 else [])
    files, failure = {}, None
    if "html" in formats:
        files[f"{name}.html"] = to_html(document, svgs)
    if "pdf" in formats:
        progress("Typesetting the PDF")
        try:
            files[f"{name}.pdf"] = to_pdf(document, svgs)
        except MissingLibraryError as missing:
            failure = missing
    return files, failure
