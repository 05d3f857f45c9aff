"""Models from outside foldwise: the paths of live objects, and what trying a model has shown."""

import json
import re
from typing import Any, Literal

from foldwise.settings.base import Settings, TaskName

LIVE = "foldwise_live"
"""What begins the path of an object that was handed to `foldwise.run`. Its key and its name follow."""


class Inspection(Settings):
    tasks: tuple[TaskName, ...]
    input: Literal["frame", "encoded"] | None = None
    """What it gets unless the study says otherwise. None for a model that reads the table itself."""
    columns: tuple[str, ...] = ()
    """Those that it picks by name."""
    description: str | None = None
    """A live object as Python prints it."""
    libraries: tuple[str, ...] = ()
    """The packages of its parts."""


def is_live(path: str) -> bool:
    return path.startswith(f"{LIVE}.")


def with_shown_paths(settings: dict[str, Any]) -> dict[str, Any]:
    """These settings with each live object among them as its name."""
    return json.loads(re.sub(rf'{{"type": "{LIVE}\.\w+\.(\w+)"}}', r'"\1"', json.dumps(settings)))


def shown_path(path: str) -> str:
    """A live object goes by the name of its class."""
    return path.rpartition(".")[2] if is_live(path) else path
