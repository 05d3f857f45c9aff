"""How figures are drawn."""

from typing import Annotated, Literal

from pydantic import Field

from foldwise.settings.base import Settings

_COLUMN_MILLIMETRES = {"single": 89.0, "double": 183.0}
WIDE_MILLIMETRES = 140
"""From this width, a figure sets its panels side by side."""


class Figures(Settings):
    width: Literal["single", "double"] | Annotated[float, Field(ge=60, le=400)] = "double"
    """`single` (89 mm), `double` (183 mm), or millimetres."""
    font: str = "DejaVu Sans"
    """The name of an installed TrueType font."""
    formats: tuple[Literal["pdf", "svg", "png"], ...] = ("pdf", "svg", "png")
    """The files to write for each figure."""

    @property
    def millimetres(self) -> float:
        return _COLUMN_MILLIMETRES[self.width] if isinstance(self.width, str) else self.width

    @property
    def is_wide(self) -> bool:
        return self.millimetres >= WIDE_MILLIMETRES
