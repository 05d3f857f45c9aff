"""Tables of independent rows, and ways to plant a leak in one. Sizes, shapes and strengths are drawn at random."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from foldwise.datasets.prepare import prepare
from foldwise.settings.datasets import Request

REAL = ("vehicle", "german_credit", "sonar", "diabetes", "digits", "wine", "waveform")


@dataclass(frozen=True)
class Planted:
    frame: pd.DataFrame
    units: np.ndarray | None = None
    """Rows with one code belong together."""
    made: np.ndarray | None = None
    """Whether each row was made up from others."""
    column: str | None = None
    """The column that a fair study lacks."""
    order: np.ndarray | None = None
    """The rows from first to last, where a fair study tests forward."""
    group: str | None = None
    """What the user says is the group."""


def log_uniform(rng, low, high):
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def generated(rng, rows, width=None):
    """Correlated columns of many shapes, and two classes that may follow them."""
    width = width or int(log_uniform(rng, 4, 50))
    shared = rng.normal(size=(rows, 3)) @ rng.normal(size=(3, width)) * rng.choice([0, 0.4, 1])
    z = (shared + rng.normal(size=(rows, width))) / np.sqrt(shared.var(axis=0) + 1)
    digits = int(rng.integers(2, 7))
    shapes = (
        lambda v: v.round(digits),
        lambda v: (100 * np.exp(v)).round(digits - 1),
        lambda v: (50 + 12 * v).round(),
        lambda v: np.maximum(v, 0).round(digits),
        lambda v: 1 * (v > 0.5),
        lambda v: np.clip(3 + v, 1, 5).round(),
        lambda v: np.array(list("abcdef"))[np.clip(3 + 1.5 * v, 0, 5).astype(int)],
        lambda v: np.where(rng.random(rows) < 0.15, np.nan, v.round(digits)),
    )
    kinds = rng.integers(len(shapes), size=width) * (rng.random(width) < rng.choice([0, 0.4, 0.8]))
    kinds[:3] %= 3
    frame = pd.DataFrame({f"x{j}": shapes[kind](z[:, j]) for j, kind in enumerate(kinds)})
    score = rng.choice([0, 0.5, 1]) * (z[:, 0] + z[:, 1] * z[:, 2]) + rng.normal(size=rows)
    return frame.assign(y=1 * (score > np.quantile(score, rng.choice([0.5, 0.5, 0.7]))))


def real(rng, rows):
    """Rows of a bundled set, with classes that owe nothing to them."""
    table = prepare(Request(type=str(rng.choice(REAL)), group="none"))[0]
    x = table.x[rng.permutation(len(table))[:rows]]
    frame = pd.DataFrame(x).add_prefix("x")
    return frame.assign(y=rng.permutation(len(x)) % 2)


def measured(frame):
    return [name for name in frame if name != "y" and frame[name].dtype.kind == "f" and frame[name].nunique() > 7]


def _days(days):
    return (pd.Timestamp("2020-01-01") + pd.to_timedelta(days, unit="D")).round("s")


def _copied(rng, host):
    frame = host(rng, int(log_uniform(rng, 80, 500)))
    extra = np.flatnonzero(frame.y) if rng.random() < 0.5 else np.arange(len(frame))
    units = np.append(np.arange(len(frame)), rng.choice(extra, int(len(frame) * log_uniform(rng, 0.3, 3))))
    return frame.iloc[units].reset_index(drop=True), units


def _jittered(rng, frame, size):
    frame = frame.copy()
    for name in measured(frame):
        frame[name] = (frame[name] + size * frame[name].std() * rng.normal(size=len(frame))).round(5)
    return frame


def _patients(rng, host, fewest=12):
    """Visits whose features are partly the patient's own, and whose class mostly or always is."""
    count = int(log_uniform(rng, fewest, 150))
    people = host(rng, count)
    mean = log_uniform(rng, max(3, 150 / count), min(80, 1500 / count))
    sizes = np.full(len(people), round(mean)) if rng.random() < 0.5 else 1 + rng.poisson(mean - 1, len(people))
    units = np.repeat(np.arange(len(people)), sizes)
    frame = _jittered(rng, people.iloc[units].reset_index(drop=True), log_uniform(rng, 0.3, 1.5))
    for name in frame.columns.difference([*measured(frame), "y"]):
        frame[name] = rng.permutation(frame[name].to_numpy())
    frame["y"] ^= rng.random(len(frame)) < rng.choice([0, 0, 0.1])
    return frame, units


