"""What many tests share: small trials, a run of the product, and checks that every document must pass."""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import docx
import lxml.html
import numpy as np
import pandas as pd
import pytest

import reporter
from analyses.engine.joint import JointPosterior
from tests.pdfs import pdf_pages

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"


def shared(*parts):
    """A path in the reference material, which is not part of the project."""
    if not SHARED.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the reference material in ../shared is absent")
    return SHARED.joinpath(*parts)


def two_by_two(control, treated, no=0, yes=1):
    """Rows for (events, total) in each arm."""
    rows = [
        (arm, yes if person < events else no)
        for arm, (events, total) in (("placebo", control), ("drug", treated))
        for person in range(total)
    ]
    return pd.DataFrame(rows, columns=["arm", "y"])


def measurements(n=60, effect=-5.0, seed=0):
    rng = np.random.default_rng(seed)
    treated = np.arange(n) % 2
    age = rng.normal(60, 10, n).round(1)
    return pd.DataFrame(
        {
            "id": np.arange(1, n + 1),
            "arm": np.where(treated, "drug", "placebo"),
            "age": age,
            "sex": rng.choice(["F", "M"], n),
            "y": (50 + effect * treated + 0.2 * age + rng.normal(0, 8, n)).round(2),
        }
    )


HEAD = '[study]\ntitle = "A test"\n{study}\n[data]\nfile = "data.csv"\n{data}\n[arms]\ncolumn = "arm"\n{arms}\n'
STATED = "[outcomes.y.priors.main]\neffect = { mean = 0, sd = 2.5 }\nintercept = { mean = 0, sd = 2.5 }\n"
WEAK = "priors.weak = {}\n"  # the default primary prior, without the skeptical one beside it


def plan(outcome, more="", *, better="lower", study="", data="", arms='control = "placebo"'):
    head = HEAD.format(study=study, data=data, arms=arms)
    return f'{head}[outcomes.y]\ncolumn = "y"\nbetter = "{better}"\n{outcome}\n{more}\n'


def binary(more=STATED, event="1", **keys):
    return plan(f'type = "binary"\nevent = {event}\nlabel = "relapse"', more, **keys)


def continuous(more="", **keys):
    return plan('type = "continuous"\nlabel = "pain score"\nunit = "points"', more, **keys)


@dataclass
class Report:
    results: reporter.Results
    folder: Path

    def estimate(self, measure=None, **fields):
        """The first record that matches, which is that of the primary model and prior."""
        fields["measure"] = measure or self.results.outcomes[0].measure
        return next(e for e in self.results.estimates if all(getattr(e, k) == v for k, v in fields.items()))

    def findings(self, kind):
        return [finding for finding in self.results.findings if finding.kind == kind]

    @cached_property
    def page(self):
        return read_page(self.folder / "manuscript.html")

    @cached_property
    def text(self):
        return text_of(self.page)

    @property
    def abstract(self):
        return text_of(self.page.find_class("abstract")[0])

    def table(self, name):
        rows = self.page.get_element_by_id(f"table-{name}").iter("tr")
        return [[text_of(cell) for cell in row] for row in rows]


def read_page(path):
    page = lxml.html.fromstring(path.read_text(encoding="utf-8"))
    for element in [*page.iter("style", "svg"), *page.find_class("code")]:
        element.drop_tree()
    for cell in page.iter("td", "th"):
        cell.tail = " "
    return page


def text_of(element):
    return " ".join(element.text_content().split())


def assert_sound(page):
    """What must hold of every document's text."""
    text = text_of(page.body)
    unset = r"\b(?:nan|NaN|inf|None(?! \(classical|\.))\b|\{\{|\{%|−0\.?0*(?![\d.])|\bno effect|significan"
    misprinted = r" [.,;:)](?!\d)|\( |\.\.|,,|\(\)| the the |[a-z)]\.[A-Z][a-z]"
    assert not (faults := re.findall(rf".{{0,30}}(?:{unset}|{misprinted}).{{0,20}}", text)), faults
    ids = page.xpath("//@id")
    assert len(ids) == len(set(ids))
    assert {link[1:] for link in page.xpath("//a/@href") if link.startswith("#")} <= set(ids)
    cited = page.xpath("//section/p//a[@class='ref']/@href")
    assert [display.get("id") for display in page.iter("figure") if f"#{display.get('id')}" not in cited] == []


def assert_inside_margins(path, margin=48):
    for page in pdf_pages(path):
        stray = [
            c["text"] for c in page.chars if c["text"].strip() and not margin < c["x0"] < c["x1"] < page.width - margin
        ]
        assert not stray, f"page {page.page_number}: {''.join(stray)}"


def pdf_text(path):
    return " ".join(page.flowing_text for page in pdf_pages(path))


def word_text(path):
    paragraphs = docx.Document(path).element.body.xpath(".//w:p")
    return " ".join(" ".join("".join(p.xpath(".//w:t/text()")) for p in paragraphs).split())


def assert_agrees(results, reference):
    """By the reference material's own comparison."""
    import json
    import runpy

    faults = runpy.run_path(str(shared("compare.py")))["faults"]
    expected = json.loads(shared("reference", f"{reference}.json").read_text())
    assert faults(json.loads(results.to_json()), expected) == []


def assert_gradient_is_slope(model, intercept, tolerance):
    joint = JointPosterior(model, tuple(p.default for p in model.parameters), intercept=intercept)
    peak = joint.modes[[0]]
    point = peak.points(np.random.default_rng(0).normal(size=(1, len(joint.priors))))[0]
    steps = 1e-4 * peak.root[0].T
    numerical = (joint.log_density(point + steps) - joint.log_density(point - steps)) / 2e-4
    assert joint.gradient(point)[0] @ peak.root[0] == pytest.approx(numerical, abs=tolerance)
