"""The PDF, typeset by WeasyPrint."""

import contextlib
import io
import logging
import re
import warnings
from collections.abc import Callable, Collection, Mapping
from functools import cached_property, partial
from typing import Any

import lxml.html
from lxml.html import HtmlElement

from reporter.base.errors import ReporterError
from reporter.render.assets import CODE, FALLBACK, FONTS
from reporter.render.document import Document
from reporter.render.html import font_face_css, serialize
from reporter.render.navigation import displays
from reporter.render.page_placement import Block, arrange
from reporter.render.table_grid import cell_grid, column_widths

NO_PANGO = """The PDF was not written, because the Pango library is missing. Install it, then run the command again:
  Debian, Ubuntu:  sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0
  Fedora:          sudo dnf install pango
  macOS:           brew install pango
  Windows:         install MSYS2, and in its shell run  pacman -S mingw-w64-x86_64-pango
If you may not install it, save the Word file as a PDF, or print the HTML file to one."""

Box = tuple[float, float, float, float]  # left, top, right and bottom
LETTER = 5.8  # CSS pixels, in a table
SPLITTABLE = 0.42  # a table taller than this share of a page may run on to the next
MEASURED_ROWS = 30  # the longest of a table, which is enough to show that it is long, and how wide
# Laid out on one endless page, with an empty page before it that shows how much a real one holds
MEASURING = """
@page endless { height: 900000px }
main { page: endless } main * { break-before: auto !important }
.contents a::after { content: none !important }
#page-height { position: absolute; top: 0; bottom: 0 }
"""


class MissingLibraryError(ReporterError):
    pass


def load_weasyprint() -> Any:
    """The WeasyPrint module, or a `MissingLibraryError` that says how to install Pango."""
    try:
        # A failed import prints advice of its own, and a good one may ask for a library that we do not use.
        with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "HarfBuzz-Subset")
            import weasyprint
    except OSError:
        raise MissingLibraryError(NO_PANGO) from None
    return weasyprint


class Typesetter:
    def __init__(self, document: Document) -> None:
        self.document = document

    @cached_property
    def _typeset(self) -> Callable[[str], Any]:
        weasyprint = load_weasyprint()
        from weasyprint.text.fonts import FontConfiguration

        logging.getLogger("fontTools").setLevel(logging.ERROR)
        fonts = {font.path.as_uri(): font for font in (*FONTS, FALLBACK, *[CODE] * self.document.is_regulatory)}

        class OwnFonts(weasyprint.URLFetcher):  # type: ignore[misc, name-defined]
            def fetch(self, url: str, headers: object = None) -> object:
                """Nothing is ever fetched but the product's fonts and what the page itself holds."""
                if url.startswith("data:"):
                    return super().fetch(url, headers)
                return weasyprint.urls.URLFetcherResponse(url, fonts[url].path.read_bytes())

        font_config = FontConfiguration()
        faces = font_face_css(fonts.values(), lambda font: font.path.as_uri())
        sheets = [weasyprint.CSS(string=faces, font_config=font_config, url_fetcher=OwnFonts())]
        return lambda html: weasyprint.HTML(string=html, url_fetcher=OwnFonts()).render(font_config, stylesheets=sheets)

    def arranged(self, outlines: Mapping[str, str]) -> HtmlElement:
        """The document with its displays floated. `outlines` are empty figures of the right size."""
        trial, root = self.document.copy(), self.document.copy()
        _mark(trial)
        pages = self._typeset(serialize(trial, self.document.stylesheet + MEASURING, outlines)).pages
        boxes = {name: box for page in pages for name, box in page.anchors.items()}
        _float_displays(root, boxes, ("h2", "h3") if self.document.is_regulatory else ("h2",))
        return root

    def pdf(self, root: HtmlElement, svgs: Mapping[str, str]) -> bytes:
        pages = self._typeset(serialize(root, self.document.stylesheet, svgs))
        if self.document.is_regulatory:
            return _for_submission(pages.write_pdf(full_fonts=True))
        pages.fonts = SubsetFonts()
        return bytes(pages.write_pdf())


def _for_submission(content: bytes) -> bytes:
    """Linearized, and opening with its bookmarks shown."""
    import pikepdf

    finished = io.BytesIO()
    with pikepdf.open(io.BytesIO(content)) as pdf:
        pdf.Root.PageMode = pikepdf.Name.UseOutlines
        pdf.save(finished, linearize=True, deterministic_id=True)
    return finished.getvalue()


