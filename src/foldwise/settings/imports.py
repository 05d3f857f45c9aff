"""Models from outside foldwise: the paths of live objects, and what trying a model has shown."""

from typing import Literal

from foldwise.settings.base import Settings, Task

LIVE = "foldwise_live"
"""What begins the path of an object that was handed to `foldwise.run`. Its key and its name follow."""


class Inspection(Settings):
    tasks: tuple[Task, ...]
    input: Literal["frame", "encoded"] | None = None
    """What it gets unless the study says otherwise. None for a model that reads the table itself."""
    columns: tuple[str, ...] = ()
    """Those that it picks by name."""
    description: str | None = None
    """A live estimator as Python prints it."""


def is_live(path: str) -> bool:
    return path.startswith(f"{LIVE}.")


def shown_path(path: str) -> str:
    """A live object goes by the name of its class."""
    return path.rpartition(".")[2] if is_live(path) else path
