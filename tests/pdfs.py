"""A PDF's letters and strokes with their places, as pdfplumber gives them, read once and with no other attribute."""

import io
from dataclasses import dataclass
from functools import cached_property, lru_cache

from pdfminer.converter import PDFPageAggregator
from pdfminer.layout import LTChar, LTContainer, LTCurve, LTRect
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfplumber.utils import chars_to_textmap


@dataclass
class Page:
    page_number: int
    width: float
    height: float
    chars: list[dict]
    lines_and_curves: list[dict]

    @property
    def text(self):
        """Line by line, from the top."""
        return chars_to_textmap(self.chars).as_string

    @cached_property
    def flowing_text(self):
        """In the order of writing, on one line."""
        return " ".join(chars_to_textmap(self.chars, use_text_flow=True, x_tolerance=1.2).as_string.split())


def pdf_pages(path):
    return _pages(path.read_bytes())


@lru_cache(maxsize=1)
def _pages(content):
    resources, pages = PDFResourceManager(), []
    device = PDFPageAggregator(resources)
    for number, page in enumerate(PDFPage.get_pages(io.BytesIO(content)), 1):
        PDFPageInterpreter(resources, device).process_page(page)
        layout, chars, strokes = device.get_result(), [], []
        for mark in _marks(layout):
            top = layout.height - mark.y1
            place = {"x0": mark.x0, "x1": mark.x1, "top": top, "doctop": top, "bottom": layout.height - mark.y0}
            if isinstance(mark, LTChar):
                chars.append(place | {"text": mark.get_text(), "size": mark.size, "upright": mark.upright})
            elif isinstance(mark, LTCurve) and not isinstance(mark, LTRect):
                strokes.append(place)
        pages.append(Page(number, layout.width, layout.height, chars, strokes))
    return pages


def _marks(container):
    for each in container:
        yield from _marks(each) if isinstance(each, LTContainer) else [each]