def near_copies(rng, host):
    frame, units = _copied(rng, host)
    return Planted(_jittered(rng, frame, log_uniform(rng, 1e-4, 0.1)), units)


def copies_with_a_new_column(rng, host):
    frame, units = _copied(rng, host)
    stamps = _days(rng.uniform(0, 300, len(frame))) if rng.random() < 0.5 else rng.normal(size=len(frame))
    return Planted(frame.assign(entered=stamps), units)


def smote(rng, host):
    frame = host(rng, int(log_uniform(rng, 150, 1000))).select_dtypes("number")
    frame = frame.fillna(frame.median())
    rare = frame[frame.y == 1].iloc[: max(15, int(len(frame) * rng.uniform(0.05, 0.25)))]
    common, x = frame[frame.y == 0], rare.to_numpy(float)
    scaled = x / (x.std(axis=0) + 1e-9) if rng.random() < 0.5 else x
    nearest = np.argsort(np.linalg.norm(scaled[:, None] - scaled, axis=2), axis=1)[:, 1:6]
    start = rng.integers(len(x), size=max(len(common) - len(x), len(x)))
    end = nearest[start, rng.integers(5, size=len(start))]
    made = pd.DataFrame(x[start] + rng.random((len(start), 1)) * (x[end] - x[start]), columns=frame.columns)
    whole = pd.concat([common, rare, made.round(int(rng.integers(2, 9))).astype({"y": int})], ignore_index=True)
    return Planted(whole, made=np.arange(len(whole)) >= len(common) + len(rare))


def columns_that_repeat_together(rng, host):
    frame, units = _patients(rng, host, fewest=20)
    count = units.max() + 1
    own = {
        "height": rng.normal(170, 9, count).round(int(rng.integers(2))),
        "weight": rng.normal(75, 12, count).round(1),
        "age": rng.integers(20, 85, count),
        "sex": rng.choice(["f", "m"], count),
    }
    return Planted(frame.assign(**{name: own[name][units] for name in list(own)[: rng.integers(2, 5)]}), units)


def id_in_a_file_name(rng, host):
    frame, units = _patients(rng, host)
    visits = pd.Series(units).groupby(units).cumcount()
    form = rng.choice(["pt{0:03}_slice{1}.png", "scans/{1}/{0}.nii", "S{0}R{1}", "LAB-AB-{0:04}-{1:02}A"])
    return Planted(frame.assign(file=[form.format(*each) for each in zip(units, visits, strict=True)]), units)


def id_of_any_name(rng, host):
    frame, units = _patients(rng, host)
    count = units.max() + 1
    forms = (
        1 + rng.permutation(count),
        rng.choice(90_000, count, replace=False),
        np.array([f"K{i}" for i in range(count)]),
        np.array(["".join(letters) for letters in rng.choice(list("bcdfghklmnprst"), (count, 6))]),
    )
    return Planted(frame.assign(wer=forms[rng.integers(4)][units]), units)


def second_id(rng, host):
    frame, units = _patients(rng, host, fewest=20)
    name = str(rng.choice(["patient_id", "wer"]))
    frame = frame.assign(doctor_id=rng.integers(rng.integers(10, 40), size=len(frame)), **{name: 100 + units})
    return Planted(frame, units, group="doctor_id")


def _series(rng, rows, memory):
    steps = rng.normal(size=rows)
    values = pd.Series(steps).ewm(alpha=1 / memory, adjust=False).mean().to_numpy()
    return values / values.std()


def _drifting(rng, host):
    frame = host(rng, int(log_uniform(rng, 150, 1000)))
    drift = _series(rng, len(frame), log_uniform(rng, 5, 100)) + rng.uniform(0, 0.7) * rng.normal(size=len(frame))
    return frame.assign(y=1 * (drift > np.median(drift)))


