"""Layouts, styles and further files; and users' text stays text in every format."""

import csv
import re

import docx
import pandas as pd
import pdfplumber
import pytest
from PIL import Image

from tests.pdfs import pdf_pages
from tests.support import (
    STATED,
    WEAK,
    assert_inside_margins,
    binary,
    continuous,
    measurements,
    pdf_text,
    text_of,
    two_by_two,
    word_text,
)

ROWS = two_by_two((20, 100), (10, 100))


def test_submission_layout_on_letter_paper_with_tiff(run):
    settings = '[report]\nlayout = "submission"\npaper = "letter"\nraster = "tiff"'
    folder = run(binary(STATED + settings), ROWS, "docx,pdf,figures").folder
    word = docx.Document(folder / "manuscript.docx")
    assert word.styles["Body Text"].paragraph_format.line_spacing == 2
    assert word.sections[0]._sectPr.xpath("w:lnNumType")
    assert word.sections[0].page_width.inches == 8.5
    order = [
        p.text.split(".")[0].replace("\u00a0", " ") for p in word.paragraphs if p.style.name in ("Heading 1", "Caption")
    ]
    assert order[order.index("Results") :][:7] == [
        "Results",
        "Discussion",
        "Funding",
        "Table 1",
        "Table 2",
        "Table 3",
        "Figure 1",
    ]
    assert Image.open(folder / "figures/figure-1.tiff").info["dpi"][0] >= 300
    with pdfplumber.open(folder / "manuscript.pdf") as pdf:
        assert (pdf.pages[0].width, pdf.pages[0].height) == (612, 792)


@pytest.mark.parametrize(
    ("style", "ratio", "difference"),
    [
        ("jama", "95% CrI, 0.19-0.98", r"95% CrI, −\d+ to −?\d"),
        ("nejm", "95% credible interval, 0.19 to 0.98", r"interval, −\d+ to −?\d"),
    ],
)
def test_journal_styles(word, style, ratio, difference):
    text = word(binary(f'{STATED}[report]\nstyle = "{style}"'), ROWS).text
    assert ratio in text
    assert re.search(difference, re.sub(r"(−\d+)\.\d", r"\1", text))
    assert "HPD" not in text


def test_labels_stay_text_everywhere(run):
    markup, formula = "<b>{{ 7*7 }}</b> $5 & $10", "=1+1"
    rows = measurements().replace({"drug": markup, "F": formula})
    plan = continuous(f'adjust = ["sex"]\n[outcomes.y.priors.a]\nlabel = "{formula}"').replace("pain score", markup)
    report = run(plan, rows, "pdf,docx,figures,tables")
    for text in (pdf_text(report.folder / "manuscript.pdf"), word_text(report.folder / "manuscript.docx")):
        assert f"compared {markup} with placebo" in text
    assert f"Favors {markup}" in pdf_text(report.folder / "figures/figure-1.pdf")
    cells = [
        cell
        for path in (report.folder / "tables").iterdir()
        for row in csv.reader(path.read_text("utf-8-sig").splitlines())
        for cell in row
    ]
    assert f"'{formula}" in cells
    assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]
    html = (run(plan, rows, ["HTML"]).folder / "manuscript.html").read_text(encoding="utf-8")
    assert "<b>{{" not in html
    assert "Favors &lt;b&gt;{{ 7*7 }}&lt;/b&gt; $5 &amp; $10" in html


def test_a_table_of_120_rows_repeats_its_header(run):
    rows = measurements(240).assign(site=[f"Site{row % 120:03}" for row in range(240)])
    path = run(continuous(WEAK, data='baseline = ["site"]'), rows, "pdf").folder / "manuscript.pdf"
    assert_inside_margins(path)
    pages = [page.text for page in pdf_pages(path)]
    assert re.findall(r"Site(\d+)", "".join(pages)) == [f"{row:03}" for row in range(120)]
    assert all("Characteristic" in page for page in pages if "Site" in page)
    assert [page for page in pages if "Table 2, continued" in page] == [page for page in pages if "Site" in page][1:]


def test_the_draws_are_those_of_the_results(run):
    report = run(binary(), ROWS, "draws")
    draws = pd.read_csv(report.folder / "draws/y_unadjusted_main.csv")
    assert list(draws)[:5] == [".chain", ".iteration", ".draw", "intercept", "effect_drug"]
    assert draws[".chain"].value_counts().to_dict() == dict.fromkeys([1, 2, 3, 4], draws[".iteration"].max())
    assert draws.risk_difference_drug.mean() == pytest.approx(report.estimate("risk_difference").mean, abs=1e-4)


def test_the_authors_markdown(run, tmp_path):
    (tmp_path / "intro.md").write_bytes(
        "# Introduction\n\nPain is *common* – very.\n\n## Aim\n\n- one\n- two\n\n![x](x.png) <script>a</script>".encode(
            "cp1252"
        )
    )
    text = f"[text]\nintroduction = '{tmp_path / 'intro.md'}'\nconduct = 'We blinded all.'\n"
    text += "references = '''\n1. First.\n2. Second.'''"
    report = run(binary(STATED + text), ROWS, "html,docx")
    assert [text_of(each) for each in report.page.xpath("//h2 | //h3")][1:4] == ["Introduction", "Aim", "Methods"]
    assert not report.page.xpath("//script | //img")
    word = {p.text: p for p in docx.Document(report.folder / "manuscript.docx").paragraphs}
    assert [word[line].style.name for line in ("one", "Second.", "We blinded all.")] == [
        "List Bullet",
        "List Number",
        "Body Text",
    ]
    assert [run.text for run in word["Pain is common – very."].runs if run.italic] == ["common"]
