"""The authors' own text, from Markdown."""

import re
from types import SimpleNamespace

from markupsafe import Markup

from reporter.base import limits
from reporter.base.errors import Problems
from reporter.base.files import Locate, decode, read_bytes
from reporter.plan.schema import Prose

WITHIN_A_PARAGRAPH = {"background", "eligibility", "ethics", "funding"}


def read_prose(prose: Prose, locate: Locate) -> SimpleNamespace:
    """Each part as HTML, or None where the authors gave none."""
    parts: dict[str, Markup | None] = {}
    problems = Problems()
    for name, source in prose:
        parts[name] = None
        with problems:
            if source and source.lower().endswith(".md") and "\n" not in source:
                source = decode(read_bytes(locate(source), limits.PLAN_BYTES), source)
            if source and source.strip():
                parts[name] = _html(source, name)
    problems.stop_if_any()
    return SimpleNamespace(**parts)


def _html(source: str, name: str) -> Markup:
    """Raw HTML and images stay text, so that nothing is run or fetched."""
    from markdown_it import MarkdownIt

    markdown = MarkdownIt("commonmark", {"html": False, "typographer": True}).enable(["table", "smartquotes"])
    markdown.disable("image")
    if name in WITHIN_A_PARAGRAPH:
        return Markup(markdown.renderInline(source))
    tokens = markdown.parse(source)
    title = tokens[1].content.lower() if tokens and tokens[0].type == "heading_open" else ""
    if re.fullmatch(rf"[\W\d]*(trial |study )?{name}\W*", title):
        tokens = tokens[3:]  # the document has that heading already
    top = min((token.tag for token in tokens if token.type == "heading_open"), default="")
    for token in tokens:
        if token.type.startswith("heading_"):  # the authors' headings rank under the document's own
            token.tag = "h3" if token.tag == top and name != "conduct" else "h4"
    return Markup(markdown.renderer.render(tokens, markdown.options, {}))
