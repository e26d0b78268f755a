"""Count co-occurrences within a window."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array, eye_array, vstack

from reportgen.corpus.model import Corpus, Offsets

CHUNK_TOKENS = 1 << 20
CHUNK_CELLS = 1 << 18


def count_pairs(
    corpus: Corpus, window: int, *, harmonic: bool = False, chunk_tokens: int = CHUNK_TOKENS
) -> csr_array:
    """Count how often two words of a sentence are at most ``window`` apart, in either order.

    The matrix is upper triangular: a pair is stored in the row of its lower id. With ``harmonic``,
    each co-occurrence counts 1/distance. Temporary memory is proportional to ``chunk_tokens``.
    """
    shape = (len(corpus.words),) * 2
    total = csr_array(shape, dtype=np.float64)
    for start in range(0, len(corpus.tokens), chunk_tokens):
        chunk = csr_array(shape, dtype=np.float64)
        for distance, left, right in _iter_token_pairs(corpus, start, start + chunk_tokens, window):
            weights = np.full(len(left), 1 / distance if harmonic else 1.0)
            coordinates = np.minimum(left, right), np.maximum(left, right)
            chunk += coo_array((weights, coordinates), shape=shape).tocsr()
        total += chunk
    return total


def _iter_token_pairs(
    corpus: Corpus, start: int, stop: int, window: int
) -> Iterator[tuple[int, NDArray[np.int32], NDArray[np.int32]]]:
    """Yield (distance, left, right) for the pairs whose left token is in ``start:stop``."""
    positions = np.arange(start, min(stop, len(corpus.tokens)))
    ends = corpus.sentence_offsets[
        np.searchsorted(corpus.sentence_offsets, positions, side="right")
    ]
    for distance in range(1, window + 1):
        in_sentence = positions + distance < ends
        positions, ends = positions[in_sentence], ends[in_sentence]
        if not len(positions):
            return
        yield distance, corpus.tokens[positions], corpus.tokens[positions + distance]


def count_contexts(
    corpus: Corpus, weights: Mapping[int, float], boundaries: Offsets, *, positional: bool = False
) -> csr_array:
    """Return the weighted count of each context (column) of each word (row), in float32.

    ``weights`` maps a signed offset from the word to the weight of a token there. No window
    crosses ``boundaries``. If ``positional``, each word has one column for each offset, in the
    order of ``weights``. Column indices are not sorted.
    """
    size, width = len(corpus.words), len(weights)
    offsets = np.array(list(weights))
    stride = width if positional else 1
    # Segments are separated by a padding word, whose id is ``size``.
    tokens = np.insert(corpus.tokens, np.repeat(boundaries, np.abs(offsets).max()), size)
    # NumPy uses a radix sort for 16-bit integers.
    positions = np.argsort(tokens.astype(np.min_scalar_type(size)), kind="stable")
    tokens *= stride
    word_offsets = np.r_[0, corpus.counts.cumsum()]
    chunk_starts = np.arange(0, len(corpus.tokens), CHUNK_CELLS // width)
    chunks = [csr_array((0, size * stride), dtype=np.float32)]
    for first, last in pairwise(np.union1d(np.searchsorted(word_offsets, chunk_starts), size)):
        row_offsets = word_offsets[first : last + 1]
        columns = tokens.take(positions[row_offsets[0] : row_offsets[-1], None] + offsets)
        if positional:
            columns += np.arange(width, dtype=np.int32)
        values = np.tile(np.array(list(weights.values()), np.float32), len(columns))
        cell_offsets = ((row_offsets - row_offsets[0]) * width).astype(np.int32)
        shape = last - first, (size + 1) * stride
        cells = csr_array((values, columns.ravel(), cell_offsets), shape)
        chunks.append(_sum_duplicate_cells(cells)[:, : size * stride])
    return vstack(chunks, format="csr")


def merge_offsets(counts: csr_array) -> csr_array:
    """Convert a positional result of ``count_contexts`` to the one without ``positional``."""
    size, column_count = counts.shape
    columns = counts.indices // (column_count // max(1, size))
    return _sum_duplicate_cells(csr_array((counts.data, columns, counts.indptr), (size, size)))


def _sum_duplicate_cells(matrix: csr_array) -> csr_array:
    """The product takes linear time, whereas ``sum_duplicates`` sorts each row."""
    return eye_array(matrix.shape[0], dtype=np.float32, format="csr") @ matrix
