"""The appendix's contents, and the FDA's specifications on the finished PDF."""

import csv
import io
import json
import re
import subprocess
import zipfile

import numpy as np
import pandas as pd
import pdfplumber
import pikepdf
import pytest
from fontTools.ttLib import TTFont
from scipy import special, stats

import reporter
from reporter.commands.validate.reference_models import MODELS
from reporter.render.assets import CODE, FALLBACK, FONTS
from reporter.results.flat import flatten
from tests.studies import programs
from tests.support import assert_sound, binary, continuous, measurements, plan, read_page, shared, text_of, two_by_two


@pytest.fixture
def appendix(tmp_path):
    def appendix(plan, rows=None, formats="html"):
        (tmp_path / "plan.toml").write_text(plan)
        if rows is not None:
            rows.to_csv(tmp_path / "data.csv", index=False)
        results = reporter.appendix(tmp_path / "plan.toml", out=tmp_path / "out", formats=formats)
        if formats:
            assert_sound(read_page(tmp_path / "out/appendix.html"))
        return results

    return appendix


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
    with pdfplumber.open(folder / "appendix.pdf") as pdf:
        texts = [" ".join(each.extract_text(use_text_flow=True, x_tolerance=1.2).split()) for each in pdf.pages]
        for each, text in zip(pdf.pages, texts, strict=True):
            letters = [c for c in each.chars if c["text"].strip()]
            sizes = [c["size"] if c["upright"] else c["x1"] - c["x0"] for c in letters]
            assert (each.width, each.height) == (612, 792)
            assert 8.995 <= min(sizes) <= max(sizes) <= 12.005
            for mark in (*letters, *each.lines, *each.curves):
                assert 54 <= mark["x0"] <= mark["x1"] <= 612 - 27, (each.page_number, mark.get("text"))
                assert 27 <= mark["top"] <= mark["bottom"] <= 792 - 27
            assert f"Page {each.page_number} of {len(pdf.pages)}" in text
    listed = re.findall(r"((?:Table|Figure) 14\.\d\.\d+\.) \D.*?(?: \.){2,} ?(\d+)", " ".join(texts[:4]))
    assert len(listed) >= len(titles) - 2  # a title that fills its line has no dots
    assert [name for name, number in listed if name not in texts[int(number) - 1]] == []


@pytest.mark.parametrize(
    ("name", "population"), [("cdisc-pilot", "intention-to-treat"), ("sufentanil", "per-protocol")]
)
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
    appendix(continuous(), measurements())
    assert len(list(read_page(tmp_path / "out/appendix.html").iter("mark"))) == 6
    stated = """estimand.population = "adults <b>"\nestimand.treatments = "10 mg"
estimand.intercurrent_events = [{ event = "rescue", strategy = "treatment_policy" }]"""
    appendix(continuous(stated, study='protocol = "P"\nplan_version = "2"\ndata_cutoff = 2024-05-01'))
    page = read_page(tmp_path / "out/appendix.html")
    assert list(page.iter("mark")) == []
    assert all(each in text_of(page) for each in ("Adults <b>", "Rescue: treatment policy strategy", "May 1, 2024"))


def test_a_priors_size_and_induced_risks_have_their_known_values(appendix):
    stated = "priors.p = { effect = { mean = 0.5, sd = 0.4 }, intercept = { mean = -1, sd = 0.001 } }"
    criterion = 'success = { probability = 0.9, aim = "non_inferiority", margin = { risk_difference = 0.1 } }'
    (implied,) = appendix(binary(f"{stated}\n{criterion}"), two_by_two((50, 100), (50, 100))).implied
    assert implied.effective_size == pytest.approx(16 / 0.4**2, rel=0.002)
    difference = next(each for each in implied.induced if each.measure == "risk_difference")
    assert difference.central_95 == pytest.approx(
        special.expit(-0.5 + 0.784 * np.array([-1, 1])) - special.expit(-1), abs=1e-3
    )
    assert implied.p_success == pytest.approx(
        stats.norm.cdf(special.logit(special.expit(-1) + 0.1), -0.5, 0.4), abs=0.002
    )


def test_a_robust_prior_yields_under_conflict(appendix):
    history = "studies = [{ events = 30, total = 100 }, { events = 33, total = 110 }, { events = 60, total = 200 }]"
    (implied,) = appendix(
        binary(f'priors.p.borrow = {{ method = "meta_analytic", {history} }}'), two_by_two((55, 100), (30, 100))
    ).implied
    weights = [each.weight for each in implied.drift]
    assert weights[0] < 0.5 < 0.9 < weights[2] > weights[3] > weights[4]


