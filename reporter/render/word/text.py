"""Inline HTML as Word runs."""

import re
from xml.sax.saxutils import escape

from docx.document import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import nsdecls
from lxml.html import HtmlElement

NAMESPACE = nsdecls("w", "r")
FORMATS = {  # in the order that the schema requires
    "code": '<w:rFonts w:ascii="Courier New" w:hAnsi="Courier New"/>',
    "b": "<w:b/>",
    "i": "<w:i/>",
    "mark": '<w:highlight w:val="yellow"/>',
    "sub": '<w:vertAlign w:val="subscript"/>',
    "sup": '<w:vertAlign w:val="superscript"/>',
}
SYNONYMS = {"strong": "b", "em": "i"}
UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def paragraph(runs: str, style: str, properties: str = "") -> str:
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{properties}</w:pPr>{runs}</w:p>'


def field(instruction: str, runs: str, bold: bool = False) -> str:
    """A field, with the result that it shows until Word updates it."""
    run = f"<w:r><w:rPr>{FORMATS['b'] * bold}</w:rPr>"
    begin, separate, end = (f'{run}<w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end"))
    return f'{begin}{run}<w:instrText xml:space="preserve"> {instruction} </w:instrText></w:r>{separate}{runs}{end}'


class Writer:
    """The maker of runs. Captions have SEQ fields and citations REF fields, so that Word renumbers what authors add."""

    def __init__(self, root: HtmlElement, word: Document) -> None:
        self._part = word.part
        self._bookmarks = {name: 100_000 + number for number, name in enumerate(root.xpath("//@id"))}
        self._after_space = True

    def runs(self, element: HtmlElement) -> str:
        """A paragraph's contents, with white space collapsed as a browser does."""
        self._after_space = True
        return re.sub(r" (</w:t></w:r>)$", r"\1", self._inline(element, frozenset()))

    def text(self, text: str | None, formats: frozenset[str] = frozenset()) -> str:
        text = UNWRITABLE.sub("", (text or "").lstrip(" ") if self._after_space else text or "")
        if not text:
            return ""
        self._after_space = text.endswith(" ")
        properties = "".join(xml for name, xml in FORMATS.items() if name in formats)
        return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'

    def _inline(self, element: HtmlElement, formats: frozenset[str]) -> str:
        if not isinstance(element.tag, str):
            return ""
        formats |= {SYNONYMS.get(element.tag, element.tag)}
        if "number" in element.classes:
            return self._caption_number(element, formats)
        runs = "<w:r><w:br/></w:r>" if element.tag == "br" else self.text(element.text, formats)
        runs += "".join(self._inline(child, formats) + self.text(child.tail, formats) for child in element)
        if element.tag == "a":
            runs = self._link(element, runs)
        return self._bookmark(element.get("id"), runs)

    def _bookmark(self, name: str | None, runs: str) -> str:
        if name is None:
            return runs
        number = self._bookmarks[name]
        return f'<w:bookmarkStart w:id="{number}" w:name="_Ref{number}"/>{runs}<w:bookmarkEnd w:id="{number}"/>'

    def _caption_number(self, element: HtmlElement, formats: frozenset[str]) -> str:
        display = next(element.iterancestors("figure"))
        label = display.attrib["data-name"].rstrip("0123456789")
        number = display.attrib["data-name"].removeprefix(label)
        sequence = f"SEQ {''.join(label.split())} \\* ARABIC"
        runs = self.text(label, formats) + field(sequence, self.text(number, formats), bold=True)
        return self._bookmark(display.get("id"), runs) + self.text(".", formats)

    def _link(self, element: HtmlElement, runs: str) -> str:
        address = element.get("href", "")
        if not address.startswith("#"):
            relation = self._part.relate_to(address, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
            return f'<w:hyperlink r:id="{relation}">{runs}</w:hyperlink>'
        if address[1:] not in self._bookmarks:
            return runs
        name = f"_Ref{self._bookmarks[address[1:]]}"
        if "ref" in element.classes:
            return field(f"REF {name} \\h \\* CHARFORMAT", runs)
        return f'<w:hyperlink w:anchor="{name}">{runs}</w:hyperlink>'
