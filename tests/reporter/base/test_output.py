"""No run destroys work."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from reporter import ReporterError
from reporter.base.output import publish


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".reporter" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_its_own_files_are_replaced_in_silence(tmp_path):
    publish(tmp_path, {"a.html": b"1"}, "first")
    assert publish(tmp_path, {"a.html": b"2"}, "second") == []
    assert contents(tmp_path) == {"a.html": b"2"}


def test_edited_and_foreign_files_are_kept(tmp_path):
    (tmp_path / "a.docx").write_bytes(b"foreign")
    assert "a.kept-1.docx" in publish(tmp_path, {"a.docx": b"1"}, "run")[0]
    (tmp_path / "a.docx").write_bytes(b"edited")
    (tmp_path / "notes.txt").write_bytes(b"mine")
    assert "a.kept-2.docx" in publish(tmp_path, {"a.docx": b"1"}, "run")[0]
    assert contents(tmp_path) == {
        "a.docx": b"1",
        "a.kept-1.docx": b"foreign",
        "a.kept-2.docx": b"edited",
        "notes.txt": b"mine",
    }


def test_files_of_other_results_do_not_stay_beside_the_new(tmp_path):
    publish(tmp_path, {"plan.toml": b"1"}, None)
    publish(tmp_path, {"a.html": b"1", "figures/a.pdf": b"1"}, "first")
    assert publish(tmp_path, {"a.pdf": b"1"}, "first") == []
    assert "superseded" in publish(tmp_path, {"a.html": b"2"}, "second")[0]
    assert contents(tmp_path) == {
        "a.html": b"2",
        "plan.toml": b"1",
        "superseded/a.html": b"1",
        "superseded/a.pdf": b"1",
        "superseded/figures/a.pdf": b"1",
    }


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), PermissionError(13, "Permission denied")])
@pytest.mark.parametrize("step", range(6))
def test_a_failure_at_any_step_leaves_earlier_output_intact(tmp_path, monkeypatch, step, failure):
    publish(tmp_path, {"a": b"1", "b": b"1", "c": b"1"}, "first")
    (tmp_path / "b").write_bytes(b"edited")
    before, replace, steps = contents(tmp_path), Path.replace, iter(range(99))

    def failing(source, target):
        if next(steps) == step:
            raise failure
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", failing)
    with pytest.raises((KeyboardInterrupt, ReporterError)):
        publish(tmp_path, {"a": b"2", "b": b"2"}, "second")
    assert contents(tmp_path) == before


def test_simultaneous_runs_do_not_mix(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda run: publish(tmp_path, dict.fromkeys("abcdef", run.encode()), run), map(str, range(12))))
    assert sorted(contents(tmp_path)) == list("abcdef")
    assert len(set(contents(tmp_path).values())) == 1
