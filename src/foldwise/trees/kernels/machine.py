"""The few machine operations that numba does not offer: bare pointers, plain loops and bit counts."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import intrinsic, lower_builtin, models, register_model

Pointer = Any
"""The start of an array. Indexing it skips the test for a negative index, and passing it takes one register."""

int64: Callable[[Any], int] = np.int64  # type: ignore[assignment]
"""Widens a narrow integer. Around a constant, it keeps numba from compiling the callee again for that value."""

_WORD = ir.IntType(64)


def operation(typer: Callable[..., Any]) -> Callable[..., Any]:
    return intrinsic(typer)


@operation
def bare(_: Any, array: Any) -> Any:
    """An array of numbers as a pointer."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return context.make_array(array)(context, builder, args[0]).data

    return types.CPointer(array.dtype)(array), emit


@operation
def at(_: Any, pointer: Any, offset: Any) -> Any:
    """The pointer to `pointer[offset]`."""
    return pointer(pointer, types.int64), lambda _, builder, __, args: builder.gep(args[0], [args[1]])


@operation
def pick(_: Any, condition: Any, yes: Any, no: Any) -> Any:
    """`yes if condition else no` without a branch, for conditions that the processor cannot guess."""
    kind = types.unliteral(yes)

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        chosen = builder.select(*args)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return kind(types.boolean, kind, kind), emit


def _hide(builder: Any, value: Any) -> Any:
    return builder.asm(ir.FunctionType(_WORD, [_WORD]), "", "=r,0", [value], side_effect=False)


@operation
def hidden(_: Any, value: Any) -> Any:
    """The value, with its origin hidden from the compiler, which may turn even a `pick` into a branch."""
    return types.int64(types.int64), lambda _, builder, __, args: _hide(builder, args[0])


class _Span(types.SimpleIteratorType):
    pass


_SPAN = _Span("span", types.int64)
_SPAN_FIELDS = [("coming", types.EphemeralPointer(types.int64)), ("stop", types.int64), ("stride", types.int64)]
register_model(_Span)(lambda manager, kind: models.StructModel(manager, kind, _SPAN_FIELDS))


@operation
def span(_: Any, start: Any, stop: Any, stride: Any = 1) -> Any:
    """A rising `range` for short loops, whose length the compiler does not see.

    It would else unroll them, which takes it long and leaves a remainder that no processor can guess.
    """
    is_given = isinstance(stride, types.Integer)

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        fields = [cgutils.alloca_once_value(builder, args[0]), args[1], args[2] if is_given else _WORD(1)]
        return cgutils.pack_struct(builder, fields)

    return _SPAN(types.int64, types.int64, types.int64 if is_given else types.Omitted(1)), emit


@lower_builtin("iternext", _SPAN)
@iternext_impl(RefType.UNTRACKED)
def _advance(_: Any, builder: Any, __: Any, args: Any, result: Any) -> None:
    coming, stop, stride = (builder.extract_value(args[0], i) for i in range(3))
    index = builder.load(coming)
    result.set_valid(builder.icmp_signed("<", _hide(builder, index), stop))
    result.yield_(index)
    builder.store(builder.add(index, stride), coming)


@operation
def prefetch(_: Any, pointer: Any) -> Any:
    """Start to fetch what will soon be read. Any address will do."""
    number, address = ir.IntType(32), ir.IntType(8).as_pointer()

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        kind = ir.FunctionType(ir.VoidType(), [address, number, number, number])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(fetch, [builder.bitcast(args[0], address), number(0), number(3), number(1)])
        return context.get_dummy_value()

    return types.none(pointer), emit


@operation
def lowest_bit(_: Any, word: Any) -> Any:
    """The position of the lowest set bit; 64 if there is none."""
    return types.int64(types.int64), lambda _, builder, __, args: builder.cttz(args[0], ir.IntType(1)(0))


@operation
def count_bits(_: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, args: builder.ctpop(args[0])


@operation
def float_of_bits(_: Any, word: Any) -> Any:
    return types.float64(types.int64), lambda _, builder, __, args: builder.bitcast(args[0], ir.DoubleType())
