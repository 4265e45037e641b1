"""What every stored record is made of."""

import inspect
from collections.abc import Callable, Iterable
from typing import Annotated, Any, Self, TypeVar, cast

from pydantic import BaseModel, ConfigDict, Field

T = TypeVar("T")
Pair = tuple[float, float]
IF_ANY = Field(exclude_if=lambda value: value is None)  # for a field that is stored only where it has a value
IfAny = Annotated[str | None, IF_ANY]


def matching(records: Iterable[T], **fields: object) -> list[T]:
    """The records whose fields have these values."""
    return [record for record in records if all(getattr(record, name) == value for name, value in fields.items())]


def decided(rule: Callable[..., T]) -> T:
    """A field that holds a choice on which the wording rests. The parameters of `rule` name earlier fields.

    The rule runs wherever the field is not given: when a record is made, and when one of an older format is read.
    """
    names = list(inspect.signature(rule).parameters)

    def decide(fields: dict[str, Any]) -> Any:
        return rule(*map(fields.get, names)) if fields.keys() >= {*names} else None  # or else the record is refused

    return cast(T, Field(default_factory=decide))


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def copying(cls, *sources: object, **given: Any) -> Self:
        """A record that takes each field which is not `given` from the first source with an attribute of that name."""
        names = cls.model_fields.keys() - given.keys()
        copied = {name: getattr(each, name) for each in sources[::-1] for name in names if hasattr(each, name)}
        return cls(**copied, **given)

    def to_json(self) -> str:
        return self.model_dump_json(indent=1) + "\n"

    def facts(self) -> dict[str, Any]:
        """The fields that are not `decided`. A record made from these decides anew, which `model_copy` does not."""
        fields = type(self).model_fields
        return {name: value for name, value in self if not fields[name].default_factory_takes_validated_data}


class ParameterName(Record):
    """Which parameter of a model is meant."""

    role: str
    arm: IfAny = None
    covariate: IfAny = None
    unit: IfAny = None
    level: IfAny = None
    reference: IfAny = None
    visit: IfAny = None
    earlier_visit: IfAny = None  # of a correlation
    place: Annotated[int | None, IF_ANY] = None  # among several of one role


class Printed(Record):
    """An estimate with its interval, as the documents give them."""

    measure: str
    point: float
    interval: Pair
    decimals: int


class Chance(Record):
    """A probability with its Monte Carlo error."""

    p: float
    mcse: float
    decimals: int  # of the percentage
