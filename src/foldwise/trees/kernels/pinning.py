"""Records of arrays that a kernel takes by their address.

Unpacking a record at each call takes as long as growing a small tree, and its fields would crowd out the registers.
"""

import ctypes
import struct
from functools import cache
from inspect import get_annotations
from typing import Any, Generic, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import NativeValue, infer_getattr, lower_getattr_generic, models, register_model, unbox

Record = TypeVar("Record", bound=tuple[Any, ...])

_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean}
_NO_BYTES = ctypes.c_char * 0
_WORD = ir.IntType(64)


def address_of(space: Any) -> int:
    """Of a writable, contiguous array. This takes a quarter of the time of its `ctypes.data`."""
    return ctypes.addressof(_NO_BYTES.from_buffer(space))


class Pinned(Generic[Record]):
    """A named tuple, with a word for each field: its number, or the address of its array."""

    def __init__(self, record: Record) -> None:
        self.record, self._numba_type_ = record, numba_type(type(record))
        words = [address_of(field) if isinstance(field, np.ndarray) else field for field in record]
        self._words = bytearray(struct.pack(self._numba_type_.layout, *words))
        self.address = address_of(self._words)


class _PinnedType(types.Type):
    def __init__(self, record: type) -> None:
        self.fields = {name: numba_type(hint) for name, hint in get_annotations(record).items()}
        self.layout = "".join("d" if kind == types.float64 else "q" for kind in self.fields.values())
        super().__init__(record.__name__)


@cache
def numba_type(hint: Any) -> Any:
    if hint in _SCALARS:
        return _SCALARS[hint]
    return _PinnedType(hint) if hasattr(hint, "_fields") else hint.__metadata__[0]


register_model(_PinnedType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _WORD.as_pointer()))


@unbox(_PinnedType)
def _unbox(_: Any, pinned: Any, call: Any) -> Any:
    address = call.pyapi.object_getattr_string(pinned, "address")
    words = call.builder.bitcast(call.pyapi.long_as_voidptr(address), _WORD.as_pointer())
    call.pyapi.decref(address)
    return NativeValue(words)


@infer_getattr
class _Fields(AttributeTemplate):
    key = _PinnedType

    def generic_resolve(self, record: Any, name: str) -> Any:  # type: ignore[override]
        kind = record.fields.get(name)
        holds_numbers = isinstance(kind, types.Array) and isinstance(kind.dtype, types.Number)
        return types.CPointer(kind.dtype) if holds_numbers else kind


@lower_getattr_generic(_PinnedType)
def _read_field(context: Any, builder: Any, record: Any, words: Any, name: str) -> Any:
    def read(kind: Any) -> Any:
        address = builder.gep(words, [_WORD(list(record.fields).index(name))])
        value = builder.load(builder.bitcast(address, kind.as_pointer()))
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value

    kind = record.fields[name]
    if kind == types.boolean:
        return builder.icmp_signed("!=", read(_WORD), _WORD(0))
    if not isinstance(kind, types.Array):
        return read(context.get_value_type(kind))
    # numba has no pointer to records, so those make an array that does not know its length.
    array = context.make_array(kind)(context, builder)
    array.data = read(array.data.type)
    return array.data if isinstance(kind.dtype, types.Number) else array._getvalue()
