import pandas as pd
import pytest

from foldwise.datasets.predictions.options import Options
from foldwise.datasets.predictions.outside import read_predictions
from foldwise.report.spreadsheet import write_csv


@pytest.fixture
def read(tmp_path):
    def read_content(content, truth=None, **options):
        path = tmp_path / "data.csv"
        write_csv(content, path) if isinstance(content, pd.DataFrame) else path.write_text(content)
        return read_predictions(path, Options(truth=truth, **options))

    return read_content
