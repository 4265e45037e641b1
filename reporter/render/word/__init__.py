"""The Word file, made by walking the document's HTML so that prose is written once."""

import base64
import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass

from docx.document import Document as WordDocument
from docx.oxml import parse_xml
from docx.shared import Emu, Inches
from lxml.html import HtmlElement
from PIL import Image

from reporter.plan.schema import Report
from reporter.render.document import Document
from reporter.render.figures.export import DPI
from reporter.render.navigation import displays
from reporter.render.word.styles import new_document
from reporter.render.word.tables import table_xml
from reporter.render.word.text import NAMESPACE, Writer, paragraph

HEADINGS = {"h1": "Title", "h2": "Heading1", "h3": "Heading2", "h4": "Heading3"}
CLASSES = {"notes": "TableNote", "equation": "Equation", "code": "Code"}
CLASSES |= {"to-h2": "toc1", "to-h3": "toc2", "to-figure": "tableoffigures"}
INNER_STYLES = {"header": "Subtitle", "blockquote": "Quote"}
CONTAINERS = ("header", "div", "section", "blockquote", "figure")


def to_docx(document: Document, pngs: Mapping[str, bytes], report: Report) -> bytes:
    root = document.copy()
    word = new_document(root.findtext("head/title") or "", report, smallest=9 * document.is_regulatory)
    for marking in root.find_class("marking"):
        word.sections[0].header.paragraphs[0].text = marking.text_content().strip()
    body = Body(word, Writer(root, word), pngs)
    for number, section in enumerate(root.findall("body/main/section")):
        if report.layout == "submission":  # tables, then figures, each on a page of its own after the text
            for display in sorted(displays(section), key=lambda each: each.get("data-kind") != "Table"):
                display.set("data-new-page", "")
                section.append(display)
        for place, block in enumerate(section):
            body.new_page = bool(number and not place) or block.get("data-new-page") is not None
            body.add(block)
    return _reproducible(word)


@dataclass
class Body:
    word: WordDocument
    writer: Writer
    pngs: Mapping[str, bytes]
    new_page: bool = False

    @property
    def width(self) -> Emu:
        page = self.word.sections[0]
        return Emu((page.page_width or 0) - (page.left_margin or 0) - (page.right_margin or 0))

    def _append(self, xml: str) -> None:
        self.word.element.body[-1].addprevious(parse_xml(xml.replace(">", f" {NAMESPACE}>", 1)))

    def _paragraph(self, runs: str, style: str, numbering: str = "", keep: bool = False) -> None:
        properties = "<w:keepNext/>" * keep + "<w:pageBreakBefore/>" * self.new_page + numbering
        self._append(paragraph(runs, style, properties))
        self.new_page = False

    def add(self, element: HtmlElement, style: str = "BodyText") -> None:
        tag, classes = str(element.tag), element.classes
        if tag == "table":
            self._append(table_xml(element, self.writer, self.width.twips, self.word.styles["Table Text"].font.size.pt))
            if not element.xpath("ancestor::figure//*[@class='notes']"):
                self._paragraph("", "TableNote")
        elif "drawing" in classes:
            self._picture(self.pngs[element.xpath("ancestor::figure/@id")[0]], element.get("aria-label", ""), DPI)
        elif tag == "img":
            self._picture(base64.b64decode(element.attrib["src"].partition(",")[2]), element.get("alt", ""), 96)
        elif tag in ("ul", "ol"):
            self._list(element, depth=0)
        elif tag in CONTAINERS and len(element) and not (element.text or "").strip():
            inner = "Abstract" if "abstract" in classes else INNER_STYLES.get(tag, style)
            for child in element:
                self.add(child, inner)
        elif tag == "figcaption":
            self._paragraph(self.writer.runs(element), "Caption", keep=element.getnext() is not None)
        elif isinstance(element.tag, str):
            by_class = next((CLASSES[name] for name in classes if name in CLASSES), style)
            self._paragraph(self.writer.runs(element), HEADINGS.get(tag, by_class))
            for picture in element.iter("img"):
                self.add(picture)

    def _list(self, element: HtmlElement, depth: int) -> None:
        numbering = ""
        if element.tag == "ol":  # each list counts on its own, from its own start
            definitions = self.word.part.numbering_part.element
            usual = definitions.num_having_numId(self.word.styles["List Number"].element.pPr.numPr.numId.val)
            own = definitions.add_num(usual.abstractNumId.val)
            own.add_lvlOverride(0).add_startOverride(int(element.get("start", 1)))
            numbering = f'<w:numPr><w:ilvl w:val="0"/><w:numId w:val="{own.numId}"/></w:numPr>'
        for item in element:
            nested = [child for child in item if child.tag in ("ul", "ol")]
            for child in nested:
                item.remove(child)
            style = ("ListNumber" if numbering else "ListBullet") + ("2" if depth else "")
            self._paragraph(self.writer.runs(item), style, numbering)
            for child in nested:
                self._list(child, depth + 1)

    def _picture(self, content: bytes, description: str, dpi: int) -> None:
        try:
            pixels = Image.open(io.BytesIO(content)).size
        except OSError:  # such as an SVG in a user's template, which Word cannot hold
            self._paragraph(self.writer.text(description), "BodyText")
            return
        self._paragraph("", "Figure")
        width = min(Inches(pixels[0] / dpi), self.width, Inches(8 * pixels[0] / pixels[1]))
        shape = self.word.paragraphs[-1].add_run().add_picture(io.BytesIO(content), width=width)
        shape._inline.docPr.set("descr", description)


def _reproducible(word: WordDocument) -> bytes:
    """The same bytes in every run: a ZIP archive records the time unless it is told one."""
    saved, fixed = io.BytesIO(), io.BytesIO()
    word.save(saved)
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(fixed, "w") as target:
        for name in source.namelist():
            packing = zipfile.ZIP_STORED if name.endswith(".png") else zipfile.ZIP_DEFLATED
            target.writestr(zipfile.ZipInfo(name), source.read(name), packing)
    return fixed.getvalue()
