"""What all views share, and how many items each list in a document has room for."""

from collections.abc import Sequence, Sized
from typing import Any

# Where the room depends on the number of arms, it is given by the least number from which it holds.
ROOM: dict[str, int | dict[int, int]] = {
    # In a sentence
    "names": 4,
    "parameters": 5,
    "arms": 3,
    "covariate_priors": 6,
    "scenarios": 6,
    "new_terms": 6,
    "noted_rows": 8,
    "abstract_outcomes": {0: 3, 3: 1},
    # In a table
    "manuscript_terms": 15,
    "board_terms": {0: 0, 1: 5},
    "identifiers": 15,
    "changes": 200,
    # In a figure
    "forest_estimates": 24,
    "forest_priors": {0: 12, 4: 2},
    "prior_panels": {0: 12, 3: 4, 5: 1},
    "outcome_panels": {0: 12, 3: 4},
    "term_bars": {0: 15, 1: 8},
    "signals": {0: 6, 4: 2},
    "sites": 25,
    # In the starting plan
    "levels": 6,
    "columns": 60,
}


class View:
    """An object whose public attributes templates may use."""


class Excerpt(list[Any]):
    """The first items of a list, as many as the `ROOM` of a place allows. `rest` counts the others."""

    def __init__(self, items: Sequence[Any], place: str, arms: Sized = ()) -> None:
        room = ROOM[place]
        super().__init__(items[: room if isinstance(room, int) else room[max(n for n in room if n <= len(arms))]])
        self.rest = len(items) - len(self)


def few(items: Sequence[Any], place: str = "names") -> bool:
    """Whether a place has room for all the items."""
    return not Excerpt(items, place).rest
