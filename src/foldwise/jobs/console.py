"""One progress bar in place of Snakemake's page of log per job. Its log file keeps the rest."""

import logging
from typing import Any

from tqdm import tqdm

BAR = "{percentage:3.0f}% |{bar}| {n_fmt}/{total_fmt} jobs, {elapsed}"


class Console(logging.Filter):
    def __init__(self, logger: logging.Logger) -> None:
        super().__init__()
        self.muted = False
        self._bar: Any = None
        for handler in logger.handlers:
            if handler.name == "DefaultStreamHandler":
                handler.filters.insert(0, self)

    def filter(self, record: logging.LogRecord) -> bool:
        if getattr(record, "event", None) == "progress" and not self.muted:
            if self._bar is None:
                self._bar = tqdm(total=vars(record)["total"], disable=None, leave=False, bar_format=BAR)
            self._bar.update(vars(record)["done"] - self._bar.n)
        return record.levelno >= logging.WARNING and not self.muted

    def close(self) -> None:
        """Make way for foldwise's own last words."""
        self.muted = True
        if self._bar is not None:
            self._bar.close()
