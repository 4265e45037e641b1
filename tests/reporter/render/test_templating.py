"""A user's templates override the product's, and reach nothing else."""

import re
import zipfile

import pytest
from PIL import Image

import reporter
from tests.support import STATED, binary, pdf_text, two_by_two

ROWS = two_by_two((20, 100), (10, 100))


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
def test_a_template_reaches_nothing_outside(run, overriding, tmp_path, name, content, words):
    (tmp_path / "secret.txt").write_text("secret")
    with pytest.raises(reporter.InputError) as refused:
        run(overriding({name: content}), ROWS, "html")
    assert words in str(refused.value)
