"""The record of a figure in the cache."""

from foldwise.settings.base import Settings


class SavedFigure(Settings):
    name: str
    """The stem of its files in the report."""
    title: str
    caption: str
    files: dict[str, str]
    """By format, relative to the cache."""

    @property
    def kind(self) -> str:
        return self.name.partition("__")[0]