def test_a_mean_tips_where_its_formula_says(appendix):
    rows = measurements(120, effect=-6).assign(
        y=lambda rows: rows.y.mask(rows.id.isin([*range(2, 26, 2), *range(1, 30, 2)]))
    )
    results = appendix(continuous("success = { probability = 0.975 }"), rows)
    e, (treated, control) = results.estimates[0], results.departures
    assert (treated.missing, treated.worse, control.missing, control.worse) == (12, True, 15, False)
    for moved, share in ((treated.shift, 0.2), (-control.shift, 0.25)):
        sd = np.hypot(e.sd, moved * np.sqrt(share * (1 - share) / 60))
        assert stats.norm.cdf(0, e.mean + share * moved, sd) == pytest.approx(0.975, abs=0.001)


@pytest.mark.parametrize("measure", ["odds_ratio", "risk_ratio"])
def test_a_risk_tips_where_draws_of_the_mixture_do(appendix, measure):
    rows = two_by_two((45, 100), (25, 125)).assign(y=lambda rows: rows.y.mask(rows.index >= 200))
    flat = "priors.p = { effect = { mean = 0, sd = 50 }, intercept = { mean = 0, sd = 50, centered = true } }"
    (found,), rng = appendix(binary(f'measure = "{measure}"\n{flat}'), rows).departures, np.random.default_rng(0)
    control, treated, share = rng.beta([45, 25, 25], [55, 75, 100], (400_000, 3)).T
    weights = np.where(measure == "risk_ratio", 2 - control - treated, 1)  # flat on that model's own scale
    mixed = treated + share * (special.expit(special.logit(treated) + np.log(found.shift)) - treated)
    assert np.average(mixed < control, weights=weights) == pytest.approx(0.95, abs=0.007)


def test_ordered_levels_tip_about_where_the_completed_data_do(appendix):
    text = plan('type = "ordinal"\nlevels = [0, 1, 2, 3]\nlabel = "grade"', "priors.p.effect = { mean = 0, sd = 5 }")

    def rows(treated, missing=0):
        y = np.r_[np.repeat(range(4), [30, 60, 90, 120]), np.repeat(range(4), treated), [np.nan] * missing]
        return pd.DataFrame({"arm": np.where(np.arange(len(y)) < 300, "placebo", "drug"), "y": y})

    seen = np.array([45, 65, 80, 80])
    (found,) = appendix(text, rows(seen, 30)).departures
    below = special.expit(special.logit(np.cumsum(seen)[:-1] / 270) - np.log(found.shift))
    completed = seen + np.diff(np.round(30 * below), prepend=0, append=30).astype(int)
    assert appendix(text, rows(completed), ()).estimates[0].p_benefit == pytest.approx(0.95, abs=0.02)


@pytest.mark.parametrize(("dated", "words"), [('enrolled = "day"', "Look not held"), ("", "Not judged")])
def test_looks_that_were_not_held_or_cannot_be_dated(appendix, tmp_path, dated, words):
    monitoring = f"""due = 1\npriors.p.effect = {{ mean = 0, sd = 9 }}\n[monitoring]\n{dated}\nlooks = [30, 90]
rules.efficacy = {{ outcome = "y", prior = "p", quantity = "p_benefit", above = 0.99 }}"""
    appendix(
        continuous(monitoring, data='id = "id"'), measurements().assign(day=pd.date_range("2024-01-01", periods=60))
    )
    assert words in text_of(read_page(tmp_path / "out/appendix.html").get_element_by_id("table-criteria"))


def test_a_look_after_the_last_record_was_not_held(appendix):
    """The arm is used in `where`, which only a blind report must refuse."""
    monitoring = """due = 1\npriors.p.effect = { mean = 0, sd = 9 }\n[monitoring]\nenrolled = "day"
looks = [2024-02-01, 2031-01-01]
rules.efficacy = { outcome = "y", prior = "p", quantity = "p_benefit", above = 0.9 }"""
    plan = continuous(monitoring, data='id = "id"\nwhere = { arm = ["placebo", "drug"] }')
    results = appendix(plan, measurements().assign(day=pd.date_range("2024-01-01", periods=60)), ())
    assert [str(look.day) for look in results.looks] == ["2024-02-01"]


@pytest.mark.parametrize("measure", ["odds_ratio", "risk_ratio"])
@pytest.mark.parametrize("treated", [60, 90])
def test_departures_are_judged_on_the_margins_own_measure(appendix, measure, treated):
    """Against draws of the two risks, and of the unseen outcomes given them."""
    rows = pd.concat([two_by_two((90, 300), (treated, 300)), two_by_two((0, 100), (0, 100)).assign(y=np.nan)])
    criterion = 'success = { probability = 0.975, aim = "non_inferiority", margin = { risk_difference = 0.1 } }'
    rng, found = np.random.default_rng(0), appendix(binary(f'measure = "{measure}"\n{criterion}'), rows, ()).departures
    assert found[0].shift is not None
    for each in found:
        risks = {"placebo": rng.beta(90, 210, 200_000), "drug": rng.beta(treated, 300 - treated, 200_000)}
        seen, share = risks[each.shifted], rng.beta(100, 300, 200_000)
        risks[each.shifted] = seen + share * (
            special.expit(special.logit(seen) + np.log(each.shift or 1 / each.reach)) - seen
        )
        p = (risks["drug"] - risks["placebo"] < 0.1).mean()
        assert p == pytest.approx(0.975, abs=0.005) if each.shift else p > 0.975


