"""Short views of the results, for a terminal or a notebook."""

import textwrap
from collections.abc import Sequence

import lxml.html

from reporter.render.document import compose
from reporter.render.views import context
from reporter.results.analysis import StudyResults
from reporter.tables.notes import Note

COLUMNS = 100


def check_in_words(results: StudyResults, notes: Sequence[Note]) -> str:
    lines = []
    for block in compose("check", context(results) | {"notes": notes}, styled=False).root.iter("h2", "p", "li"):
        text, item = " ".join(block.text_content().split()), block.tag == "li"
        wrapped = textwrap.fill(text, COLUMNS, initial_indent="  - " * item, subsequent_indent="    " * item)
        lines.append(f"\n{wrapped}" if block.tag == "h2" else wrapped)
    return "\n".join(lines).strip()


def notebook_view(results: StudyResults) -> str:
    view = compose("notebook", context(results), styled=False).root.find_class("bayes-reporter")[0]
    return lxml.html.tostring(view, encoding="unicode")
