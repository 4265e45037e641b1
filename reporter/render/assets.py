"""Where the templates and fonts are."""

import base64
import importlib.util
import mimetypes
from dataclasses import dataclass
from pathlib import Path

import fontpkg_fira_sans

from reporter.base.errors import InputError, quoted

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
# In HTML, the browser has its own of these.
FALLBACK = Font("DejaVu Sans", 400, "normal", _SERIF / "DejaVuSans.ttf")
CODE = Font("Listing", 400, "normal", _SERIF / "DejaVuSansMono.ttf")


def file_within(folder: Path | None, name: str) -> Path | None:
    """The file `name`, unless it is absent or a path or a link leads out of `folder`."""
    if folder is None:
        return None
    path = (folder / name).resolve()
    return path if path.is_relative_to(folder.resolve()) and path.is_file() else None


def embedded(folder: Path | None, address: str) -> str:
    """A picture or font from the user's template folder as a data URL. Nothing is fetched from anywhere else."""
    if address.startswith(("data:", "#")):
        return address
    path = file_within(folder, address)
    if path is None:
        raise InputError.at("report.templates", f"{quoted(address)} is not a file in that folder. Put a copy there.")
    return data_url(path)


def data_url(path: Path) -> str:
    kind = mimetypes.guess_type(path.name)[0] if path.suffix != ".ttf" else "font/ttf"
    return f"data:{kind or 'application/octet-stream'};base64,{base64.b64encode(path.read_bytes()).decode()}"
