"""Reading a model's stored predictions."""

from foldwise.ensembles.fixed_rules import combine_stored
from foldwise.plan.records import Stored
from foldwise.records.predictions import Predictions
from foldwise.store.arrays import read_predictions


def gather(stored: Stored) -> Predictions:
    if stored.rule is not None:
        return combine_stored(stored.rule, [gather(member) for member in stored.members])
    return Predictions.joined([read_predictions(path) for _, path in stored.blocks()])
