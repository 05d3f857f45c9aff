"""Declarations by name. One that leaves out a fact is refused as it is made, and never runs with another's."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

T = TypeVar("T", bound=type)
D = TypeVar("D", bound=type)


class Registry(dict[str, T], Generic[T]):
    def __init__(self, base: type, own: Sequence[str], inheritable: Sequence[str]) -> None:
        """A declaration must itself give each fact of `own`. It may have the others from any class below `base`."""
        super().__init__()
        self._base, self._own, self._inheritable = base, own, inheritable

    def declare(self, name: str) -> Callable[[D], D]:
        def enter(declaration: D) -> D:
            parents = declaration.__mro__[: declaration.__mro__.index(self._base)]
            missing = [fact for fact in self._own if fact not in vars(declaration)]
            missing += [fact for fact in self._inheritable if not any(fact in vars(each) for each in parents)]
            if missing:
                raise TypeError(f"the declaration of '{name}' lacks {', '.join(missing)}")
            self[name] = declaration  # type: ignore[assignment]
            return declaration

        return enter
