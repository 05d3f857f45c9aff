"""A model with the settings that inner validation chose for it."""

from dataclasses import dataclass
from typing import Any

from foldwise.learners.delegate import Delegate


@dataclass(frozen=True, eq=False)
class Chosen(Delegate):
    settings: dict[str, Any]

    @property
    def chosen(self) -> dict[str, Any]:
        return self.model.chosen | self.settings
