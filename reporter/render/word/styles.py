"""An empty Word document with the page and the styles of a manuscript."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.shared import Inches, Mm, Pt, RGBColor

from reporter.plan.schema import Report
from reporter.render.word.text import NAMESPACE, field

SERIF, SANS = "Times New Roman", "Arial"  # on every author's machine
PAPER = {"a4": (Mm(210), Mm(297)), "letter": (Inches(8.5), Inches(11))}


@dataclass(frozen=True)
class Style:
    font: str
    size: float
    before: float = 0
    after: float = 6
    bold: bool = False
    running: bool = False  # running text, which a submission double-spaces
    keep: bool = False  # with the next paragraph
    centered: bool = False
    indent: float = 0


STYLES = {
    "Normal": Style(SERIF, 11, after=0),
    "Body Text": Style(SERIF, 11, running=True),
    "Abstract": Style(SERIF, 11, running=True),
    "Equation": Style(SERIF, 11, running=True, centered=True),
    "List Bullet": Style(SERIF, 11, running=True),
    "List Number": Style(SERIF, 11, running=True),
    "Title": Style(SANS, 18, before=6, after=8, bold=True),
    "Subtitle": Style(SANS, 10),
    "Heading 1": Style(SANS, 13, before=16, bold=True, keep=True),
    "Heading 2": Style(SANS, 11, before=12, after=4, bold=True, keep=True),
    "Heading 3": Style(SANS, 10, before=8, after=2, bold=True, keep=True),
    "Caption": Style(SANS, 9, before=8, after=8),
    "Figure": Style(SANS, 9, before=10, after=0, keep=True, centered=True),
    "Table Text": Style(SANS, 7.5, before=1.5, after=1.5),
    "Table Head": Style(SANS, 7.5, before=3, after=1.5, bold=True),
    "Table Note": Style(SANS, 7.5, before=3, after=12),
    "Code": Style("Courier New", 9),
    "toc 1": Style(SERIF, 11, before=4, after=0, bold=True),
    "toc 2": Style(SERIF, 11, after=0, indent=18),
    "table of figures": Style(SERIF, 10, after=2),
    "Footer": Style(SANS, 8, after=0, centered=True),
}


def new_document(title: str, report: Report, smallest: float) -> Document:
    """An empty Word document with the report's page and styles, and no type under `smallest` points."""
    word, submission = docx.Document(), report.layout == "submission"
    for name, look in STYLES.items():
        style: Any = word.styles[name] if name in word.styles else word.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.element._remove_rPr()  # the template's theme fonts and colors would outrank these
        for border in style.element.xpath(".//w:pBdr"):
            border.getparent().remove(border)
        style.font.name, style.font.bold, style.font.color.rgb = look.font, look.bold, RGBColor(0, 0, 0)
        style.font.size = Pt(12 if submission and look.running else max(look.size, smallest))
        layout = style.paragraph_format
        layout.space_before, layout.space_after, layout.keep_with_next = Pt(look.before), Pt(look.after), look.keep
        layout.line_spacing = 1.0 if not look.running else 2.0 if submission else 1.1
        layout.left_indent = Pt(look.indent) if look.indent else None
        layout.alignment = WD_ALIGN_PARAGRAPH.CENTER if look.centered else None

    page = word.sections[0]
    page.page_width, page.page_height = PAPER[report.paper]
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Inches(1 if submission else 0.8)
    number = parse_xml(f"<w:p {NAMESPACE}>{field('PAGE', '<w:r><w:t>1</w:t></w:r>')}</w:p>")
    page.footer.paragraphs[0]._p.extend(list(number))
    if submission:
        lines = parse_xml(f'<w:lnNumType {NAMESPACE} w:countBy="1" w:restart="continuous"/>')
        page._sectPr.xpath("w:pgMar")[0].addnext(lines)
    for mode in word.settings.element.xpath(".//w:compatSetting[@w:name='compatibilityMode']"):
        mode.set(next(name for name in mode.attrib if name.endswith("}val")), "15")

    properties = word.core_properties
    properties.title, properties.author, properties.comments = title[:255], "", ""
    properties.created = properties.modified = datetime(2000, 1, 1, tzinfo=UTC)
    return word
