"""A fitted model as JSON and arrays, and back. Only the names in `HOMES` are ever looked up, so data run no code.

These names and their objects' attributes are the stored format: to change one, raise `archive.VERSION` and migrate.
"""

from collections import defaultdict
from importlib import import_module
from math import prod
from typing import Any

import numpy as np

from foldwise.saved.native import BOOSTERS

HOMES = {
    name: f"foldwise.{module}"
    for module, names in {
        "ensembles.adaboost": "WeightedMedian WeightedVote",
        "ensembles.boosting_losses": "LogLoss SquaredError",
        "ensembles.committee": "Committee",
        "ensembles.experts": "Mixture",
        "ensembles.fixed_rules": "Combined",
        "ensembles.fusion": "Fused",
        "ensembles.gradient_boosting": "BoostedTrees",
        "ensembles.greedy": "Blend",
        "ensembles.stacking": "Stack",
        "learners.boosters": "Matrix",
        "learners.catboost": "CatBoostModel",
        "learners.chosen": "Chosen",
        "learners.column": "GivenScore RankingScore",
        "learners.encoding": "Encoding Levels _SharedEncoding",
        "learners.few_values": "Recoded",
        "learners.gaussian_process": "Process",
        "learners.knn": "KnnModel _Points",
        "learners.lightgbm": "LightGBMModel",
        "learners.linear": "LinearFunction",
        "learners.mlp": "Perceptron",
        "learners.naive_bayes": "NaiveBayesModel",
        "learners.posteriors": "LinearClassifier",
        "learners.prior": "Constant",
        "learners.svm": "Duels Machine SvmClassifier SvmRegressor",
        "learners.target": "Target TargetScale",
        "learners.training": "_PlainMember _as_given",
        "learners.xgboost": "XGBoostModel",
        "models.positive": "SwappedModel",
        "models.views": "ViewModel",
        "saved.novelty": "Extent",
        "steps.calibrate": "Calibration Isotonic Sigmoid",
        "steps.decided": "LeastCost Thresholded",
        "steps.select": "Selected",
        "steps.validated": "Calibrated",
        "trees.grown": "GrownTree read_rows",
    }.items()
    for name in names.split()
}


class Packer:
    """Objects go in a list, so that one which many members share is stored once. Arrays go in a pool for each type."""

    def __init__(self) -> None:
        self.objects: list[Any] = []
        self.foreign: list[Any] = []
        """What is neither foldwise's nor a booster, and can only be pickled."""
        self._pools: dict[np.dtype, list[np.ndarray]] = defaultdict(list)
        self._lengths: dict[np.dtype, int] = defaultdict(int)
        self._seen: dict[int, tuple[Any, Any]] = {}

    def pools(self) -> list[np.ndarray]:
        return [np.concatenate(arrays) for arrays in self._pools.values()]

    def pack(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if value is None or type(value) in (bool, int, float, str):
            return value
        if type(value) is list:
            return [self.pack(each) for each in value]
        if type(value) is tuple:
            return {"tuple": self.pack(list(value))}
        if type(value) is dict:
            return {"dict": [[self.pack(key), self.pack(each)] for key, each in value.items()]}
        if id(value) not in self._seen:
            self._seen[id(value)] = value, self._shared(value)  # Holding the value keeps its id its own.
        return self._seen[id(value)][1]

    def _shared(self, value: Any) -> Any:
        if type(value) is np.ndarray and not value.dtype.hasobject:
            self._pools[value.dtype].append(value.ravel())
            self._lengths[value.dtype] += value.size
            return {
                "array": [list(self._pools).index(value.dtype), self._lengths[value.dtype] - value.size, value.shape]
            }
        kind = type(value)
        if HOMES.get(getattr(value, "__qualname__", "")) == getattr(value, "__module__", ""):
            return {"function": value.__qualname__}
        if HOMES.get(kind.__qualname__) == kind.__module__:
            self.objects.append([kind.__qualname__, self.pack(value.__getstate__() or {})])
        elif (name := f"{kind.__module__.partition('.')[0]}.{kind.__qualname__}") in BOOSTERS:
            self.objects.append([name, self.pack(np.frombuffer(BOOSTERS[name].write(value), np.uint8))])
        else:
            self.foreign.append(value)
            return {"foreign": len(self.foreign) - 1}
        return {"object": len(self.objects) - 1}


class Unpacker:
    def __init__(self, objects: list[Any], pools: list[np.ndarray], foreign: list[Any]) -> None:
        self._pools, self._foreign = pools, foreign
        self.objects: list[Any] = []
        for name, state in objects:
            self.objects.append(self._object(name, self.unpack(state)))

    def unpack(self, value: Any) -> Any:
        match value:
            case list():
                return [self.unpack(each) for each in value]
            case {"tuple": items}:
                return tuple(self.unpack(items))
            case {"dict": items}:
                return dict(self.unpack(items))
            case {"array": [pool, start, shape]}:
                return self._pools[pool][start : start + prod(shape)].reshape(shape)
            case {"function": name}:
                return _named(name)
            case {"object": index}:
                return self.objects[index]
            case {"foreign": index}:
                return self._foreign[index]
        return value

    def _object(self, name: str, state: Any) -> Any:
        if name in BOOSTERS:
            return BOOSTERS[name].read(state.tobytes())
        if name == "GrownTree":
            from foldwise.saved.checked_tree import CheckedTree  # Only a tree needs the compiler, which loads slowly.

            return CheckedTree(**state)
        made = object.__new__(_named(name))
        vars(made).update(state)
        return made


def _named(name: str) -> Any:
    return getattr(import_module(HOMES[name]), name)
