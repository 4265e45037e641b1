"""The kinds of file that a document can be written as."""

from collections.abc import Collection, Iterable

from reporter.base.errors import InputError, quoted, suggest

DOCUMENTS = ("html", "pdf", "docx")
DEFAULT_FORMATS = (*DOCUMENTS, "figures", "tables")
FORMATS = (*DEFAULT_FORMATS, "draws")


def chosen_formats(
    formats: str | Iterable[str] | None, default: Iterable[str] = DEFAULT_FORMATS, offered: Collection[str] = FORMATS
) -> set[str]:
    """The formats that were asked for, by a list or by text with commas."""
    if formats is None:
        return set(default)
    names = {name.strip().lower() for name in (formats.split(",") if isinstance(formats, str) else formats)}
    for name in sorted(names - set(offered)):
        raise InputError.at("--format", f"{quoted(name)} is not a format of this command. {suggest(name, offered)}")
    return names
