"""The options of `foldwise compare`."""

from typing import Any, Literal

from foldwise.settings.base import Names, Positive, Settings, Share, TaskName, Text


class Options(Settings):
    """One that is not given is as the exported study had it, or else has a study's default."""

    name: Text | None = None
    scores: Literal["higher", "lower"] | None = None
    truth: Text | None = None
    group: Text | None = None
    weights: Text | None = None
    drop: Names = ()
    reverse: Names = ()
    positive: Text | None = None
    task: TaskName | None = None
    threshold: float | None = None
    measure: str | None = None
    measures: Names = ()
    alpha: Share = 0.05
    margin: Positive | None = None
    control: Text | None = None
    seed: int = 1

    def given(self, *names: str) -> dict[str, Any]:
        return self.model_dump(include=set(names), exclude_unset=True, exclude_none=True)
