"""Parting a span of rows in two, eight at a time and with no branch to guess. Each side keeps its order.

`rows` and `spare` have eight places more than there are rows, and every place of `rows` names a row.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from foldwise.trees.kernels.compiling import step
from foldwise.trees.kernels.machine import Pointer, at, count_bits, operation, span
from foldwise.trees.kernels.quads import Quad, load, store

EIGHT = 8
_PLACES = np.array([sorted(range(EIGHT), key=lambda i: not bits >> i & 1) for bits in range(256)], np.uint8)
"""For each byte, the places of its set bits, and then the others."""


def _permute(builder: Any, rows: Any, places: Any, has_avx2: bool) -> Any:
    """LLVM does not find the one instruction for this by itself."""
    kind = rows.type
    if has_avx2:
        signature = ir.FunctionType(kind, [kind, kind])
        permute = cgutils.get_or_insert_function(builder.module, signature, "llvm.x86.avx2.permd")
        return builder.call(permute, [rows, places])
    moved = kind(None)
    for i in map(kind.element, range(EIGHT)):
        moved = builder.insert_element(moved, builder.extract_element(rows, builder.extract_element(places, i)), i)
    return moved


@operation
def _compress(_: Any, source: Any, bits: Any, target: Any) -> Any:
    """Copy eight rows, those first whose bit is set."""
    kind = ir.VectorType(ir.IntType(32), EIGHT)

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        table = context.insert_const_bytes(builder.module, _PLACES.tobytes(), "places")
        places = builder.bitcast(table, ir.VectorType(ir.IntType(8), EIGHT).as_pointer())
        places = builder.zext(builder.load(builder.gep(places, [args[1]]), align=1), kind)
        rows = builder.load(builder.bitcast(args[0], kind.as_pointer()), align=4)
        moved = _permute(builder, rows, places, "+avx2" in context.codegen().magic_tuple()[2].split(","))
        builder.store(moved, builder.bitcast(args[2], kind.as_pointer()), align=4)
        return context.get_dummy_value()

    return types.none(source, types.int64, target), emit


@step
def part_eight(rows: Pointer, spare: Pointer, i: int, end: int, middle: int, rights: int) -> int:
    """Of the rows from i on, set aside those with a bit, and put the others at `middle`. Returns the next `middle`."""
    lefts = ~rights & ((1 << min(end - i, EIGHT)) - 1)
    _compress(at(rows, i), rights, at(spare, i - middle))
    _compress(at(rows, i), lefts, at(rows, middle))
    return middle + count_bits(lefts)


@step
def rejoin(rows: Pointer, spare: Pointer, middle: int, end: int, following: Quad) -> None:
    """Put back the rows that were set aside, and the eight that followed the span before it was parted."""
    for i in span(0, end - middle, EIGHT):
        store(rows, middle + i, load(spare, i))
    store(rows, end, following)
