"""Where the templates and fonts are."""

import importlib.util
from dataclasses import dataclass
from pathlib import Path

import fontpkg_fira_sans

_PACKAGE = Path(__file__).resolve().parents[1]
# An installed package holds its templates; in a checkout they stand beside it.
TEMPLATES = _PACKAGE / "templates" if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent / "templates"

_SANS = Path(fontpkg_fira_sans.ROOT) / "files"
_matplotlib = importlib.util.find_spec("matplotlib")  # found, not imported: importing it is slow
assert _matplotlib is not None
_SERIF = Path(str(_matplotlib.origin)).parent / "mpl-data" / "fonts" / "ttf"


@dataclass(frozen=True)
class Font:
    family: str
    weight: int
    style: str
    path: Path


FONTS = (
    Font("Fira Sans", 400, "normal", _SANS / "FiraSans-Regular.ttf"),
    Font("Fira Sans", 600, "normal", _SANS / "FiraSans-SemiBold.ttf"),
    Font("Fira Sans", 400, "italic", _SANS / "FiraSans-Italic.ttf"),
    Font("STIXGeneral", 400, "normal", _SERIF / "STIXGeneral.ttf"),
    Font("STIXGeneral", 400, "italic", _SERIF / "STIXGeneralItalic.ttf"),
    Font("STIXGeneral", 700, "normal", _SERIF / "STIXGeneralBol.ttf"),
)
FALLBACK = Font("DejaVu Sans", 400, "normal", _SERIF / "DejaVuSans.ttf")  # in HTML, the browser has its own
