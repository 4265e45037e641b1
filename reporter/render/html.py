"""One self-contained HTML file."""

import re
from collections.abc import Callable, Iterable, Mapping

import lxml.html
from lxml.html import HtmlElement

from reporter.render.assets import FONTS, Font, data_url
from reporter.render.document import Document
from reporter.render.navigation import displays


def font_face_css(fonts: Iterable[Font], source: Callable[[Font], str]) -> str:
    face = '@font-face{{font-family:"{0.family}";font-weight:{0.weight};font-style:{0.style};src:url("{1}")}}\n'
    return "".join(face.format(font, source(font)) for font in fonts)


def serialize(root: HtmlElement, stylesheet: str, svgs: Mapping[str, str]) -> str:
    """The page as text, with its figures inline, where the page's fonts apply to them. Changes `root`."""
    for display in displays(root):
        for drawing in display.find_class("drawing"):
            drawing.append(lxml.html.Element("svg", id=display.attrib["id"]))
    style = lxml.html.Element("style")
    style.text = stylesheet
    root[0].append(style)
    text = lxml.html.tostring(root, doctype="<!DOCTYPE html>", encoding="unicode")
    text = re.sub(r" ?(<(?:p|h[1-4]|figure|tr|li|section|header)[ >])", r"\n\1", text)
    return re.sub(r'<svg id="([^"]*)"></svg>', lambda match: svgs[match[1]], text) + "\n"


def to_html(document: Document, svgs: Mapping[str, str]) -> bytes:
    faces = font_face_css(FONTS, lambda font: data_url(font.path))
    page = serialize(document.copy(), document.stylesheet, svgs)
    return page.replace("</head>", f"<style>{faces}</style></head>", 1).encode()
