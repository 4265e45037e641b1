"""The appendix's contents, and the FDA's specifications on the finished PDF."""

import io
import re
import zipfile

import numpy as np
import pandas as pd
import pikepdf
import pytest
from fontTools.ttLib import TTFont

import reporter
from reporter.commands.validate.reference_models import MODELS
from reporter.render.assets import CODE, FALLBACK, FONTS
from tests.pdfs import pdf_pages
from tests.support import (
    WEAK,
    assert_sound,
    binary,
    continuous,
    measurements,
    plan,
    read_page,
    shared,
    text_of,
    two_by_two,
)


def assert_meets_the_pdf_specifications(folder):
    page = read_page(folder / "appendix.html")
    titles = [each.get("data-title") for each in page.iter("figure")]
    assert [path for path in folder.rglob("*") if path.name != path.name.lower()] == []
    with pikepdf.open(folder / "appendix.pdf") as pdf:
        assert (pdf.pdf_version, pdf.is_linearized, pdf.is_encrypted) == ("1.7", True, False)
        assert pdf.check_linearization()
        assert pdf.Root.PageMode == "/UseOutlines"
        assert not pdf.attachments
        objects = [each for each in pdf.objects if isinstance(each, pikepdf.Dictionary)]
        assert [each for each in objects if {"/JS", "/JavaScript", "/AA", "/EF"} & set(each.keys())] == []
        whole = {TTFont(font.path)["maxp"].numGlyphs for font in (*FONTS, FALLBACK, CODE)}
        for descriptor in (each for each in objects if each.get("/Type") == "/FontDescriptor"):
            font = TTFont(io.BytesIO(descriptor.FontFile2.read_bytes()))
            assert font["maxp"].numGlyphs in whole
            assert sum(font["glyf"][name].numberOfContours != 0 for name in font.getGlyphOrder()) > 0.9 * len(
                font["glyf"]
            )
        with pdf.open_outline() as outline:
            marks = [each for top in outline.root for each in (top, *top.children)]
        assert set(titles) <= {each.title for each in marks}
        assert sum(bool(re.match(r"\d+\s", each.title)) for each in outline.root) == 10
        linked = {str(link.Dest) for each in pdf.pages[:4] for link in each.get("/Annots", []) if "/Dest" in link}
        assert {each.get("id") for each in page.iter("figure")} <= linked
    pages = pdf_pages(folder / "appendix.pdf")
    texts = [each.flowing_text for each in pages]
    for each, text in zip(pages, texts, strict=True):
        letters = [c for c in each.chars if c["text"].strip()]
        sizes = [c["size"] if c["upright"] else c["x1"] - c["x0"] for c in letters]
        assert (each.width, each.height) == (612, 792)
        assert 8.995 <= min(sizes) <= max(sizes) <= 12.005
        for mark in (*letters, *each.lines_and_curves):
            assert 54 <= mark["x0"] <= mark["x1"] <= 612 - 27, (each.page_number, mark.get("text"))
            assert 27 <= mark["top"] <= mark["bottom"] <= 792 - 27
        assert f"Page {each.page_number} of {len(pages)}" in text
    listed = re.findall(r"((?:Table|Figure) 14\.\d\.\d+\.) \D.*?(?: \.){2,} ?(\d+)", " ".join(texts[:4]))
    assert len(listed) >= len(titles) - 2  # a title that fills its line has no dots
    assert [name for name, number in listed if name not in texts[int(number) - 1]] == []


@pytest.mark.parametrize(
    ("name", "population"), [("cdisc-pilot", "intention-to-treat"), ("sufentanil", "per-protocol")]
)
@pytest.mark.slow
def test_the_reference_trials(tmp_path, name, population):
    results = reporter.appendix(shared("plans", f"{name}.toml"), out=tmp_path)
    page = read_page(tmp_path / "appendix.html")
    assert_sound(page)
    assert_meets_the_pdf_specifications(tmp_path)
    for display in page.iter("figure"):
        assert re.fullmatch(
            rf"(Table|Figure)\s14\.[123]\.\d+\. .+ \({population} population\)", display.get("data-title")
        )
        assert re.search(r"Source: [\w., -]+\.(csv|xpt|toml)\.$", text_of(display))
    styles = zipfile.ZipFile(tmp_path / "appendix.docx").read("word/styles.xml").decode()
    assert re.search(r'"TableText".*?<w:sz w:val="(\d+)"', styles)[1] == "18"
    assert [path.name for path in tmp_path.rglob("*.*") if path.is_file() and b"01-701-1015" in path.read_bytes()] == []
    if name == "cdisc-pilot":
        assert [str(look.day) for look in results.looks] == ["2013-02-27", "2013-09-23"]
        assert [each.reached for each in results.standing] == [True, True]
        assert page.get_element_by_id("table-terms").get("data-name") == "Table\xa014.3.2"


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.slow
def test_every_model_has_an_appendix(tmp_path, name):
    reporter.appendix(MODELS[name].write(tmp_path, 80), out=tmp_path / "out", formats="html")
    page = read_page(tmp_path / "out/appendix.html")
    assert_sound(page)
    assert [text_of(each).split()[0] for each in page.iter("h2")][3:] == [str(number) for number in range(1, 11)]


