"""Short views of the results, for a terminal or a notebook."""

import textwrap
from collections.abc import Sequence

import lxml.html

from reporter.data.notes import Note
from reporter.documents.document import compose
from reporter.documents.views import context
from reporter.results import Results

COLUMNS = 100


def check_in_words(results: Results, notes: Sequence[Note]) -> str:
    lines = []
    for block in compose("check", context(results) | {"notes": notes}, styled=False).root.iter("h2", "p", "li"):
        text, item = " ".join(block.text_content().split()), block.tag == "li"
        wrapped = textwrap.fill(text, COLUMNS, initial_indent="  - " * item, subsequent_indent="    " * item)
        lines.append(f"\n{wrapped}" if block.tag == "h2" else wrapped)
    return "\n".join(lines).strip()


def notebook_view(results: Results) -> str:
    view = compose("notebook", context(results), styled=False).root.find_class("bayes-reporter")[0]
    return lxml.html.tostring(view, encoding="unicode")
