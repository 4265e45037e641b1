"""The kinds of file that a document can be written as."""

from collections.abc import Iterable

from reporter.errors import InputError, quoted, suggest

DEFAULT_FORMATS = ("html", "pdf", "docx", "figures", "tables")
FORMATS = (*DEFAULT_FORMATS, "draws")


def chosen_formats(formats: str | Iterable[str] | None) -> set[str]:
    if formats is None:
        return set(DEFAULT_FORMATS)
    names = {name.strip().lower() for name in (formats.split(",") if isinstance(formats, str) else formats)}
    for name in sorted(names - set(FORMATS)):
        raise InputError.at("--format", f"{quoted(name)} is not a format. {suggest(name, FORMATS)}")
    return names
