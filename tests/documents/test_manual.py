"""The manual's examples run as printed."""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import reporter
from reporter.cli import main
from reporter.commands.demo.simulated_trial import demo_files
from reporter.plan.schema import Plan
from reporter.plan.section import Section
from tests.support import ROOT, assert_sound, read_page, text_of


def blocks(page):
    return re.findall(
        r"^```(\w+)\n(.*?)^```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


def test_the_tutorial(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for language, code in blocks("tutorial.md"):
        if language == "csv":
            Path("trial.csv").write_text(code)
        elif language == "diff":
            plan = Path("walking.toml").read_text()
            for old, new in re.findall(r"^-(.*)\n((?:\+.*\n)+)", code, re.MULTILINE):
                assert old in plan
                plan = plan.replace(f"{old}\n", re.sub(r"(?m)^\+", "", new))
            Path("walking.toml").write_text(plan)
        else:
            command, _, target = code.strip().partition(" > ")
            done = CliRunner().invoke(main, shlex.split(command)[1:])
            assert done.exit_code == 0, done.output
            if target:
                Path(target).write_bytes(done.stdout_bytes)
    quoted = re.search(r"^> (.*)", (ROOT / "docs/tutorial.md").read_text(encoding="utf-8"), re.MULTILINE)[1]
    assert quoted in text_of(read_page(Path("output/walking/manuscript.html")))
    assert Path("output/walking/manuscript.docx").is_file()


EXAMPLES = re.findall(
    r"^### ([^\n]*)\n.*?^```toml\n(.*?)^```\n\n((?:> [^\n]*\n)+)",
    (ROOT / "docs/examples.md").read_text(encoding="utf-8"),
    re.DOTALL | re.MULTILINE,
)


def test_every_example_is_found():
    assert len(EXAMPLES) == len(blocks("examples.md")) - 1 > 10


@pytest.mark.parametrize(("plan", "quotation"), [pytest.param(*rest, id=title) for title, *rest in EXAMPLES])
def test_a_worked_example(tmp_path, plan, quotation):
    for name, content in demo_files().items():
        (tmp_path / name).write_bytes(content)
    head = blocks("examples.md")[0][1] if "column =" in plan else '[study]\ntitle = "An example"\n'
    (tmp_path / "plan.toml").write_text(head + plan, encoding="utf-8")
    job = "priors" if "# reporter priors" in plan else "manuscript"
    getattr(reporter, job)(tmp_path / "plan.toml", out=tmp_path, formats="html")
    page = read_page(tmp_path / f"{job}.html")
    assert_sound(page)
    for passage in " ".join(line[2:] for line in quotation.splitlines()).split(" … "):
        assert passage in text_of(page)


def test_the_plan_reference_has_every_key_and_no_other():
    def sections(parent):
        return [each for child in parent.__subclasses__() for each in (child, *sections(child))]

    assert Plan in sections(Section)
    keys = {field.alias or name for each in sections(Section) for name, field in each.model_fields.items()}
    reference = re.sub(r"(?s)```.*?```", "", (ROOT / "docs/plan.md").read_text(encoding="utf-8"))
    assert keys - {word for code in re.findall(r"`([^`]+)`", reference) for word in re.findall(r"\w+", code)} == set()
    tables = re.findall(r"(?m)^\| Key .*\n((?:\|.*\n)+)", reference)
    listed = {
        key
        for table in tables
        for cell in re.findall(r"(?m)^\|([^|]*)", table)
        for key in re.findall(r"`([\w.]+)`", cell)
    }
    assert len(listed) > 80
    assert {part for key in listed for part in key.split(".")} - keys == set()


def test_every_link_and_picture_of_the_manual_exists():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        prose = re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))
        for link in re.findall(r'(?:\]\(|src=")([^)"]+)', prose):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            assert target.exists(), (page.name, link)
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8")) if anchor else []
            assert not anchor or anchor in [
                re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings
            ], link
