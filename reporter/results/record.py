"""What every stored record is made of."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

Pair = tuple[float, float]
IF_ANY = Field(exclude_if=lambda value: value is None)  # for a field that is stored only where it has a value
IfAny = Annotated[str | None, IF_ANY]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def to_json(self) -> str:
        return self.model_dump_json(indent=1) + "\n"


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
    p: float
    mcse: float
    decimals: int  # of the percentage
