"""Write the made-up files of the two tutorials into the working folder. No real patient is in them."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

HOSPITALS = {"Northgate": 420, "Riverside": 360, "St Anne": 300, "Westfield": 280, "Hill Clinic": 40}
SAMPLES, GENES, TELLING_GENES = 120, 5000, 25


def patients(random: np.random.Generator, hospitals: np.ndarray) -> pd.DataFrame:
    """Risk rises with age, lactate and ventilation. At Westfield it is higher than these explain."""
    rows = len(hospitals)
    frame = pd.DataFrame(
        {
            "patient_id": [f"P{number}" for number in random.choice(np.arange(10_000, 99_999), rows, replace=False)],
            "hospital": hospitals,
            "age": random.normal(64, 14, rows).clip(18, 95).round().astype(int),
            "sex": random.choice(["female", "male"], rows),
            "lactate": random.lognormal(0.6, 0.5, rows).round(1),
            "creatinine": random.lognormal(4.5, 0.35, rows).round(),
            "systolic": random.normal(118, 22, rows).round(),
            "ventilated": random.choice(["no", "yes"], rows, p=[0.7, 0.3]),
        }
    )
    logit = -2.3 + 0.045 * (frame.age - 64) + 0.6 * (frame.lactate - 2) - 0.02 * (frame.systolic - 118)
    logit += 1.0 * (frame.ventilated == "yes") + 1.0 * (frame.hospital == "Westfield")
    frame.loc[random.random(rows) < 0.08, "lactate"] = np.nan
    return frame.assign(died=np.where(random.random(rows) < expit(logit), "yes", "no"))


def write_clinical(folder: Path) -> None:
    random = np.random.default_rng(1)
    hospitals = random.permutation(np.repeat(list(HOSPITALS), list(HOSPITALS.values())))
    patients(random, hospitals).to_csv(folder / "icu.csv", index=False)
    patients(random, hospitals[:5]).drop(columns="died").to_csv(folder / "new-patients.csv", index=False)


def write_omics(folder: Path) -> None:
    """The first genes are higher in responders. The last five samples are new ones, which have no label."""
    random, count = np.random.default_rng(2), SAMPLES + 5
    responds, batch = random.random(count) < 0.45, np.arange(count) % 3
    levels = random.normal(8, 2, (GENES, 1)) + random.normal(size=(GENES, count))
    levels += random.normal(0, 0.3, (GENES, 3))[:, batch]
    levels[:TELLING_GENES] += 0.6 * responds
    genes = pd.Index([f"GENE{number}" for number in range(1, GENES + 1)], name="gene")
    expression = pd.DataFrame(levels.round(2), genes, [f"S{number:03}" for number in range(1, count + 1)])
    expression.iloc[:, :SAMPLES].to_csv(folder / "expression.tsv", sep="\t")
    expression.iloc[:, SAMPLES:].to_csv(folder / "new-samples.tsv", sep="\t")
    samples = pd.DataFrame({"sample": expression.columns, "batch": np.take(["A", "B", "C"], batch)})
    samples["responded"] = np.where(responds, "yes", "no")
    samples[:SAMPLES].sample(frac=1, random_state=0).to_csv(folder / "samples.csv", index=False)


if __name__ == "__main__":
    write_clinical(Path())
    write_omics(Path())
