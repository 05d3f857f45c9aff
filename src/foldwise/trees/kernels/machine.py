"""The few machine operations that numba does not offer: bare pointers and bit scans."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

Pointer = Any
"""The start of an array. Indexing it skips the test for a negative index, and passing it takes one register."""

int64: Callable[[Any], int] = np.int64  # type: ignore[assignment]
"""Widens a narrow integer. Around a constant, it keeps numba from compiling the callee again for that value."""


def operation(typer: Callable[..., Any]) -> Callable[..., Any]:
    return intrinsic(typer)


def _bare_type(kind: Any) -> Any:
    holds_numbers = isinstance(kind, types.Array) and isinstance(kind.dtype, types.Number)
    return types.CPointer(kind.dtype) if holds_numbers else kind


@operation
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


@operation
def hidden(_: Any, value: Any) -> Any:
    """The value, with its origin hidden from the compiler, which may turn even a `pick` into a branch."""
    word = ir.IntType(64)

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return builder.asm(ir.FunctionType(word, [word]), "", "=r,0", args, side_effect=False)

    return types.int64(types.int64), emit


@operation
def lowest_bit(_: Any, word: Any) -> Any:
    """The position of the lowest set bit; 64 if there is none."""
    return types.int64(types.int64), lambda _, builder, __, args: builder.cttz(args[0], ir.IntType(1)(0))


@operation
def count_bits(_: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, args: builder.ctpop(args[0])


@operation
def take_flags(_: Any, flags: Any) -> Any:
    """64 bytes as the bits of a word. The bytes are left zero."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        kind = ir.VectorType(ir.IntType(8), 64)
        address = builder.bitcast(args[0], kind.as_pointer())
        raised = builder.icmp_signed("<", builder.load(address, align=1), kind(None))
        builder.store(kind(None), address, align=1)
        return builder.bitcast(raised, ir.IntType(64))

    return types.int64(flags), emit


RAISED = 255
"""A flag that `take_flags` reads as set."""
