"""The trial of the practical guide. Every format of it says the same."""

import re
from collections import Counter

import docx
import pandas as pd
import pdfplumber
import pytest
from PIL import Image

import reporter
from tests.support import assert_agrees, assert_inside_margins, pdf_text, shared, text_of, word_text

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("sufentanil")]  # one worker builds it


@pytest.mark.parametrize("seed", [0, 123, 2**40])
def test_the_reference_values_under_any_seed(tmp_path, seed):
    plan = tmp_path / "plan.toml"
    plan.write_text(shared("plans/sufentanil.toml").read_text().replace("seed = 123", f"seed = {seed}"))
    results = reporter.analyze(plan, data=shared("data/drugtrial.csv"), out=tmp_path)
    assert_agrees(results, "sufentanil")
    alarms = {(f.kind, f.prior) for f in results.findings if f.outcome == "discharge" and f.prior}
    assert alarms == {("informative_nuisance_prior", "pseudo_vague"), ("prior_data_conflict", "optimistic")}


def test_the_prose(sufentanil):
    text = sufentanil.text
    for sentence in (
        "98.1 minutes (SD 31.7) with sublingual sufentanil and 94.4 minutes (SD 29.0) with intravenous fentanyl",
        "on average 4.0 minutes longer with sublingual sufentanil (95% HPD CrI: −10.9, 18.9)",
        "any reduction was 29.8%, and that of a reduction of at least 15 minutes was 0.7%",
        "changed the estimate little (6.4 minutes; 95% HPD CrI: −9.0, 21.9",
        "odds ratio, 0.59; 95% HPD CrI: 0.09, 1.32",
        "The pseudo-vague prior was informative for the intercept",
    ):
        assert sentence in text
    assert re.findall(r"were in conflict with the (\S+)", text) == ["optimistic"]
    assert set(re.findall(r"(\S+) priors? w\w+ informative", text)) == {"pseudo-vague"}
    assert not re.search("sex_n|proc_length|groupn|blockn|in_phase", text)


def test_the_pdf_has_every_display_once_and_inside_its_margins(sufentanil):
    text = pdf_text(sufentanil.folder / "manuscript.pdf")
    for caption in sufentanil.page.iter("figcaption"):
        assert text.count(text_of(caption)[:24]) == 1, text_of(caption)
    assert_inside_margins(sufentanil.folder / "manuscript.pdf")


def decimals(text):
    return Counter(re.findall(r"−?\d[\d,]*\.\d+", text))


@pytest.fixture(scope="module")
def sufentanil(shared_report):
    return shared_report("sufentanil", "html,pdf,docx,figures,tables")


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
