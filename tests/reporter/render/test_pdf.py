"""The PDF has the same bytes on every run, whether or not the machine has HarfBuzz-Subset."""

import io
import os
import subprocess
import sys

import pikepdf
import pytest
from fontTools.ttLib import TTFont

from tests.support import ROOT, binary, two_by_two

WITHOUT_HARFBUZZ_SUBSET = """
import cffi
dlopen = cffi.FFI.dlopen
def hiding(ffi, name, *flags):
    if "harfbuzz-subset" in str(name):
        raise OSError("no such library")
    return dlopen(ffi, name, *flags)
cffi.FFI.dlopen = hiding

import reporter
reporter.manuscript("plan.toml", out="again", formats="pdf")

from weasyprint.text.ffi import harfbuzz_subset
assert harfbuzz_subset is None
"""


@pytest.mark.slow
def test_the_pdf_is_the_same_without_harfbuzz_subset_and_on_another_day(run):
    """The label has a letter that the fallback font supplies, and one that no font has."""
    folder = run(binary().replace("relapse", "relapse ☃ \U000f1234"), two_by_two((20, 100), (10, 100)), "pdf").folder
    elsewhere = os.environ | {"PYTHONPATH": str(ROOT), "SOURCE_DATE_EPOCH": "1000000000"}  # fontTools's clock
    command = [sys.executable, "-W", "error::DeprecationWarning", "-c", WITHOUT_HARFBUZZ_SUBSET]
    done = subprocess.run(command, cwd=folder.parent, env=elsewhere, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    assert (folder.parent / "again/manuscript.pdf").read_bytes() == (folder / "manuscript.pdf").read_bytes()
    with pikepdf.open(folder / "manuscript.pdf") as pdf:
        files = [
            each.FontFile2 for each in pdf.objects if isinstance(each, pikepdf.Dictionary) and "/FontFile2" in each
        ]
        fonts = [TTFont(io.BytesIO(each.read_bytes())) for each in files]
    drawn = [sum(font["glyf"][name].numberOfContours != 0 for name in font.getGlyphOrder()) for font in fonts]
    assert 1 < min(drawn) < 60 < max(drawn) < 200
