"""The base of every table in a plan: strict about keys and types, and plain about what is wrong."""

from collections.abc import Iterator
from typing import Annotated, Any, Self

import pydantic
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PlainValidator, ValidationError, WrapValidator
from pydantic_core import ErrorDetails, InitErrorDetails, PydanticCustomError

from reporter.base.errors import quoted, suggest

Fault = tuple[str, str]  # a dotted key within the section, or "" for the whole of it; and what to mend


def _value(value: object) -> str:
    if isinstance(value, list | dict):
        raise ValueError("must be a single value as it stands in the data")
    return str(value)


def _text(text: str) -> str:
    if not text.strip():
        raise ValueError("is empty. Write something, or remove the key")
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())


def either(wanted: str) -> WrapValidator:
    """A validator for a key that takes one of several types. It gives one fault, not one for each type."""

    def validate(value: object, handler: pydantic.ValidatorFunctionWrapHandler) -> object:
        try:
            return handler(value)
        except ValidationError:
            raise ValueError(f"must be {wanted}, but is {quoted(value)}") from None

    return WrapValidator(validate)


Value = Annotated[str, PlainValidator(_value)]  # something that a cell may hold, of any TOML type
Values = Annotated[list[str], PlainValidator(lambda v: [_value(each) for each in (v if isinstance(v, list) else [v])])]
Text = Annotated[str, AfterValidator(_text)]
Number = Annotated[float, Field(gt=-1e30, lt=1e30)]
Positive = Annotated[float, Field(gt=0, lt=1e30)]
Count = Annotated[int, Field(ge=0, le=10**10)]
Probability = Annotated[float, Field(gt=0, lt=1)]

EXPECTED = {
    "float_type": "must be a number, without quotation marks",
    "int_type": "must be a whole number, without quotation marks",
    "string_type": "must be text in quotation marks",
    "bool_type": "must be true or false, without quotation marks",
    "list_type": 'must be a list in square brackets, such as ["a", "b"]',
    **dict.fromkeys(["dict_type", "model_type", "model_attributes_type"], "must be a table, such as { key = value }"),
}


class Section(BaseModel):
    """A table of a plan. Each subclass lists its keys as fields, and its checks between keys in `faults`."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False, defer_build=True)

    def faults(self) -> Iterator[Fault]:
        """What is wrong between keys that are each valid."""
        return iter(())

    @pydantic.model_validator(mode="wrap")
    @classmethod
    def _explained(cls, data: Any, handler: pydantic.ModelWrapValidatorHandler[Self]) -> Self:
        try:
            section = handler(data)
        except ValidationError as invalid:
            raise validation_error([(error["loc"], cls._explain(error)) for error in invalid.errors()]) from None
        if faults := [((key,) if key else (), text) for key, text in section.faults()]:
            raise validation_error(list(faults))
        return section

    @classmethod
    def _explain(cls, error: ErrorDetails) -> str:
        kind, fields = error["type"], {field.alias or name: field for name, field in cls.model_fields.items()}
        if kind == "plan":
            return error["msg"]
        if kind == "extra_forbidden":
            return f"is not a known key. {suggest(error['loc'][-1], fields)}"
        if kind == "missing":
            return f"is missing. {fields[str(error['loc'][0])].description or 'Add it.'}"
        if kind == "value_error":
            return f"{error['ctx']['error']}."
        if kind in ("too_long", "too_short"):
            most = error["ctx"].get("max_length")
            bound = f"at most {most}" if most else f"at least {error['ctx']['min_length']}"
            return f"has {len(error['input'])} entries, and must have {bound}."
        wanted = EXPECTED.get(kind, error["msg"].replace("Input should", "must").replace("'", '"'))
        return f"{wanted}, but is {quoted(error['input'])}."


def validation_error(faults: list[tuple[tuple[int | str, ...], str]]) -> ValidationError:
    """A validation error with these places and messages."""
    errors = [(place, PydanticCustomError("plan", "{text}", {"text": text})) for place, text in faults]
    details = [InitErrorDetails(type=error, loc=place, input=None) for place, error in errors]
    return ValidationError.from_exception_data("plan", details)
