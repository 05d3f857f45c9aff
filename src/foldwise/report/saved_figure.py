"""The record of a figure in the cache."""

from foldwise.settings.base import Settings


class SavedFigure(Settings):
    name: str
    """The stem of its files in the report."""
    dataset: str = ""
    """Empty for a figure across datasets."""
    scheme: str = ""
    title: str
    caption: str
    files: dict[str, str]
    """By format, relative to the cache. There is always an SVG, which the page shows."""

    @property
    def kind(self) -> str:
        return self.name.partition("__")[0]

    @property
    def is_timed(self) -> bool:
        """Whether it shows measured times, and so differs between runs."""
        return self.name.startswith("timings")