def _flows(root: HtmlElement) -> list[HtmlElement]:
    """Each starts on a new page."""
    return root.findall("body/main/section")


def _mark(root: HtmlElement) -> None:
    """Name each block, so that the layout reports its place."""
    root[1].insert(0, lxml.html.fragment_fromstring('<div>.<div id="page-height"></div></div>'))
    for display in displays(root):
        for table in display.iter("table"):
            table.set("id", f"{display.get('id')}-grid")
            rows = sorted(table.iterfind("tbody/tr"), key=lambda row: len(row.text_content()), reverse=True)
            for row in rows[MEASURED_ROWS:] if not table.xpath(".//*[@rowspan]") else ():
                row.drop_tree()
    for flow, section in enumerate(_flows(root)):
        for place, block in enumerate(section):
            block.set("id", block.get("id") or f"block-{flow}-{place}")


def _float_displays(root: HtmlElement, boxes: Mapping[str, Box], parts: Collection[str]) -> None:
    """WeasyPrint leaves a gap where a display does not fit. Fill it with later text, up to a heading among `parts`."""
    page = boxes["page-height"][3] - boxes["page-height"][1]
    for flow, section in enumerate(_flows(root)):
        elements, blocks = list(section), list[Block]()
        places = [boxes.get(element.get("id") or f"block-{flow}-{place}") for place, element in enumerate(elements)]
        if None in places:  # a user's stylesheet hides something
            continue
        tops, bottoms = ([box[side] for box in places if box] for side in (1, 3))
        for element, top, bottom, above in zip(elements, tops, bottoms, [tops[0], *bottoms], strict=False):
            series = element.get("data-kind")
            long = series == "Table" and bottom - top > SPLITTABLE * page
            grid = boxes.get(f"{element.get('id')}-grid")
            if series == "Table" and grid and grid[2] > boxes[element.attrib["id"]][2] + 1:
                _squeeze(element.findall(".//table")[0], boxes[element.attrib["id"]])  # WeasyPrint would clip it
                long = True
            if long:
                element.classes.add("long")
                for row in element.findall(".//tbody/tr")[:1]:  # from which page headers say "continued"
                    row.set("data-of", element.attrib["data-name"])
            heading = bool(re.fullmatch(r"h\d", str(element.tag)))
            gap = 0 if blocks and blocks[-1].series and not heading else top - above
            blocks.append(Block(bottom - top, gap, series, long or not series, heading, element.tag in parts))
        section[:] = [elements[place] for place in arrange(blocks, page)]


def _squeeze(table: HtmlElement, box: Box) -> None:
    widths = column_widths(cell_grid(table), (box[2] - box[0]) / LETTER)
    table.classes.add("crowded")
    table.insert(0, group := lxml.html.Element("colgroup"))
    group.extend(lxml.html.Element("col", style=f"width:{100 * width / widths.sum():.1f}%") for width in widths)


class SubsetFonts(dict[str, Any]):
    """The `fonts` of a WeasyPrint document, each cut down to the glyphs that it uses, in the same bytes on every run.

    WeasyPrint would use HarfBuzz-Subset, which many machines lack, or else stamp each font with the time.
    """

    def __setitem__(self, key: str, font: Any) -> None:
        font.subset = partial(_subset, font)
        super().__setitem__(key, font)


def _subset(font: Any, glyphs: Collection[int], hinting: bool) -> None:
    from fontTools import subset
    from fontTools.ttLib import TTFont

    options = subset.Options(retain_gids=True, hinting=hinting, notdef_outline=True, desubroutinize=True)
    options.drop_tables += ["GDEF", "GPOS", "GSUB", "MATH", "SVG"]  # the text is already laid out
    subsetter, saved = subset.Subsetter(options), io.BytesIO()
    subsetter.populate(gids=[glyph for glyph in glyphs if glyph < font.glyph_count])  # the rest stand for missing ones
    source = io.BytesIO(font.file_content)
    with TTFont(source, fontNumber=font.index, lazy=True, recalcBBoxes=False, recalcTimestamp=False) as face:
        subsetter.subset(face)
        face.save(saved)
    font.file_content = saved.getvalue()
