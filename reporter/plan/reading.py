"""Read a plan from its TOML file."""

import re
import tomllib
from pathlib import Path

from pydantic import ValidationError

from reporter.base import limits
from reporter.base.errors import InputError, Problem
from reporter.base.files import decode, read_bytes
from reporter.plan.schema import Plan


def read_plan(path: Path) -> Plan:
    text = decode(read_bytes(path, limits.PLAN_BYTES), path.name)
    try:
        return Plan.model_validate(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError.at(path.name, f"is not valid TOML: {error}. {_hint(text, str(error))}") from None
    except ValidationError as invalid:
        problems = [Problem(".".join(map(str, error["loc"])) or path.name, error["msg"]) for error in invalid.errors()]
        raise InputError(problems) from None


def _hint(text: str, message: str) -> str:
    number = re.search(r"line (\d+)", message)
    line = text.split("\n")[int(number[1]) - 1] if number else ""
    if re.search("[“”‘’]", line):
        return 'Replace the curly quotation marks with straight ones (").'
    if "\u00a0" in line or "\r" in line.rstrip():
        return "That line holds a no-break space or a stray carriage return. Type it again."
    if "\\" in line:
        return "Write a path with forward slashes, or between single quotation marks."
    return "Each line is `key = value` or a [heading], each key comes once, and text goes in quotation marks."
