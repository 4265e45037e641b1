"""Turn a composed document into files of the chosen formats."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from reporter.base.executor import in_processes
from reporter.base.progress import Progress
from reporter.plan.schema import Report
from reporter.render.document import Document
from reporter.render.figures.export import Picture, to_tiff
from reporter.render.figures.style import FONT_SIZE, REGULATORY_FONT_SIZE, lean_fonts
from reporter.render.html import to_html
from reporter.render.navigation import displays
from reporter.render.pdf import MissingLibraryError, Typesetter
from reporter.render.table_grid import table_csv

T = TypeVar("T")
FormatNames = Collection[str]


@dataclass(frozen=True)
class Written:
    """The files of one document."""

    files: dict[str, bytes]
    text: str  # the document's words
    failure: MissingLibraryError | None  # if this machine cannot make the PDF


def in_formats(
    document: Document, name: str, report: Report, formats: FormatNames, progress: Progress, asked: FormatNames = ()
) -> Written:
    """A document's files. A PDF that cannot be made raises only if nothing else is in `formats` or was `asked` for."""
    progress("Drawing the figures")
    printer, failure = Printer(document, name, report, formats, _pictures(document)), None
    try:
        files = printer.files(progress)
    except MissingLibraryError as missing:
        if {*formats, *asked} == {"pdf"}:
            raise
        files, failure = replace(printer, formats=set(formats) - {"pdf"}).files(progress), missing
    return Written(files, document.root.text_content(), failure)


def _pictures(document: Document) -> dict[str, Picture]:
    """Each figure by its id. Those that are narrow enough to stand in the text's column are marked in the document."""
    font_size = REGULATORY_FONT_SIZE if document.is_regulatory else FONT_SIZE
    pictures = {figure: Picture.of(drawing, font_size) for figure, drawing in document.drawings.items()}
    for display in displays(document.root):
        if (picture := pictures.get(display.attrib["id"])) and picture.is_narrow:
            display.classes.add("narrow")
    return pictures


@dataclass(frozen=True)
class Printer:
    document: Document
    name: str
    report: Report
    formats: FormatNames
    pictures: dict[str, Picture]  # by the figure's id

    def files(self, progress: Progress) -> dict[str, bytes]:
        kinds: list[tuple[set[str], Callable[[], dict[str, bytes]]]]
        kinds = [({"html", "pdf"}, partial(self._pages, progress)), ({"docx", "figures"}, self._rasters)]
        kinds += [({"figures"}, self._vectors), ({"tables"}, self._tables)]
        made = in_processes([task for kind, task in kinds if kind & set(self.formats)])
        return {name: content for files in made for name, content in files.items()}

    def _each(self, form: Callable[[Picture, str], T]) -> dict[str, T]:
        tasks = [partial(form, picture, figure) for figure, picture in self.pictures.items()]
        return dict(zip(self.pictures, in_processes(tasks), strict=True))

    def _pages(self, progress: Progress) -> dict[str, bytes]:
        if "pdf" not in self.formats:
            return {f"{self.name}.html": to_html(self.document, self._each(Picture.svg))}
        progress("Typesetting the PDF")
        outlines = {figure: picture.outline for figure, picture in self.pictures.items()}
        typesetter = Typesetter(self.document)
        tasks: list[Callable[[], Any]] = [partial(typesetter.arranged, outlines), partial(self._each, Picture.svg)]
        root, svgs = in_processes(tasks)
        files = {f"{self.name}.pdf": typesetter.pdf(root, svgs)}
        return files | ({f"{self.name}.html": to_html(self.document, svgs)} if "html" in self.formats else {})

    def _rasters(self) -> dict[str, bytes]:
        pngs, files = self._each(lambda picture, _: picture.png()), {}
        if "docx" in self.formats:
            from reporter.render.word import to_docx

            files[f"{self.name}.docx"] = to_docx(self.document, pngs, self.report)
        for figure, png in pngs.items() if "figures" in self.formats else ():
            raster = self.report.raster
            files[f"figures/{self._stem(figure)}.{raster}"] = png if raster == "png" else to_tiff(png)
        return files

    def _vectors(self) -> dict[str, bytes]:
        with lean_fonts():
            return {f"figures/{self._stem(figure)}.pdf": picture.pdf() for figure, picture in self.pictures.items()}

    def _tables(self) -> dict[str, bytes]:
        tables = [each for each in displays(self.document.root) if each.attrib["id"] not in self.pictures]
        return {f"tables/{self._stem(each.attrib['id'])}.csv": table_csv(each) for each in tables}

    def _stem(self, display: str) -> str:
        return re.sub(r"\W+", "-", self.document.root.get_element_by_id(display).attrib["data-name"].lower())
