"""Numbering the codes that a node has, so that its histograms are short however many bins the columns have.

Ranks rise with the codes, and only a missing value has rank 0.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from foldwise.trees.kernels.compiling import step
from foldwise.trees.kernels.machine import at, count_bits, int64, operation, span
from foldwise.trees.kernels.structs import LANES, MISSING, Batch, Node, Work

ROWS_AT_ONCE = 8


@operation
def _count_lower(_: Any, codes: Any, n: Any, own: Any, out: Any) -> Any:
    """For the codes of `ROWS_AT_ONCE` rows at `own`, how many of n rows have a lower one in the same lane."""
    rows = ir.VectorType(ir.IntType(16), LANES * ROWS_AT_ONCE)
    word, words = ir.IntType(64), ir.VectorType(ir.IntType(64), ROWS_AT_ONCE)

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        # Processors compare signed numbers, so the top bits are flipped.
        flips = rows([1 << 15] * rows.count)
        mine = builder.xor(builder.load(builder.bitcast(args[2], rows.as_pointer()), align=2), flips)
        lower = cgutils.alloca_once_value(builder, rows(None))
        with cgutils.for_range(builder, args[1]) as loop:
            other = builder.load(builder.gep(builder.bitcast(args[0], word.as_pointer()), [loop.index]), align=2)
            other = builder.insert_element(words(None), other, ir.IntType(32)(0))
            others = builder.shuffle_vector(other, other, ir.VectorType(ir.IntType(32), ROWS_AT_ONCE)(None))
            is_lower = builder.icmp_signed("<", builder.xor(builder.bitcast(others, rows), flips), mine)
            builder.store(builder.sub(builder.load(lower), builder.sext(is_lower, rows)), lower)
        builder.store(builder.load(lower), builder.bitcast(args[3], rows.as_pointer()), align=2)
        return context.get_dummy_value()

    return types.none(codes, types.int64, own, out), emit


@step
def _rank_by_pairs(work: Work, n: int) -> int:
    for lane in range(LANES):
        work.codes[LANES * n + lane] = MISSING
    for i in span(0, LANES * n, LANES * ROWS_AT_ONCE):
        _count_lower(work.codes, n + 1, at(work.codes, i), at(work.ranks, i))
    return n + 1


@step
def _rank_by_bits(work: Work, n: int, n_lanes: int, n_words: int) -> int:
    """A code's rank is the number of bits below its own, where each code in use has one."""
    codes, seen, before, most = work.codes, work.seen, work.seen_before, 0
    for lane in range(LANES):
        seen[lane] = 1 << MISSING
    for i in span(0, LANES * n, LANES):
        for lane in range(LANES):
            if lane < n_lanes:
                code = int64(codes[i + lane])
                seen[LANES * (code >> 6) + lane] |= 1 << (code & 63)
    for lane in span(0, n_lanes):
        count = 0
        for word in span(lane, LANES * n_words, LANES):
            before[word] = count
            count += count_bits(seen[word])
        most = max(most, count)
    for i in span(0, LANES * n, LANES):
        for lane in range(LANES):
            if lane < n_lanes:
                code = int64(codes[i + lane])
                word = LANES * (code >> 6) + lane
                work.ranks[i + lane] = before[word] + count_bits(seen[word] & ((1 << (code & 63)) - 1))
    for word in range(LANES * n_words):
        seen[word] = 0
    return most


@step
def ranked(work: Work, node: Node, batch: Batch) -> Batch:
    """The batch with ranks for its codes, if that is quicker. The costs are in cycles of the processor."""
    n, n_words, per_bin = node.end - node.start, (batch.n_bins + 63) >> 6, 6 * node.width
    by_pairs, by_bits = 20 + n * n // 6 + n * per_bin, 100 + 16 * n + 8 * n_words + min(n, batch.n_bins) * per_bin // 2
    if min(by_pairs, by_bits) >= batch.n_bins * per_bin:
        return batch
    n_bins = _rank_by_pairs(work, n) if by_pairs <= by_bits else _rank_by_bits(work, n, batch.n_lanes, n_words)
    return Batch(batch.columns, batch.n_lanes, n_bins, False, True, work.ranks)


@step
def note_codes(work: Work, node: Node, batch: Batch, lane: int) -> None:
    """Let `code_of` answer for this lane."""
    if batch.is_ranked:
        for i in span(lane, LANES * (node.end - node.start), LANES):
            work.code_of[work.ranks[i]] = work.codes[i]


@step
def code_of(work: Work, batch: Batch, filled_bin: int) -> int:
    return int64(work.code_of[filled_bin]) if batch.is_ranked else int64(filled_bin)
