"""Convert the bundled UCI tables from Debian's packages to Parquet.

    apt-get download r-cran-mlbench r-cran-kernlab weka
    for package in *.deb; do dpkg -x "$package" unpacked; done
    pip install rdata
    python scripts/convert_bundled.py unpacked

The committed tables come from r-cran-mlbench 2.1-3-1, r-cran-kernlab 0.9-32-1 and weka 3.6.14-3.
"""

import sys
from pathlib import Path

import arff
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import rdata

DESTINATION = Path(__file__).parent.parent / "src/foldwise/datasets/tables"


def from_r(root: Path, package: str, name: str) -> pd.DataFrame:
    path = root / "usr/lib/R/site-library" / package / "data" / f"{name}.rda"
    return rdata.read_rda(path, default_encoding="ascii")[name].rename(columns=str)


def from_weka(root: Path, name: str) -> pd.DataFrame:
    content = arff.loads((root / "usr/share/doc/weka/examples" / f"{name}.arff").read_text())
    return pd.DataFrame(content["data"], columns=[column for column, _ in content["attributes"]])


def with_numbers(frame: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """R stores some measurements as factors."""
    return frame.assign(**{column: pd.to_numeric(frame[column].astype(object)) for column in columns})


def collect(root: Path) -> dict[str, tuple[pd.DataFrame, str]]:
    """Each table, with the name of its target."""
    breast = from_r(root, "mlbench", "BreastCancer")
    segment = pd.concat([from_weka(root, "segment-challenge"), from_weka(root, "segment-test")])
    return {
        "breast_w": (with_numbers(breast, list(breast.columns[1:-1])), "Class"),
        "german_credit": (from_weka(root, "credit-g"), "class"),
        "glass": (from_r(root, "mlbench", "Glass"), "Type"),
        "house_votes": (from_weka(root, "vote"), "Class"),
        "ionosphere": (with_numbers(from_r(root, "mlbench", "Ionosphere"), ["V1", "V2"]), "Class"),
        "letter": (from_r(root, "mlbench", "LetterRecognition"), "lettr"),
        "segment": (segment, "class"),
        "sonar": (from_r(root, "mlbench", "Sonar"), "Class"),
        "soybean": (from_weka(root, "soybean"), "class"),
        "spambase": (from_r(root, "kernlab", "spam"), "type"),
        "vehicle": (from_r(root, "mlbench", "Vehicle"), "Class"),
        "vowel": (from_r(root, "mlbench", "Vowel").rename(columns={"V1": "speaker"}), "Class"),
    }


def main(root: Path) -> None:
    for name, (frame, target) in collect(root).items():
        frame = frame.drop(columns=target).assign(**{"class": frame[target]})
        columns = {
            column: pa.array(values if pd.api.types.is_numeric_dtype(values) else values.astype("category"))
            for column, values in frame.items()
        }
        pq.write_table(pa.table(columns), DESTINATION / f"{name}.parquet", compression="zstd", compression_level=19)
        print(name, frame.shape)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
