"""What the tests of the readers share."""

import io
import re

import openpyxl
import pytest

import reporter
from reporter.commands.project import Project


class Folder:
    """A plan and its files, read with no model fitted."""

    def __init__(self, path):
        self.path = path

    def save(self, content, name="data.csv"):
        content = content if isinstance(content, str | bytes) else content.to_csv(index=False)
        (self.path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        self.name = name if name.startswith("data.") else getattr(self, "name", "data.csv")
        return self

    def plan(self, text):
        (self.path / "plan.toml").write_text(text.replace("data.csv", self.name), encoding="utf-8")
        return self.path / "plan.toml"

    def trial(self, plan):
        return Project.read(self.plan(plan), None).trial

    def y(self, plan):
        return self.trial(plan).endpoints[0].y

    def covariate(self, plan):
        return self.trial(plan).baseline[0]

    def check(self, plan):
        return " ".join(reporter.check(self.plan(plan)).split())

    def refusal(self, plan):
        with pytest.raises(reporter.InputError) as refused:
            self.trial(plan)
        return str(refused.value)


def mended(plan, message, key, value):
    """`plan` with the setting under [variables] that `message` names, copied as it is printed."""
    setting = re.search(rf'variables\.(?:"[^"]+"|[\w-]+)\.{key}\b', message)[0]
    return f"{setting} = {value}\n{plan}"


def workbook(rows, formats=(), merged=()):
    """`formats` maps cells to their number formats."""
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for cell, number_format in dict(formats).items():
        book.active[cell].number_format = number_format
    for block in merged:
        book.active.merge_cells(block)
    book.save(buffer)
    return buffer.getvalue()


def grid(frame):
    return [list(frame), *frame.astype(object).to_numpy().tolist()]
