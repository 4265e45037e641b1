"""The look of every figure: legible in greyscale and to colour-blind readers."""

import logging
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib import font_manager

from reporter.render.assets import FONTS

INK, GREY, RULE, PALE = "#1a1a1a", "#6b6b6b", "#9a9a9a", "#dcdcdc"
BLUE, MID_BLUE, PALE_BLUE, VERMILION = "#0b4f7c", "#5f9bc2", "#c3dbec", "#c4500f"
SERIES = (BLUE, VERMILION, "#00846a", INK, "#b0589a", "#b88400", MID_BLUE, GREY)
DASHES: tuple[Any, ...] = ("-", (0, (5, 2)), (0, (1, 1.4)), (0, (6, 1.6, 1.2, 1.6)), (0, (2.6, 1.2)))
FONT_SIZE, REGULATORY_FONT_SIZE = 7.5, 9.05

SETTINGS: dict[str, Any] = {
    "font.family": ["Fira Sans", "DejaVu Sans"],
    "text.color": INK,
    "text.parse_math": False,  # a user's $ stays a $
    "lines.linewidth": 1.2,
    "svg.fonttype": "none",
    "svg.hashsalt": "reporter",
    "pdf.fonttype": 42,
}


FACES = [font.path for font in FONTS if font.family == "Fira Sans" and font.style == "normal"]


def _use_faces(paths: Iterable[Path]) -> None:
    manager = font_manager.fontManager
    manager.ttflist = [entry for entry in manager.ttflist if entry.name != "Fira Sans"]
    for path in paths:
        manager.addfont(path)


@cache
def _register_fonts() -> None:
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)  # the fallback font has no semibold
    _use_faces(FACES)


@contextmanager
def lean_fonts() -> Iterator[None]:
    """Use fonts without kerning tables, which take Matplotlib ten times as long to embed in a PDF as all the rest."""
    from fontTools.ttLib import TTFont

    _register_fonts()
    with tempfile.TemporaryDirectory() as folder:
        for path in FACES:
            with TTFont(path, lazy=True, recalcTimestamp=False) as font:
                del font["GPOS"], font["GSUB"]
                font.save(Path(folder, path.name))
        _use_faces(Path(folder, path.name) for path in FACES)
        try:
            yield
        finally:
            _use_faces(FACES)


@contextmanager
def house_style(font_size: float) -> Iterator[None]:
    """Use the house style while a figure is drawn and saved, whatever the user's own Matplotlib settings."""
    _register_fonts()
    with matplotlib.style.context(SETTINGS | {"font.size": font_size}, after_reset=True):
        yield


def series_style(number: int) -> dict[str, Any]:
    return {"color": SERIES[number % len(SERIES)], "linestyle": DASHES[number % len(DASHES)]}
