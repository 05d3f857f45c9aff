"""The few machine operations that numba does not offer: bare pointers, short vectors and bit scans.

They are plain LLVM, so they compile for any processor and give the same sums on each.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

Pointer = Any
"""The start of an array. Indexing it skips the test for a negative index, and passing it takes one register."""

int64: Callable[[Any], int] = np.int64  # type: ignore[assignment]
"""Widens a narrow integer. Around a constant, it keeps numba from compiling the callee again for that value."""

_DOUBLE, _INT32, _INT64 = ir.DoubleType(), ir.IntType(32), ir.IntType(64)
_TWO, _FOUR = ir.VectorType(_DOUBLE, 2), ir.VectorType(_DOUBLE, 4)


def _operation(typer: Callable[..., Any]) -> Callable[..., Any]:
    return intrinsic(typer)


def _bare_type(kind: Any) -> Any:
    holds_numbers = isinstance(kind, types.Array) and isinstance(kind.dtype, types.Number)
    return types.CPointer(kind.dtype) if holds_numbers else kind


@_operation
def bare(_: Any, source: Any) -> Any:
    """An array of numbers as a pointer, or a named tuple with such arrays as pointers."""

    def strip(context: Any, builder: Any, kind: Any, value: Any) -> Any:
        return value if _bare_type(kind) == kind else context.make_array(kind)(context, builder, value).data

    if isinstance(source, types.Array):
        return _bare_type(source)(source), lambda context, builder, _, args: strip(context, builder, source, args[0])
    result = types.BaseTuple.from_types([_bare_type(kind) for kind in source], source.instance_class)

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        fields = [strip(context, builder, kind, builder.extract_value(args[0], i)) for i, kind in enumerate(source)]
        return context.make_tuple(builder, result, fields)

    return result(source), emit


@_operation
def at(_: Any, pointer: Any, offset: Any) -> Any:
    """The pointer to `pointer[offset]`."""
    return pointer(pointer, types.int64), lambda _, builder, __, args: builder.gep(args[0], [args[1]])


@_operation
def pick(_: Any, condition: Any, yes: Any, no: Any) -> Any:
    """`yes if condition else no` without a branch, for conditions that the processor cannot guess."""
    kind = types.unliteral(yes)

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        chosen = builder.select(*args)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return kind(types.boolean, kind, kind), emit


@_operation
def lowest_bit(_: Any, word: Any) -> Any:
    """The position of the lowest set bit; 64 if there is none."""
    return types.int64(types.int64), lambda _, builder, __, args: builder.cttz(args[0], ir.IntType(1)(0))


@_operation
def count_bits(_: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, args: builder.ctpop(args[0])


@_operation
def take_flags(_: Any, flags: Any) -> Any:
    """64 bytes as the bits of a word. The bytes are left zero."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        kind = ir.VectorType(ir.IntType(8), 64)
        address = builder.bitcast(args[0], kind.as_pointer())
        raised = builder.icmp_signed("<", builder.load(address, align=1), kind(None))
        builder.store(kind(None), address, align=1)
        return builder.bitcast(raised, _INT64)

    return types.int64(flags), emit


RAISED = 255
"""A flag that `take_flags` reads as set."""


@_operation
def add_pair(_: Any, pointer: Any, first: Any, second: Any) -> Any:
    """Add to `pointer[0]` and `pointer[1]` in one instruction."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        address = builder.bitcast(args[0], _TWO.as_pointer())
        pair = builder.insert_element(builder.insert_element(_TWO(None), args[1], _INT32(0)), args[2], _INT32(1))
        builder.store(builder.fadd(builder.load(address, align=8), pair), address, align=8)
        return context.get_dummy_value()

    return types.none(pointer, types.float64, types.float64), emit


class _Quad(types.Type):
    """Four floats in one register, with `+`, `-` and `*`."""


_QUAD = _Quad("quad")
register_model(_Quad)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FOUR))


@_operation
def quad(_: Any, value: Any) -> Any:
    """Four copies of a value."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        first = builder.insert_element(_FOUR(None), args[0], _INT32(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INT32, 4)(None))

    return _QUAD(types.float64), emit


@_operation
def load(_: Any, pointer: Any, offset: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return builder.load(builder.bitcast(builder.gep(args[0], [args[1]]), _FOUR.as_pointer()), align=8)

    return _QUAD(pointer, types.int64), emit


@_operation
def store(_: Any, pointer: Any, offset: Any, values: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        builder.store(args[2], builder.bitcast(builder.gep(args[0], [args[1]]), _FOUR.as_pointer()), align=8)
        return context.get_dummy_value()

    return types.none(pointer, types.int64, _QUAD), emit


@_operation
def total(_: Any, values: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        halves = (builder.shuffle_vector(args[0], args[0], ir.VectorType(_INT32, 2)(i)) for i in ([0, 1], [2, 3]))
        pair = builder.fadd(*halves)
        return builder.fadd(*(builder.extract_element(pair, _INT32(i)) for i in range(2)))

    return types.float64(_QUAD), emit


def _define(symbol: Callable[..., Any], instruction: str) -> None:
    @_operation
    def apply(_: Any, a: Any, b: Any) -> Any:
        return _QUAD(a, b), lambda _, builder, __, args: getattr(builder, instruction)(*args)

    overload(symbol)(lambda a, b: (lambda a, b: apply(a, b)) if a == b == _QUAD else None)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
