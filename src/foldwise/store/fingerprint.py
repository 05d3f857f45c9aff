"""A hash of what a Python object is and does, which is the same in every interpreter.

A pickle will not serve: it holds line numbers, a notebook cell's file name, and a random tag for each class.
"""

import dis
import hashlib
import sys
from collections.abc import Iterator
from types import CellType, CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import cloudpickle

CODE = (
    *("co_code", "co_consts", "co_names", "co_varnames", "co_freevars", "co_cellvars", "co_exceptiontable"),
    *("co_argcount", "co_posonlyargcount", "co_kwonlyargcount", "co_flags"),
)
BOOKKEEPING = frozenset(
    {"__dict__", "__weakref__", "__slotnames__", "__firstlineno__", "__annotations__", "__annotate_func__"}
    | {"__annotations_cache__", "__dataclass_fields__", "_abc_impl"}
)
"""What Python keeps in a class, and may change while the class does not."""


class Fingerprint:
    """Code that can be imported counts by its name, and any other by its bytecode and all that it refers to."""

    def __init__(self, value: Any) -> None:
        self.modules: set[str] = set()
        """Those from which the object takes something by name."""
        self._open: list[int] = []
        self.digest = self._hash(value)

    def _hash(self, value: Any) -> str:
        if value is None or value is ... or type(value) in (bool, int, float, complex, str):
            return repr(value)
        if type(value) in (bytes, bytearray):
            return hashlib.sha256(value).hexdigest()
        if id(value) in self._open:
            return f"<{self._open[::-1].index(id(value))} up>"
        self._open.append(id(value))
        hashes = [self._hash(part) for part in self._parts(value)]
        self._open.pop()
        ordered = sorted(hashes) if isinstance(value, set | frozenset) else hashes
        return hashlib.sha256(repr((type(value).__name__, ordered)).encode()).hexdigest()

    def _parts(self, value: Any) -> Any:
        if type(value) in (tuple, list, set, frozenset):
            return value
        if type(value) in (dict, MappingProxyType):
            return value.items()
        if isinstance(value, ModuleType):
            self.modules.add(value.__name__)
            return [value.__name__]
        if isinstance(value, CodeType):
            self.modules |= {each.argval for each in dis.get_instructions(value) if each.opname == "IMPORT_NAME"} - {""}
            return [getattr(value, name) for name in CODE]
        if isinstance(value, CellType):
            return [] if value == CellType() else [value.cell_contents]
        if isinstance(value, type | FunctionType):
            if _is_importable(value):
                return self._named(value.__module__, value.__qualname__)
            return _class_parts(value) if isinstance(value, type) else _function_parts(value)
        reducer = cloudpickle.Pickler.dispatch_table.get(type(value))
        reduced = reducer(value) if reducer else value.__reduce_ex__(4)
        if isinstance(reduced, str):
            return self._named(getattr(value, "__module__", None) or type(value).__module__, reduced)
        return [list(part) if isinstance(part, Iterator) else part for part in reduced]

    def _named(self, module: str, name: str) -> list[str]:
        self.modules.add(module)
        return [module, name]


def _is_importable(definition: Any) -> bool:
    found: Any = None if definition.__module__ == "__main__" else sys.modules.get(definition.__module__)
    for name in definition.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is definition or definition.__module__ == "builtins"


def _class_parts(kind: type) -> list[Any]:
    body = {name: value for name, value in sorted(vars(kind).items()) if name not in BOOKKEEPING}
    return [kind.__name__, kind.__bases__, body]


def _function_parts(function: FunctionType) -> list[Any]:
    used = {name: function.__globals__[name] for name in _names(function.__code__) if name in function.__globals__}
    return [
        function.__code__,
        function.__defaults__,
        function.__kwdefaults__,
        function.__closure__,
        vars(function),
        used,
    ]


def _names(code: CodeType) -> Iterator[str]:
    """The globals that the code reads."""
    yield from (each.argval for each in dis.get_instructions(code) if each.opname in ("LOAD_GLOBAL", "LOAD_NAME"))
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
