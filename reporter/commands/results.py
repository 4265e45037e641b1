"""The results as the Python API returns them."""

from typing import TYPE_CHECKING

from reporter.results.analysis import StudyResults

if TYPE_CHECKING:
    import pandas as pd


class Results(StudyResults):
    """What `results.json` holds, with views for a notebook."""

    @classmethod
    def of(cls, stored: StudyResults) -> "Results":
        return cls.model_construct(stored.model_fields_set, **dict(stored))

    def to_frame(self) -> "pd.DataFrame":
        """One row for each estimate, with each limit and probability in a column of its own."""
        import pandas as pd

        rows = [estimate.model_dump(exclude={"point", "interval", "decimals"}) for estimate in self.estimates]
        for row in rows:
            for name in ("hpd", "eti"):
                row[f"{name}_lower"], row[f"{name}_upper"] = row.pop(name)
            important = row.pop("p_important") or {}
            row |= {f"p_important_{side}": important.get(side) for side in ("benefit", "neither", "harm")}
        frame = pd.DataFrame(rows)
        first = [name for name in ("outcome", "model", "prior", "arm", "visit", "subgroup", "measure") if name in frame]
        return frame[[*first, *frame.columns.drop(first)]]

    def __repr__(self) -> str:
        return f"<Results of {self.study.title!r}: {len(self.estimates)} estimates, {len(self.findings)} findings>"

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        from reporter.render.excerpts import notebook_view

        return notebook_view(self)
