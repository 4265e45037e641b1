"""Order a document's blocks as a typesetter would: a display that does not fit waits for the next page."""

from collections.abc import Sequence
from dataclasses import dataclass

DISPLAY_MARGIN = 19  # CSS pixels above and below a display
LEAST_TEXT = 34  # two lines, the fewest that may stand alone at the foot or the head of a page
LEAST_TABLE = 170  # a caption, a header and a few rows


@dataclass(frozen=True)
class Block:
    height: float
    gap: float  # above it, where text precedes it
    series: str | None  # "Table" or "Figure", each of which keeps its order; None for text
    splits: bool
    heading: bool
    opens_part: bool = False  # no display waits past it


def arrange(blocks: Sequence[Block], page: float) -> list[int]:
    """The blocks' new order. Text keeps its order, and no display comes before the text that preceded it."""
    order: list[int] = []
    waiting: list[int] = []
    used = 0.0

    def space_above(block: Block) -> float:
        after_display = bool(order) and blocks[order[-1]].series is not None
        return 0 if not used else DISPLAY_MARGIN if block.series else max(block.gap, DISPLAY_MARGIN * after_display)

    def fits(block: Block) -> bool:
        least = LEAST_TABLE if block.series else LEAST_TEXT
        needed = min(block.height, least) if block.splits else block.height
        return not used or used + space_above(block) + needed + 1.5 * LEAST_TEXT * block.heading <= page - 6

    def put(place: int) -> None:
        nonlocal used
        block = blocks[place]
        if not fits(block):
            used = 0
        used += space_above(block) + block.height
        while used > page:
            used = max(used - page + (LEAST_TABLE / 2 if block.series else 10), LEAST_TEXT)
        order.append(place)

    def put_those_that_fit() -> None:
        blocked = set()
        for place in list(waiting):
            if blocks[place].series not in blocked and fits(blocks[place]):
                waiting.remove(place)
                put(place)
            else:
                blocked.add(blocks[place].series)

    for place, block in enumerate(blocks):
        if block.series:
            waiting.append(place)
        else:
            # Where the page is full, a display leads the next.
            while waiting and (block.opens_part or not fits(block)) and not blocks[order[-1]].heading:
                put(waiting.pop(0))
                put_those_that_fit()
            put(place)
        if not block.heading:
            put_those_that_fit()
    while waiting:
        put(waiting.pop(0))
        put_those_that_fit()
    return order
