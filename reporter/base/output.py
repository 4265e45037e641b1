"""Put a run's files into the output folder: all of them or none, and never at the cost of someone's work.

A manifest in the folder holds the checksum of each file that the product wrote and the run that it belongs to.
"""

import hashlib
import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from reporter.base.atomic import STATE, Stage, locked, move_all, staging

SUPERSEDED = "superseded"

Manifest = dict[str, dict[str, str | None]]


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def publish(folder: Path, files: Mapping[str, bytes], run: str | None, extended: Collection[str] = ()) -> list[str]:
    """Write `files`, and return a message for each existing file that had to be moved.

    `run` identifies the results, as "kind:checksum". Files of another run of that kind move to `superseded/`, so that
    a folder never mixes two. Files of no run stay. One named in `extended` is left as it
    is if this very run wrote it, since another of the run's documents may have added to it.
    """
    with locked(folder), staging(folder) as stage:
        known, files = _read_manifest(folder), dict(files)
        for name in (name for name in extended if (folder / name).is_file()):
            if known.get(name) == {"sha256": checksum(present := (folder / name).read_bytes()), "run": run}:
                files[name] = present
        return _replace(folder, stage, known, files, run)


def _replace(folder: Path, stage: Stage, known: Manifest, files: Mapping[str, bytes], run: str | None) -> list[str]:
    kind = (run or "").rpartition(":")[0]
    runs = {name: entry["run"] for name, entry in known.items() if name not in files}
    stale = [name for name, other in runs.items() if run and other and other != run and other.startswith(kind)]
    manifest = {name: entry for name, entry in known.items() if name not in stale}
    archived = {runs[name] for name in stale}  # so that what is kept of a run is whole
    moves: list[tuple[Path, Path]] = []
    messages, superseded = [], 0
    for number, name in enumerate([*files, *stale]):
        target = folder / name
        present = checksum(target.read_bytes()) if target.is_file() else None
        if name in files:
            manifest[name] = {"sha256": checksum(files[name]), "run": run}
            if present == manifest[name]["sha256"]:
                continue
        if target.exists() and not (present and present == known.get(name, {}).get("sha256")):
            kept = _vacant(target, "kept")
            moves.append((target, kept))
            messages.append(f"{name} was changed or was not written by reporter. It is now {kept.name}.")
        elif present and name in files and known[name]["run"] not in archived:
            moves.append((target, stage.path / f"old-{number}"))
        elif present:
            moves.append((target, _vacant(folder / SUPERSEDED / name, "run")))
            superseded += 1
        if name in files:
            moves.append((stage.write(f"new-{number}", files[name]), target))
    listing = stage.write("manifest", json.dumps(manifest, indent=1, sort_keys=True).encode())
    move_all([*moves, (listing, folder / STATE / "manifest.json")])
    if superseded:
        messages.append(f"Moved {superseded} file{'s' * (superseded > 1)} with other results to {folder / SUPERSEDED}.")
    return messages


def _read_manifest(folder: Path) -> Manifest:
    """Without a readable manifest, every existing file counts as the user's."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        entries = json.loads((folder / STATE / "manifest.json").read_bytes())
        within = [name for name in entries if (folder / name).resolve().is_relative_to(folder.resolve())]
        return {name: {"sha256": entries[name]["sha256"], "run": entries[name]["run"]} for name in within}
    return {}


def _vacant(path: Path, word: str) -> Path:
    """`path` if it is free, or else the first numbered name beside it that is."""
    numbered = (path.with_name(f"{path.stem}.{word}-{number}{path.suffix}") for number in count(1))
    return next(each for each in chain([path], numbered) if not each.exists())
