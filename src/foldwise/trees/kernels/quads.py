"""Four floats in one register. The operations are plain LLVM, so every processor gives the same results."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import models, overload, register_model

from foldwise.trees.kernels.machine import operation

Quad = Any
"""It has `+`, `-`, `*` and `/`."""

_INT32 = ir.IntType(32)
_TWO, _FOUR = ir.VectorType(ir.DoubleType(), 2), ir.VectorType(ir.DoubleType(), 4)
_BITS = ir.VectorType(ir.IntType(64), 4)


class _Quad(types.Type):
    pass


_QUAD = _Quad("quad")
register_model(_Quad)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FOUR))


def _shuffle(builder: Any, a: Any, b: Any, *places: int) -> Any:
    return builder.shuffle_vector(a, b, ir.VectorType(_INT32, len(places))(list(places)))


def _vector(builder: Any, kind: Any, values: Any) -> Any:
    vector = kind(None)
    for place, value in enumerate(values):
        vector = builder.insert_element(vector, value, _INT32(place))
    return vector


def _address(builder: Any, kind: Any, pointer: Any, offset: Any) -> Any:
    return builder.bitcast(builder.gep(pointer, [offset]), kind.as_pointer())


@operation
def quad(_: Any, value: Any) -> Any:
    """Four copies of a value."""
    return _QUAD(types.float64), lambda _, builder, __, args: _vector(builder, _FOUR, args * 4)


@operation
def quad_of(_: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    return _QUAD(*[types.float64] * 4), lambda _, builder, __, args: _vector(builder, _FOUR, args)


@operation
def load(_: Any, pointer: Any, offset: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return builder.load(_address(builder, _FOUR, *args), align=8)

    return _QUAD(pointer, types.int64), emit


@operation
def store(_: Any, pointer: Any, offset: Any, values: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        builder.store(args[2], _address(builder, _FOUR, *args[:2]), align=8)
        return context.get_dummy_value()

    return types.none(pointer, types.int64, _QUAD), emit


@operation
def add_pair(_: Any, pointer: Any, first: Any, second: Any) -> Any:
    """Add to `pointer[0]` and `pointer[1]` in one instruction."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        address = builder.bitcast(args[0], _TWO.as_pointer())
        builder.store(builder.fadd(builder.load(address, align=8), _vector(builder, _TWO, args[1:])), address, align=8)
        return context.get_dummy_value()

    return types.none(pointer, types.float64, types.float64), emit


@operation
def load_pairs(_: Any, pointers: Any, offset: Any) -> Any:
    """From the pair at an offset from each of four pointers, the four first values and the four second ones."""
    result = types.UniTuple(_QUAD, 2)

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        addresses = [_address(builder, _TWO, builder.extract_value(args[0], i), args[1]) for i in range(4)]
        pairs = [builder.load(address, align=8) for address in addresses]
        even, odd = (_shuffle(builder, pairs[i], pairs[i + 2], 0, 1, 2, 3) for i in (0, 1))
        return context.make_tuple(
            builder, result, [_shuffle(builder, even, odd, i, i + 4, i + 2, i + 6) for i in (0, 1)]
        )

    return result(pointers, types.int64), emit


@operation
def exceeding(_: Any, values: Any, bounds: Any, nan_does: Any) -> Any:
    """A bit for each value that exceeds its bound."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        compared = builder.fcmp_unordered(">", *args[:2]), builder.fcmp_ordered(">", *args[:2])
        bits = (builder.zext(builder.bitcast(each, ir.IntType(4)), ir.IntType(64)) for each in compared)
        return builder.select(args[2], *bits)

    return types.int64(_QUAD, _QUAD, types.boolean), emit


@operation
def where_less(_: Any, a: Any, b: Any, yes: Any, no: Any) -> Any:
    """`yes if a < b else no`, place by place."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *args[:2]), *args[2:])

    return _QUAD(_QUAD, _QUAD, _QUAD, _QUAD), emit


@operation
def where_within(_: Any, values: Any, low: Any, high: Any, yes: Any, no: Any) -> Any:
    """`yes if low <= value <= high else no`, place by place."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        within = builder.and_(builder.fcmp_ordered(">=", *args[:2]), builder.fcmp_ordered("<=", args[0], args[2]))
        return builder.select(within, *args[3:])

    return _QUAD(*[_QUAD] * 5), emit


@operation
def where_bit(_: Any, word: Any, masks: Any, values: Any) -> Any:
    """Each value whose mask, of the four at a pointer, has a bit in common with the word; else 0."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        four = builder.load(builder.bitcast(args[1], _BITS.as_pointer()), align=8)
        shared = builder.and_(_vector(builder, _BITS, args[:1] * 4), four)
        return builder.select(builder.icmp_signed("==", shared, _BITS(None)), _FOUR(None), args[2])

    return _QUAD(types.int64, masks, _QUAD), emit


@operation
def low_bits(_: Any, values: Any, mask: Any) -> Any:
    """`values & mask`, for whole numbers from 0 to 2⁵². Adding 2⁵² to such a float makes it its own last bits."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        big = _FOUR([2.0**52] * 4)
        kept = builder.or_(_vector(builder, _BITS, args[1:] * 4), builder.bitcast(big, _BITS))
        bits = builder.and_(builder.bitcast(builder.fadd(args[0], big), _BITS), kept)
        return builder.fsub(builder.bitcast(bits, _FOUR), big)

    return _QUAD(_QUAD, types.int64), emit


def _reduction(combine: Callable[..., Any]) -> Callable[..., Any]:
    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        pair = combine(builder, _shuffle(builder, args[0], args[0], 0, 1), _shuffle(builder, args[0], args[0], 2, 3))
        return combine(builder, *(builder.extract_element(pair, _INT32(i)) for i in range(2)))

    return operation(lambda _, values: (types.float64(_QUAD), emit))


total = _reduction(lambda builder, a, b: builder.fadd(a, b))
greatest = _reduction(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


def _define(symbol: Callable[..., Any], instruction: str) -> None:
    @operation
    def apply(_: Any, a: Any, b: Any) -> Any:
        return _QUAD(a, b), lambda _, builder, __, args: getattr(builder, instruction)(*args)

    overload(symbol)(lambda a, b: (lambda a, b: apply(a, b)) if a == b == _QUAD else None)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