@pytest.mark.parametrize("name", ["vitamin-d", "diabetes", "reanalysis", "tutoring"])
def test_summaries_have_an_appendix(tmp_path, name):
    reporter.appendix(shared("plans", f"{name}.toml"), out=tmp_path, formats="html")
    assert_sound(read_page(tmp_path / "appendix.html"))
    assert reporter.verify(tmp_path).differences == []


def test_what_only_the_sponsor_knows_is_stated_or_a_gap(appendix, tmp_path):
    appendix(continuous(), measurements(), "html")
    assert len(list(read_page(tmp_path / "out/appendix.html").iter("mark"))) == 6
    stated = """estimand.population = "adults <b>"\nestimand.treatments = "10 mg"
estimand.intercurrent_events = [{ event = "rescue", strategy = "treatment_policy" }]"""
    appendix(continuous(stated, study='protocol = "P"\nplan_version = "2"\ndata_cutoff = 2024-05-01'), formats="html")
    page = read_page(tmp_path / "out/appendix.html")
    assert list(page.iter("mark")) == []
    assert all(each in text_of(page) for each in ("Adults <b>", "Rescue: treatment policy strategy", "May 1, 2024"))


@pytest.mark.parametrize(("dated", "words"), [('enrolled = "day"', "Look not held"), ("", "Not judged")])
def test_looks_that_were_not_held_or_cannot_be_dated(appendix, tmp_path, dated, words):
    monitoring = f"""due = 1\npriors.p.effect = {{ mean = 0, sd = 9 }}\n[monitoring]\n{dated}\nlooks = [30, 90]
rules.efficacy = {{ outcome = "y", prior = "p", quantity = "p_benefit", above = 0.99 }}"""
    appendix(
        continuous(monitoring, data='id = "id"'),
        measurements().assign(day=pd.date_range("2024-01-01", periods=60)),
        "html",
    )
    assert words in text_of(read_page(tmp_path / "out/appendix.html").get_element_by_id("table-criteria"))


def test_another_tools_draws_stand_beside_ours(appendix, tmp_path):
    np.savetxt(tmp_path / "theirs.csv", np.random.default_rng(0).normal(-2, 0.5, 20_000), header="b", comments="")
    (found,) = appendix(
        binary('draws = [{ tool = "Other", file = "theirs.csv", column = "b" }]'), two_by_two((9, 30), (4, 30)), "html"
    ).external
    assert (found.point, *found.interval) == pytest.approx(np.exp([-2, -2.98, -1.02]), rel=0.03)
    assert "Other" in (tmp_path / "out/appendix.html").read_text().split('id="figure-tools-1"')[1].split("</svg>")[0]


UNSEEN = two_by_two((45, 100), (25, 125)).assign(y=lambda rows: rows.y.mask(rows.index >= 200))
MARGIN = 'success = { probability = 0.9, aim = "non_inferiority", margin = { risk_difference = 0.1 } }'
HISTORY = "studies = [{ events = 30, total = 100 }, { events = 33, total = 110 }, { events = 60, total = 200 }]"


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (continuous(WEAK), measurements(120, effect=-6).assign(y=lambda rows: rows.y.mask(rows.id < 28))),
        (binary(f'{WEAK}measure = "risk_ratio"\n{MARGIN}'), UNSEEN),
        (binary(f'priors.p.borrow = {{ method = "meta_analytic", {HISTORY} }}'), UNSEEN),
        (plan('type = "ordinal"\nlevels = [0, 1, 2]', WEAK), UNSEEN.assign(y=UNSEEN.y + UNSEEN.index % 2)),
    ],
    ids=["mean", "margin", "robust prior", "ordered levels"],
)
def test_departures_and_implications_are_worded_soundly(appendix, tmp_path, text, rows):
    """Their numbers are tested in `tests/reporter/regulatory`."""
    appendix(text, rows, "html")
    assert "Tipping points for missing data" in text_of(read_page(tmp_path / "out/appendix.html"))
