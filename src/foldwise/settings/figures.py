"""How figures are drawn."""

from typing import Annotated, Literal

from pydantic import Field

from foldwise.settings.base import Settings


class Figures(Settings):
    width: Literal["single", "double"] | Annotated[float, Field(ge=60, le=400)] = "double"
    """`single` (89 mm), `double` (183 mm), or millimetres."""
    font: str = "DejaVu Sans"
    """The name of an installed font."""
    formats: tuple[Literal["pdf", "svg", "png"], ...] = ("pdf", "svg", "png")
    """The files to write for each figure."""
