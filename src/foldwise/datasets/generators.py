"""Breiman's synthetic problems: waveform (Breiman et al. 1984), and twonorm, threenorm and ringnorm (Breiman 1996)."""

from collections.abc import Callable

import numpy as np

from foldwise.records.arrays import Floats, Ints

DIMENSIONS = 20
WAVE_POINTS = 21

Generator = Callable[[int, np.random.Generator], tuple[Floats, Ints]]


def waveform(rows: int, random: np.random.Generator) -> tuple[Floats, Ints]:
    """Each of three classes is a random blend of two of three triangular waves, plus unit noise."""
    y = random.integers(3, size=rows)
    waves = np.maximum(6 - np.abs(np.arange(1, WAVE_POINTS + 1) - np.array([[11], [15], [7]])), 0)
    first, second = np.array([[0, 1], [0, 2], [1, 2]])[y].T
    share = random.random((rows, 1))
    return share * waves[first] + (1 - share) * waves[second] + random.standard_normal((rows, WAVE_POINTS)), y


def twonorm(rows: int, random: np.random.Generator) -> tuple[Floats, Ints]:
    """Unit normals at (a, …, a) and (−a, …, −a), with a = 2/√20."""
    y = random.integers(2, size=rows)
    a = 2 / np.sqrt(DIMENSIONS)
    return random.standard_normal((rows, DIMENSIONS)) + np.where(y == 0, a, -a)[:, None], y


def threenorm(rows: int, random: np.random.Generator) -> tuple[Floats, Ints]:
    """One class is an even mixture of twonorm's two normals; the other is a unit normal at (a, −a, a, …)."""
    y = random.integers(2, size=rows)
    signs = np.where(y[:, None] == 0, random.choice([1, -1], size=(rows, 1)), np.resize([1, -1], DIMENSIONS))
    return random.standard_normal((rows, DIMENSIONS)) + signs * 2 / np.sqrt(DIMENSIONS), y


def ringnorm(rows: int, random: np.random.Generator) -> tuple[Floats, Ints]:
    """A normal at 0 with variance 4, against a unit normal at (a, …, a), with a = 1/√20."""
    y = random.integers(2, size=rows)
    noise = random.standard_normal((rows, DIMENSIONS))
    return np.where(y[:, None] == 0, 2 * noise, noise + 1 / np.sqrt(DIMENSIONS)), y


GENERATORS: dict[str, Generator] = {
    "ringnorm": ringnorm,
    "threenorm": threenorm,
    "twonorm": twonorm,
    "waveform": waveform,
}
