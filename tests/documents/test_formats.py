"""Every format says the same, and users' text stays text."""

import csv
import re
import zipfile
from collections import Counter

import docx
import pandas as pd
import pdfplumber
import pytest
from PIL import Image

from tests.support import STATED, assert_inside_margins, binary, continuous, measurements, pdf_text, text_of, two_by_two

ROWS = two_by_two((20, 100), (10, 100))
EVERYTHING = "html,pdf,docx,figures,tables"


def word_text(path):
    paragraphs = docx.Document(path).element.body.xpath(".//w:p")
    return " ".join(" ".join("".join(p.xpath(".//w:t/text()")) for p in paragraphs).split())


def decimals(text):
    return Counter(re.findall(r"−?\d[\d,]*\.\d+", text))


@pytest.fixture(scope="module")
def sufentanil(shared_report):
    return shared_report("sufentanil", EVERYTHING)


def test_word_html_and_pdf_have_the_same_numbers(sufentanil):
    html = text_of(sufentanil.page.body)
    assert word_text(sufentanil.folder / "manuscript.docx").replace(" ", "") == html.replace(" ", "")
    assert decimals(html).total() > 500
    assert not decimals(html) - decimals(pdf_text(sufentanil.folder / "manuscript.pdf"))


def test_word_has_real_structure(sufentanil):
    word, page = docx.Document(sufentanil.folder / "manuscript.docx"), sufentanil.page
    styles = Counter(paragraph.style.name for paragraph in word.paragraphs)
    assert (styles["Title"], styles["Heading 1"], styles["Caption"]) == (
        1,
        len(page.xpath("//h2")),
        len(page.xpath("//figure")),
    )
    assert len(word.tables) == len(page.xpath("//table"))
    assert all(table.rows[0]._tr.xpath(".//w:tblHeader") for table in word.tables)
    assert len(word.inline_shapes) == len(page.find_class("drawing"))
    assert "PAGE" in word.sections[0].footer._element.xml


def test_each_figure_and_table_has_its_files(sufentanil):
    for display in sufentanil.page.iter("figure"):
        stem = display.get("data-name").lower().replace("\u00a0", "-")
        if stem.startswith("table"):
            assert len(pd.read_csv(sufentanil.folder / f"tables/{stem}.csv", header=None)) >= len(
                display.xpath(".//tr")
            )
            continue
        assert Image.open(sufentanil.folder / f"figures/{stem}.png").info["dpi"][0] >= 300
        with pdfplumber.open(sufentanil.folder / f"figures/{stem}.pdf") as pdf:
            assert pdf.pages[0].chars and not pdf.pages[0].images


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
def test_journal_styles(write, style, ratio, difference):
    text = write(binary(f'{STATED}[report]\nstyle = "{style}"'), ROWS).text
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
    path = run(continuous(data='baseline = ["site"]'), rows, "pdf").folder / "manuscript.pdf"
    assert_inside_margins(path)
    with pdfplumber.open(path) as pdf:
        pages = [page.extract_text() for page in pdf.pages]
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


@pytest.fixture
def overriding(tmp_path):
    def overriding(files):
        for name, content in files.items():
            (tmp_path / "mine" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "mine" / name).write_text(content)
        return binary(f"{STATED}[report]\ntemplates = '{tmp_path / 'mine'}'")

    return overriding


def test_a_template_folder_overrides_a_partial_and_the_stylesheet(run, overriding, tmp_path):
    back = '{% include "default/manuscript/back.html" %}'
    back += '<h2>Thanks</h2><p>To {{ r.flow.participants }}. <img src="logo.png"></p>'
    plan = overriding({"manuscript/back.html": back, "styles/custom.css": "h2 { color: #123456 }"})
    Image.new("RGB", (30, 30)).save(tmp_path / "mine/logo.png")
    report = run(plan, ROWS, "html,pdf,docx")
    assert re.search("Funding.*Thanks To 200", pdf_text(report.folder / "manuscript.pdf"))
    assert "#123456" in (report.folder / "manuscript.html").read_text(encoding="utf-8")
    assert report.page.xpath("//img/@src")[0].startswith("data:image/png")
    with zipfile.ZipFile(report.folder / "manuscript.docx") as word:
        assert (tmp_path / "mine/logo.png").read_bytes() in map(word.read, word.namelist())


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("manuscript/back.html", "\n{{ r.nothing }}", "back.html, line 2"),
        ("manuscript/back.html", "{% if %}", "back.html, line 1"),
        ("manuscript/back.html", "{{ r.__class__.__mro__ }}", "unsafe"),
        ("manuscript/back.html", "{{ r.parse_file('secret.txt') }}", "unsafe"),
        ("manuscript/back.html", "{{ draw.priors(outcomes[0], [], none, '').args }}", "unsafe"),
        ("manuscript/back.html", "{% include '../secret.txt' %}", "secret.txt"),
        ("manuscript/back.html", "<img src='../secret.txt'>", "not a file in that folder"),
        ("manuscript/back.html", "<link rel='attachment' href='../secret.txt'>", "cannot load"),
        ("styles/custom.css", "p { background: url(http://localhost/a.png) }", "not a file in that folder"),
    ],
)
def test_a_template_reaches_nothing_outside(refusal, overriding, tmp_path, name, content, words):
    (tmp_path / "secret.txt").write_text("secret")
    assert words in refusal(overriding({name: content}), ROWS, "html")
