"""The folders of issued reports. Each appears whole, by one rename, and none of its files is ever replaced."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel, ValidationError

from reporter.base.atomic import move_all, staging
from reporter.base.errors import ReporterError

Session = Literal["open", "closed"]
Stored = TypeVar("Stored", bound=BaseModel)
KEY = "closed-key.json"


@dataclass(frozen=True)
class IssuedReport:
    cutoff: date
    revision: int
    folder: Path

    def read(self, name: str, kind: type[Stored]) -> Stored:
        try:
            return kind.model_validate_json((self.folder / name).read_bytes())
        except (FileNotFoundError, ValidationError):  # whose own message would quote the file
            raise ReporterError(f"{self.folder / name} is damaged or gone. Restore it from a copy.") from None


@dataclass(frozen=True)
class History:
    """The issued reports under one folder. Hold `locked(root)` while changing it."""

    root: Path

    def issues(self, session: Session) -> dict[date, IssuedReport]:
        """The latest revision for each cut-off, in order."""
        found = [
            IssuedReport(date.fromisoformat(folder.parent.name), int(match[1] or 0), folder)
            for folder in self.root.glob(f"[12][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]/{session}*")
            if (match := re.fullmatch(rf"{session}(?:-revision-(\d+))?", folder.name))
        ]
        return {issue.cutoff: issue for issue in sorted(found, key=lambda issue: (issue.cutoff, issue.revision))}

    def folder(self, session: Session, cutoff: date, revision: int) -> Path:
        """Where that report is, or will be."""
        return self.root / str(cutoff) / (f"{session}-revision-{revision}" if revision else session)

    def add(self, folder: Path, files: Mapping[str, bytes], private: bool) -> None:
        """Write a new folder, or further formats for one that exists."""
        with staging(self.root, private) as stage:
            for name, content in files.items():
                stage.write(name, content)
            absent = [each for each in stage.path.iterdir() if not (folder / each.name).exists()]
            move_all([(each, folder / each.name) for each in absent] if folder.exists() else [(stage.path, folder)])

    @contextmanager
    def key(self) -> Iterator[dict[str, str]]:
        """Each arm's code, kept from one report to the next."""
        path = self.root / KEY
        key = json.loads(path.read_bytes()) if path.exists() else {}
        yield key
        with staging(self.root, private=True) as stage:
            move_all([(stage.write(KEY, json.dumps(key, indent=1).encode()), path)])