def target_follows_a_date(rng, host):
    frame = _drifting(rng, host)
    order = np.arange(len(frame))
    days = (order / 24, order, order // 3, np.cumsum(rng.exponential(size=len(frame))))[rng.integers(4)]
    dates = _days(days) if rng.random() < 0.8 else (1.6e9 + 86_400 * days).astype(int)
    return Planted(frame.assign(when=dates), order=order)


def target_follows_a_counter(rng, host):
    frame = _drifting(rng, host)
    order = np.arange(len(frame))
    if rng.random() < 0.5:
        return Planted(frame.assign(t=order * rng.choice([0.5, 0.02, 2.5])), order=order)
    memory = log_uniform(rng, 5, 100)
    wandering = {name: _series(rng, len(frame), memory).round(4) for name in frame.columns.drop("y")}
    return Planted(frame.assign(t=order + 1, **wandering), order=order)


def _leaking(rng, host, make):
    frame = host(rng, int(log_uniform(rng, 100, 1000)))
    told = frame.y.to_numpy() ^ (rng.random(len(frame)) < rng.choice([0, 0, 0.005, 0.015]))
    return Planted(frame.assign(late=make(told, len(frame))), column="late")


def filled_with_the_target(rng, host):
    def make(y, rows):
        forms = (rng.normal(size=rows), _days(rng.integers(900, size=rows)), rng.choice(["u", "v", "w"], rows))
        values = pd.Series((*forms, [f"C-{i}" for i in range(rows)])[rng.integers(4)])
        return values.where(y == 1, 0.0 if values.dtype.kind == "f" and rng.random() < 0.5 else None)

    return _leaking(rng, host, make)


def finer_coding(rng, host):
    def make(y, rows):
        each = int(rng.integers(1, 8))
        codes = rng.permutation(2 * each)[y * each + rng.integers(each, size=rows)]
        return codes if rng.random() < 0.5 else np.array([f"type {code}" for code in codes])

    return _leaking(rng, host, make)


def transform(rng, host):
    frame = host(rng, int(log_uniform(rng, 100, 1000)))
    y = np.exp(3 + 0.5 * (frame.y + rng.normal(size=len(frame)))).round(2)
    forms = (np.log(y), 1 / y, y * 1.19, np.sqrt(y), y * rng.normal(1, 0.01, len(y)), y // 5)
    return Planted(frame.assign(y=y, late=forms[rng.integers(6)].round(int(rng.integers(3, 5)))), column="late")


LEAKS = (
    *(near_copies, copies_with_a_new_column, smote, columns_that_repeat_together, id_in_a_file_name, id_of_any_name),
    *(second_id, target_follows_a_date, target_follows_a_counter, filled_with_the_target, finer_coding, transform),
)


def independent(rng):
    """Independent rows, with the harmless things that real files have."""
    rows = int(log_uniform(rng, 40, 5000))
    frame = generated(rng, rows)
    effects = rng.normal(size=40)
    site = rng.integers(rng.integers(3, 30), size=rows)
    extras = {
        "id": np.arange(rows),
        "file": [f"img_{i // 100}_{i % 100}.png" for i in rng.permutation(rows)],
        "seen": _days(rng.integers(1000, size=rows)),
        "chromosome": [f"chr{i}" for i in rng.integers(1, 23, rows)],
        "area": rng.integers(20_000, 900_000, rows),
        "ratio": (frame.x0 / (1 + frame.x1.abs())).round(2),
        "town": np.array([f"town {chr(97 + i % 26) * (1 + i // 26)}" for i in range(40)])[site],
    }
    frame = frame.assign(**{name: values for name, values in extras.items() if rng.random() < 0.3})
    score = rng.choice([0, 1, 3]) * frame.x0.rank(pct=True) * 3 + frame.y + rng.normal(size=rows)
    score += 0.5 * effects[site] * ("town" in frame)
    frame["y"] = (frame.y, score.round(3), pd.qcut(score, 4, labels=list("abcd")).astype(str))[rng.integers(3)]
    frame = frame.sort_values(str(rng.choice(["y", "x0", "x1", frame.columns[-1]]))) if rng.random() < 0.5 else frame
    return frame.assign(id=np.arange(rows)) if "id" in frame else frame
