"""Arc-x4."""

from dataclasses import dataclass

import numpy as np

from foldwise.ensembles.committee import Committee
from foldwise.ensembles.draws import resample
from foldwise.learners.training import trainer_for
from foldwise.records.learner import Learner, Model
from foldwise.records.sample import Sample
from foldwise.records.seeds import Seed, derive, generator
from foldwise.records.table import Table


@dataclass(frozen=True)
class Arcing:
    """A plain vote of fits on rows drawn with weight 1 + m⁴, where m members got the row wrong (Breiman 1998)."""

    learner: Learner
    size: int = 50

    def fit(self, table: Table, sample: Sample, seed: Seed) -> Model:
        trainer, random = trainer_for(self.learner, table, sample), generator(seed, "draws")
        y, mass, mistakes = table.y[sample.rows], sample.mass, np.zeros(len(sample))
        members = []
        for index in range(self.size):
            counts = resample(mass * (1 + (mistakes**2) ** 2), sample.size, random)
            members.append(trainer.fit(counts, counts.astype(float), derive(seed, "member", index)))
            mistakes += trainer.fitted() != y
        return Committee(members, np.ones(self.size), trainer.reader, vote=True)
