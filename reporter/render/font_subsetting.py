"""Cut a PDF's fonts down to the glyphs that it uses, in the same bytes on every run.

WeasyPrint would use HarfBuzz-Subset, which many machines lack, or else stamp each font with the time.
"""

import io
from collections.abc import Collection
from functools import partial
from typing import Any


class SubsetFonts(dict[str, Any]):
    """The `fonts` of a WeasyPrint document. Each font that is entered gets our way of subsetting."""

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
