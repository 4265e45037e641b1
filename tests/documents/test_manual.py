"""The manual's examples run as printed."""

import re
import shlex
from pathlib import Path

from click.testing import CliRunner

from reporter.cli import main
from tests.support import ROOT, read_page, text_of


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
