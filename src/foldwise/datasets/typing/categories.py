"""Categories, where the spellings of one value are one level."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from foldwise.datasets.reading.cells import MISSING, MISSING_WORDS, Cells, as_text, distinct, is_among
from foldwise.datasets.reading.column_names import fold, natural_key, tidy
from foldwise.records.arrays import Floats

MERGED_LEVELS = 50_000
"""With more distinct values than this a column holds keys, which are taken as typed."""
SHORT_WORDS = ({"y", "n"}, {"t", "f"}, {"m", "f"}, {"yes", "no"}, {"true", "false"})
BOOLEANS = frozenset({"yes", "no", "true", "false"})
NOT_AVAILABLE = MISSING_WORDS - {"none", "unknown", "-"}
NUMBER = re.compile(r"[+-]?(0|[1-9][0-9]{0,14})(\.[0-9]*)?")
INNER_CAPITAL = re.compile(r"[a-z][A-Z]")
"""Case that was chosen with care, as in the vowels `hid` and `hId`."""
GENOTYPE = re.compile(r"((\w)\W?\2\W?)+")


@dataclass(frozen=True)
class Categories:
    levels: tuple[str, ...]
    """Each as it is most often typed, in natural order."""
    merged: tuple[tuple[str, ...], ...] = ()
    """The spellings of each level that has several."""
    short_words: bool = False
    """Whether case means nothing even in one or two letters, as among `Y`, `y` and `N`."""

    def codes(self, cells: Cells) -> Floats:
        """Each cell's index in `levels`, or NaN where it is missing or another value."""
        values, index = distinct(as_text(cells))
        texts = values.to_pylist()
        typed = {level: float(code) for code, level in enumerate(self.levels)}
        spelt = {}
        if len(typed) <= MERGED_LEVELS:
            spelt = {spelling_key(level, self.short_words): code for level, code in typed.items()}
        codes = [typed[text] if text in typed else spelt.get(spelling_key(text, self.short_words)) for text in texts]
        return np.array(codes, dtype=float)[index]


def categorise(cells: Cells) -> tuple[Categories, Floats]:
    """A column's categories, and each cell's code."""
    values, index = distinct(as_text(cells))
    present = np.flatnonzero(~is_among(values, MISSING))
    codes = np.full(len(values), np.nan)
    if len(present) > MERGED_LEVELS:
        ordered = present[pc.sort_indices(values.take(present)).to_numpy()]
        codes[ordered] = np.arange(len(ordered))
        return Categories(tuple(values.take(ordered).to_pylist())), codes[index]
    texts, counts = values.to_pylist(), np.bincount(index, minlength=len(values))
    words = {fold(texts[i]) for i in present}
    if _are_numbers_or_booleans(words - NOT_AVAILABLE):
        present = present[[fold(texts[i]) not in NOT_AVAILABLE for i in present]]
    short_words = any(words - MISSING_WORDS <= pair for pair in SHORT_WORDS)
    spellings = defaultdict(list)
    for i in sorted(present, key=lambda i: (-counts[i], texts[i])):
        spellings[spelling_key(texts[i], short_words)].append(i)
    levels = [spellings[key] for key in sorted(spellings, key=_level_order)]
    for code, members in enumerate(levels):
        codes[members] = code
    merged = tuple(tuple(texts[i] for i in members) for members in levels if len(members) > 1)
    return Categories(tuple(tidy(texts[members[0]]) for members in levels), merged, short_words), codes[index]


def spelling_key(text: str, short_words: bool) -> str:
    """What `Yes` and `yes.` share, and `1` and `1.0`; but not `01` and `1`, or `Aa` and `aa`."""
    if NUMBER.fullmatch(text):
        return repr(float(text) + 0.0)
    word = fold(text).removesuffix(".")
    letters = sum(map(str.isalpha, word))
    if (
        short_words
        or word in BOOLEANS
        or (letters > 2 and not GENOTYPE.fullmatch(word) and not INNER_CAPITAL.search(text))
    ):
        return word
    return tidy(text).removesuffix(".") if letters else tidy(text)


def _level_order(key: str) -> tuple:
    return (0, float(key)) if NUMBER.fullmatch(key) else (1, natural_key(key))


def _are_numbers_or_booleans(words: set[str]) -> bool:
    return bool(words) and (words <= BOOLEANS or all(NUMBER.fullmatch(word) for word in words))
