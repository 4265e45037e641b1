"""Boxes joined by lines: natural frequencies, and the flow of participants."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from reporter.render.figures.canvas import FULL_WIDTH, TEXT_WIDTH, Canvas, text_height
from reporter.render.figures.style import GREY, PALE_BLUE

Box = tuple[int | None, str, bool]  # the place of its parent in the row above; lines parted by " | "; emphasis
GAP, PAD, DROP = 0.1, 0.06, 0.24


def tree(levels: Sequence[Sequence[Box]]) -> Figure:
    """Rows of boxes, each joined to its parent. One with none, below the first row, stands beside the passing line."""
    widest = max(map(len, levels))
    canvas = Canvas(FULL_WIDTH if widest > 3 else TEXT_WIDTH)
    top, above, foot = 0.02, [canvas.width / 2], 0.0
    for depth, row in enumerate(levels):
        aside = depth > 0 and row[0][0] is None
        width = min(canvas.width / len(row) - GAP, 2.3)
        centers = [canvas.width - width / 2 - 0.02] if aside else (np.arange(len(row)) + 0.5) * canvas.width / len(row)
        tallest = max(sum(text_height(line, width - 2 * PAD) for line in text.split(" | ")) for _, text, _ in row)
        height = tallest + 2 * PAD
        for x, (parent, text, emphasis) in zip(centers, row, strict=True):
            xs, ys = x + width / 2 * np.array([-1, 1, 1, -1, -1]), top + height * np.array([0, 0, 1, 1, 0])
            if emphasis:
                canvas.fill_polygon(xs, ys, PALE_BLUE)
            canvas.line(xs, ys, linewidth=0.7)
            if aside:
                canvas.line([above[0], xs[0]], [top + height / 2] * 2, color=GREY, linewidth=0.7)
            elif parent is not None:
                elbow = [foot, *[top - DROP / 2] * 2, top]
                canvas.line([above[parent]] * 2 + [x] * 2, elbow, color=GREY, linewidth=0.7)
            y = top + PAD
            for number, line in enumerate(text.split(" | ")):
                y = canvas.text(x, y, line, width - 2 * PAD, ha="center", weight=400 if number else 600)
        canvas.height = max(canvas.height, top + height)
        if not aside:
            above, foot = list(centers), top + height
        top += height + DROP
    return canvas.finish()
