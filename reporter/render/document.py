"""A worded document, before it takes the form of a file."""

import re
import traceback
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import lxml.html
from lxml.html import HtmlElement

from reporter.base.errors import InputError
from reporter.render.assets import embedded
from reporter.render.navigation import list_contents, number_displays
from reporter.render.templating import environment

if TYPE_CHECKING:
    from reporter.render.figures.catalog import Drawing

SHORT_HEAD = 24  # characters in a row's head that stay on one line


@dataclass(frozen=True)
class Document:
    root: HtmlElement  # each figure is an empty <div class="drawing">
    stylesheet: str
    drawings: dict[str, "Drawing"]  # by the figure's id

    def copy(self) -> HtmlElement:
        return deepcopy(self.root)

    @property
    def is_regulatory(self) -> bool:
        """Whether it follows the FDA's specifications, under which no text is smaller than 9 pt."""
        return "regulatory" in self.root.classes


def compose(name: str, context: Mapping[str, Any], overrides: Path | None = None, styled: bool = True) -> Document:
    """Render `templates/<name>`, then number its tables and figures and align their numbers."""
    drawings: dict[str, Drawing] = {}
    own = {"document": name, "place": lambda figure, drawing: drawings.update({figure: drawing}) or ""}
    jinja = environment({**context, **own}, overrides)
    try:
        text = jinja.get_template(f"{name}/document.html").render()
        stylesheet = jinja.get_template("styles/document.css").render() if styled else ""
        root = lxml.html.document_fromstring(re.sub(r"[ \t\r\n]+", " ", text))
        number_displays(root)
        list_contents(root)
    except Exception as error:
        if overrides is None or isinstance(error, InputError):
            raise
        raise InputError.at(_place_in_template(error), f"{error}. Mend the template.") from None
    for table in root.iter("table"):
        _align_decimals(table)
    return Document(root, _self_contained(root, stylesheet, overrides), drawings)


def _place_in_template(error: Exception) -> str:
    stack = traceback.extract_tb(error.__traceback__)
    frames = [frame for frame in stack if frame.filename.endswith((".html", ".css"))]
    return f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else "report.templates"


def _self_contained(root: HtmlElement, stylesheet: str, overrides: Path | None) -> str:
    """Embed the pictures and fonts that the page and its stylesheet name. Returns the stylesheet."""
    if overrides is None:
        return stylesheet
    if root.xpath("//script | //link | //iframe | //object | //embed") or "@import" in stylesheet:
        mend = "a document cannot load scripts, frames or other stylesheets. Put styles in styles/custom.css."
        raise InputError.at("report.templates", mend)
    for element, attribute, address, _ in list(root.iterlinks()):
        if element.tag != "a" and attribute in ("src", "href"):
            element.set(attribute, embedded(overrides, address))
    return re.sub(r"url\(\s*['\"]?(.*?)['\"]?\s*\)", lambda url: f'url("{embedded(overrides, url[1])}")', stylesheet)


def _align_decimals(table: HtmlElement) -> None:
    """Indent each number so that the units' digits of a column line up. `--pad` is in digit widths."""
    columns: dict[int, list[tuple[HtmlElement, float]]] = {}
    for row in table.iterfind("tbody/tr"):
        if row[0].tag == "th" and len(row[0].text_content()) <= SHORT_HEAD:
            row[0].classes.add("short")
        place = int(row[0].tag == "td")  # the row's head spans down from above
        for cell in row:
            whole = re.match(r"\s*([<>−]?\d[\d,]*)", cell.text or "")
            if whole and cell.tag == "td" and "text" not in cell.classes and cell.get("colspan") is None:
                columns.setdefault(place, []).append((cell, len(whole[1]) - 0.55 * whole[1].count(",")))
            place += int(cell.get("colspan", 1))
    for cells in columns.values():
        widest = max(width for _, width in cells)
        for cell, width in cells:
            if width < widest:
                cell.set("style", f"--pad:{widest - width:.2f}")
