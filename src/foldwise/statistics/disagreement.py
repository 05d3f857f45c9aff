"""Which rows each of two models gets wrong: McNemar's tables."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from foldwise.measures.sums import sum_by
from foldwise.records.arrays import Bools, Floats
from foldwise.settings.schemes import Inference
from foldwise.statistics import paired
from foldwise.statistics.design import Design
from foldwise.statistics.frames import Piece
from foldwise.statistics.pairs import Pairs


@dataclass(frozen=True, eq=False)
class Disagreement:
    """For each pair, the table of one repeat: the mean over the repeats."""

    pairs: Pairs
    n00: Floats
    n01: Floats
    """a is wrong and b is right."""
    n10: Floats
    n11: Floats
    z: Floats
    p: Floats
    """Exact, or for grouped or weighted rows clustered."""
    squares: Floats
    """The sum over the units of the square of each one's weighted n01 − n10."""

    @classmethod
    def of(cls, wrong: Mapping[str, Bools], design: Design) -> "Disagreement":
        pairs = Pairs.of(list(wrong))
        bits = np.stack([np.packbits(entries) for entries in wrong.values()])
        both = np.stack([np.bitwise_count(own & bits).sum(axis=1, dtype=np.int64) for own in bits])
        n00, of_a, of_b = both[pairs.a, pairs.b], both[pairs.a, pairs.a], both[pairs.b, pairs.b]
        cells = (n00, of_a - n00, of_b - n00, design.entries - of_a - of_b + n00)
        n00, n01, n10, n11 = (cell / design.repeats if design.repeats > 1 else cell for cell in cells)
        if design.rows_are_alike:
            z, p = paired.mcnemar_z(n01, n10), paired.mcnemar_exact(n01, n10)
            return cls(pairs, n00, n01, n10, n11, z, p, n01 + n10)
        by_unit = np.stack([sum_by(design.unit, design.case_weights * entries) for entries in wrong.values()])
        totals, squares = by_unit.sum(axis=1), pairs.product(by_unit, by_unit).clip(0)
        z = paired.mcnemar_clustered_z(paired.subtract(totals[pairs.a], totals[pairs.b]), squares, design.units)
        return cls(pairs, n00, n01, n10, n11, z, paired.normal_p(z), squares)

    @property
    def swapped(self) -> "Disagreement":
        """Of being right, where this is of being wrong."""
        return replace(self, n00=self.n11, n01=self.n10, n10=self.n01, n11=self.n00)

    def piece(self, design: Design, control: str | None, tests: Piece | None) -> Piece:
        """`tests` are the comparisons of error, of the same pairs."""
        notes = ["clustered by group"] if design.grouped else []
        if design.weighted:
            notes.append("the counts are of rows, while z and p follow their weights")
        if design.repeats > 1:
            notes.append(f"the mean table of {design.repeats} repeats")
        if design.inference is not Inference.ONE_TEST_SET:
            notes.append("p is approximate, as the rows come from several fits, and no verdict rests on it")
        family = self.pairs.with_control(control)
        columns = {name: getattr(self, name)[family] for name in ("n00", "n01", "n10", "n11", "z", "p")}
        columns |= {"p_holm": paired.holm(columns["p"]), "note": "; ".join(notes)}
        return self.pairs.columns(family) | columns | {"verdict": "" if tests is None else tests["verdict"]}
