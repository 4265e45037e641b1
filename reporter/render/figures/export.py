"""Figures as files."""

import io
import re
import warnings
from dataclasses import dataclass
from typing import Any, Self

from PIL import Image

from reporter.render.figures.canvas import FULL_WIDTH
from reporter.render.figures.catalog import Drawing
from reporter.render.figures.style import house_style

DPI = 400


@dataclass(frozen=True)
class Picture:
    """A figure whose size is known. It is drawn anew for each form, since one that was saved holds on to its pixels."""

    drawing: Drawing
    font_size: float
    inches: tuple[float, float]

    @classmethod
    def of(cls, drawing: Drawing, font_size: float) -> Self:
        with house_style(font_size):
            width, height = drawing().get_size_inches().tolist()
        return cls(drawing, font_size, (width, height))

    @property
    def is_narrow(self) -> bool:
        return self.inches[0] < FULL_WIDTH - 0.02

    @property
    def outline(self) -> str:
        """An empty SVG of the same size."""
        width, height = (72 * each for each in self.inches)
        return f'<svg width="{width}pt" height="{height}pt" viewBox="0 0 {width} {height}"></svg>'

    def _saved(self, **options: Any) -> bytes:
        buffer = io.BytesIO()
        with house_style(self.font_size), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # SVG keeps the text, for the reader's own fonts
            figure = self.drawing()
            figure.savefig(buffer, **options)
            figure.artists.clear()  # which frees the pixels at once
        return buffer.getvalue()

    def pdf(self) -> bytes:
        return self._saved(format="pdf", metadata=dict.fromkeys(["CreationDate", "Creator", "Producer"]))

    def png(self) -> bytes:
        return self._saved(format="png", dpi=DPI, metadata={"Software": None}, pil_kwargs={"compress_level": 3})

    def svg(self, name: str) -> str:
        """An element to stand inside a page, with no identifier that another figure could share."""
        svg = self._saved(format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"])).decode()
        svg = re.sub(r"<defs>\s*<style.*?</defs>", "", svg[svg.index("<svg") :], count=1, flags=re.DOTALL)
        svg = re.sub(r'<g id="[^"]*"', "<g", svg)
        svg = re.sub(r'(<path id="|<use xlink:href="#)', rf"\g<1>{name}-", svg)
        svg = re.sub(r' d="[^"]*"', lambda path: re.sub(r"(\.\d\d)\d+", r"\1", " ".join(path[0].split(" \n"))), svg)
        svg = re.sub(r"<g>(<text[^>]*>[^<]*</text>|<path[^>]*/>)</g>", r"\1", re.sub(r">\s+<", "><", svg))
        return svg.replace("<svg ", '<svg stroke-linejoin="round" ', 1).strip()


def to_tiff(png: bytes) -> bytes:
    buffer = io.BytesIO()
    Image.open(io.BytesIO(png)).convert("RGB").save(buffer, "TIFF", compression="tiff_lzw", dpi=(DPI, DPI))
    return buffer.getvalue()
