"""Change a folder by renames alone, one run at a time, so that nothing in it is ever half written."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from filelock import FileLock

from reporter.base.errors import ReporterError

STATE = ".reporter"  # within each output folder


@contextmanager
def explaining_failures(folder: Path) -> Iterator[None]:
    """Turn a failure to write into an error that names the place and the mend."""
    try:
        yield
    except OSError as error:
        place = error.filename if error.filename and STATE not in str(error.filename) else folder
        mend = "Close the file if it is open, make room on the disk, or choose another folder with --out."
        raise ReporterError(f"Cannot write {place}: {error.strerror}. Earlier output is as it was. {mend}") from None


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait for any other run in the folder, and clear away what a killed one left."""
    with explaining_failures(folder):
        (folder / STATE).mkdir(parents=True, exist_ok=True)
        with FileLock(folder / STATE / "lock"):
            for abandoned in (folder / STATE).glob("stage*"):
                shutil.rmtree(abandoned)
            yield


@dataclass(frozen=True)
class Stage:
    """A folder in which files wait until all are whole."""

    path: Path
    private: bool  # for the owner's eyes alone

    def write(self, name: str, content: bytes) -> Path:
        """Write a file through to the disk, and return its path."""
        for parent in reversed(Path(name).parents):
            (self.path / parent).mkdir(0o700 if self.private else 0o777, exist_ok=True)
        with open(self.path / name, "xb", opener=partial(os.open, mode=0o600 if self.private else 0o666)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        return self.path / name


@contextmanager
def staging(folder: Path, private: bool = False) -> Iterator[Stage]:
    """A stage within a folder that is `locked`. Whatever stays on it is deleted."""
    stage = Stage(folder / STATE / "stage", private)
    try:
        yield stage
    finally:
        shutil.rmtree(stage.path, ignore_errors=True)


def move_all(moves: Iterable[tuple[Path, Path]]) -> None:
    """Rename each source to its target. If one move fails or is interrupted, undo those before it."""
    begun = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            begun.append((source, target))
            source.replace(target)
    except BaseException:
        for source, target in reversed(begun):
            if not source.exists():
                target.replace(source)
        raise