def test_an_imputed_covariate_is_no_unseen_outcome(appendix):
    keys = 'adjust = ["age"]\nprimary_model = "adjusted"\nmissing = { method = "impute", imputations = 5 }'
    assert appendix(continuous(keys), measurements().assign(age=lambda d: d.age.mask(d.id < 9)), ()).departures == []


def test_the_flat_table_holds_every_result(appendix, tmp_path):
    results = appendix(continuous(arms='control = "placebo"\nlabels = { drug = "=1+1" }'), measurements(), ())
    with (tmp_path / "out/results.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["path"] for row in rows] == [each.path for each in flatten(json.loads(results.to_json()))]
    row = next(row for row in rows if (row["section"], row["statistic"]) == ("estimates", "hpd_lower"))
    assert (row["prior"], row["arm"], float(row["value"])) == ("weak", "'=1+1", results.estimates[0].hpd[0])


def test_each_tool_gets_the_prior_in_its_own_convention(appendix, tmp_path):
    label = 'labels = { drug = "*/ `x\' $5 \\"; system(1)" }'
    appendix(
        continuous("priors.p.effect = { mean = -1, sd = 4 }", arms=f'control = "placebo"\n{label}'), measurements(), ()
    )
    text = {path.parent.name: path.read_text() for path in (tmp_path / "out/programs").glob("*/*")}
    assert '"normal(-1, 4)", coef = "t1"' in text["brms"]
    assert "delta1 ~ dnorm(-1, 0.0625)" in text["jags"]
    assert "delta1 ~ normal(mean = -1, var = 16)" in text["sas"]
    assert "prior({y:t1}, normal(-1, 16))" in text["stata"]
    assert all("t1: x_5_system_1" in each and "system(" not in each for each in text.values())
    with pytest.raises(reporter.InputError, match="within the appendix folder"):
        reporter.extract(tmp_path / "out", tmp_path / "out/data")


def test_the_jags_programs_agree_and_their_draws_can_be_shown(appendix, tmp_path):
    try:
        subprocess.run(["Rscript", "-e", "library(rjags)"], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("R with rjags is not installed")
    job = programs.programs_of(programs.unusual_plan(tmp_path), tmp_path, "jags")[1]
    assert np.abs(programs.gaps(*job)).max() < programs.LIMIT
    named = 'draws = [{ tool = "JAGS", file = "data/jags-y-adjusted-half.csv", model = "adjusted", prior = "half" }]'
    assert abs(appendix(continuous(programs.UNUSUAL + named)).external[0].gap) < 0.02


def test_another_tools_draws_stand_beside_ours(appendix, tmp_path):
    np.savetxt(tmp_path / "theirs.csv", np.random.default_rng(0).normal(-2, 0.5, 20_000), header="b", comments="")
    (found,) = appendix(
        binary('draws = [{ tool = "Other", file = "theirs.csv", column = "b" }]'), two_by_two((9, 30), (4, 30))
    ).external
    assert (found.point, *found.interval) == pytest.approx(np.exp([-2, -2.98, -1.02]), rel=0.03)
    assert "Other" in (tmp_path / "out/appendix.html").read_text().split('id="figure-tools-1"')[1].split("</svg>")[0]


def test_the_documents_of_one_plan_share_a_folder_and_a_simulation(appendix, tmp_path):
    design = """success = { probability = 0.9 }\n[monitoring]\ntarget = { participants = 60 }
[simulation]\noutcome = "y"\nreplicates = 200\nscenarios.hoped = { control = 60, treatment = 55, sd = 8 }"""
    appendix(continuous(design), measurements(), ())
    plan, out, steps = tmp_path / "plan.toml", tmp_path / "other", []
    simulated = reporter.simulate(plan, out=out, formats=())
    reporter.manuscript(plan, out=out, formats="html")
    assert reporter.appendix(plan, out=out, formats="html", progress=steps.append).simulation == simulated
    assert [step for step in steps if "trials" in step] == []
    reporter.manuscript(plan, out=out, formats="html")
    assert not (out / "superseded").exists()
    assert reporter.verify(out).differences == []
    assert reporter.Results.model_validate_json((out / "results.json").read_text()).estimates
