import numpy as np
import pandas as pd
import pytest

from foldwise.datasets.prepare import prepare
from foldwise.settings.datasets import Request


@pytest.fixture
def save(tmp_path):
    """Write text, bytes or a DataFrame to a file, and give its path."""

    def write(content, name="data.csv"):
        path = tmp_path / name
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return str(path)

    return write


@pytest.fixture
def load(save):
    """The table and summary of some content, whose target is `y`."""
    return lambda content, **settings: prepare(Request(**{"path": save(content), "target": "y"} | settings))


@pytest.fixture
def noise():
    """Three measurements that say nothing of the target, in rows sorted by class."""

    def draw(rows=200, seed=0):
        frame = pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, 3)).round(4), columns=["a", "b", "c"])
        return frame.assign(y=np.repeat(["no", "yes"], rows // 2))

    return draw


@pytest.fixture
def said():
    """A summary's findings of one level, or of both, as one text."""
    return lambda summary, level=None: " ".join(f.message for f in summary.findings if level in (None, f.level))
