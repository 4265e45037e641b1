"""A folder changes whole or not at all."""

import errno
import sys

import pytest
from filelock import FileLock, Timeout

from reporter import ReporterError
from reporter.base.atomic import STATE, explaining_failures, locked, move_all, staging


@pytest.mark.parametrize(("file", "named"), [("a.pdf", "a.pdf"), (f"{STATE}/stage/new-0", ""), (None, "")])
def test_a_failure_names_the_users_file_or_else_the_folder(tmp_path, file, named):
    with pytest.raises(ReporterError) as failed, explaining_failures(tmp_path):
        raise OSError(errno.ENOSPC, "No space left", file and str(tmp_path / file))
    assert str(failed.value).startswith(f"Cannot write {tmp_path / named}: No space left. Earlier output is as it was.")


def test_a_lock_keeps_others_out_and_clears_what_a_killed_run_left(tmp_path):
    (tmp_path / STATE / "stage/half").mkdir(parents=True)
    other = FileLock(tmp_path / STATE / "lock", timeout=0)
    with locked(tmp_path):
        assert not (tmp_path / STATE / "stage").exists()
        with pytest.raises(Timeout):
            other.acquire()
    with other:
        assert other.is_locked


def test_what_stays_on_the_stage_is_deleted_even_after_an_interruption(tmp_path):
    with pytest.raises(KeyboardInterrupt), locked(tmp_path), staging(tmp_path) as stage:
        assert stage.write("figures/a.pdf", b"1").read_bytes() == b"1"
        raise KeyboardInterrupt
    assert not stage.path.exists()


@pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX permissions")
def test_a_private_stage_is_its_owners_alone(tmp_path):
    with locked(tmp_path), staging(tmp_path, private=True) as stage:
        file = stage.write("tables/a.csv", b"1")
        assert [each.stat().st_mode & 0o777 for each in (file, file.parent, stage.path)] == [0o600, 0o700, 0o700]


def test_moves_are_all_made_or_all_undone(tmp_path):
    def contents():
        return {each.relative_to(tmp_path).as_posix(): each.read_text() for each in tmp_path.rglob("*.txt")}

    (tmp_path / "a.txt").write_text("old")
    (tmp_path / "b.txt").write_text("new")
    (tmp_path / "full/inner").mkdir(parents=True)
    (tmp_path / "c.txt").write_text("third")
    moves = [(tmp_path / "a.txt", tmp_path / "kept/a.txt"), (tmp_path / "b.txt", tmp_path / "a.txt")]
    with pytest.raises(OSError):
        move_all([*moves, (tmp_path / "c.txt", tmp_path / "full")])
    assert contents() == {"a.txt": "old", "b.txt": "new", "c.txt": "third"}
    move_all(moves)
    assert contents() == {"kept/a.txt": "old", "a.txt": "new", "c.txt": "third"}
