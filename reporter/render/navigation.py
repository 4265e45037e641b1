"""Number a document's tables and figures, and fill in what refers to them."""

from collections import Counter

import lxml.html
from lxml.html import HtmlElement

from reporter.base.errors import ReporterError


def displays(root: HtmlElement) -> list[HtmlElement]:
    """Every table and figure."""
    return root.findall(".//figure[@data-kind]")


def number_displays(root: HtmlElement) -> None:
    """A `data-prefix` on a display or around it starts a series of its own, as in Table S1."""
    counts: Counter[str] = Counter()
    names = {}
    for display in displays(root):
        prefix = "".join(display.xpath("ancestor-or-self::*[@data-prefix][1]/@data-prefix"))
        series = f"{display.get('data-kind')}\u00a0{prefix}"
        counts[series] += 1
        names[f"#{display.get('id')}"] = name = f"{series}{counts[series]}"
        display.set("data-name", name)
        display.set("data-title", f"{name}. {_words(display.find_class('title')[0]).removesuffix('.')}")
        display.find_class("number")[0].text = f"{name}."
    for reference in root.find_class("ref"):
        if (cited := reference.get("href")) not in names:
            raise ReporterError(f"A template cites {cited}, which is no table or figure of the document")
        reference.text = names[cited]


def list_contents(root: HtmlElement) -> None:
    """Fill each element of the class `contents` with links to what its `data-of` names: headings, Table or Figure."""
    for contents in root.find_class("contents"):
        if (kind := contents.attrib["data-of"]) == "headings":
            listed = contents.xpath("ancestor::section/following-sibling::section/*[self::h2 or self::h3]")
        else:
            listed = [display for display in displays(root) if display.get("data-kind") == kind]
            listed.sort(key=lambda display: display.get("data-prefix", ""))
        for number, target in enumerate(listed):
            target.set("id", target.get("id") or f"heading-{number}")
            entry = lxml.html.Element("p", {"class": f"to-{target.tag}"})
            entry.append(link := lxml.html.Element("a", href=f"#{target.get('id')}"))
            link.text = target.get("data-title") or _words(target)
            contents.append(entry)


def _words(element: HtmlElement) -> str:
    return " ".join(filter(None, element.text_content().split(" ")))
