"""Vectors made for use: PPMI spaces of three kinds of context, concatenated.

The recipe is fixed. docs/method.md gives the reason for each step.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from reportgen.corpus.cooccurrence import count_contexts, merge_offsets
from reportgen.corpus.model import MIN_CANDIDATE_COUNT, Corpus
from reportgen.embeddings.model import Embedding, Matrix, normalise_rows

SUBSAMPLING_THRESHOLD = 1e-4
MIN_ASSOCIATION = 0.5
"""Weaker cells are dropped, which saves time at no measured loss of recall."""
ROW_WEIGHT_EXPONENT = 0.125
POWER_ITERATIONS = 2
MIN_EIGENVALUE_RATIO = 1e-6
MIN_RESIDUAL_NORM = 1e-4
SHARED_CONTEXT_COUNT = 3
PAIRS_PER_BLOCK = 512


@dataclass(frozen=True)
class SpaceRecipe:
    window: int
    dims: int
    weight: float
    positional: bool = False
    """A context is a (word, offset) pair."""
    crosses_sentences: bool = False
    distance_exponent: float = 0
    """A co-occurrence at distance d counts d to this power."""
    context_smoothing: float = 0.75
    count_exponent: float = 0
    """A cell's PPMI is multiplied by its count to this power, since small counts are noisy."""

    @property
    def offset_weights(self) -> dict[int, float]:
        offsets = range(-self.window, self.window + 1)
        return {offset: abs(offset) ** self.distance_exponent for offset in offsets if offset}

    @property
    def columns_per_word(self) -> int:
        return 2 * self.window if self.positional else 1


POSITIONAL = SpaceRecipe(window=2, dims=50, weight=0.6, positional=True)
NARROW = SpaceRecipe(window=2, dims=100, weight=0.6)
WIDE = SpaceRecipe(
    window=10,
    dims=100,
    weight=1,
    crosses_sentences=True,
    distance_exponent=-0.5,
    context_smoothing=1,
    count_exponent=0.25,
)
RECIPES = (POSITIONAL, NARROW, WIDE)


def train_ensemble(corpus: Corpus, *, seed: int = 0) -> Embedding:
    """Train on the candidates of a corpus whose repeats are removed. ``seed`` is unused."""
    corpus = corpus.drop_rare_words(MIN_CANDIDATE_COUNT)
    spaces = [r.weight * _build_space(corpus, r, counts) for r, counts in _iter_counts(corpus)]
    return Embedding(corpus.words, np.hstack(spaces), corpus.counts)


def train_wide_space(corpus: Corpus, *, seed: int = 0) -> Embedding:
    """Return unit (or zero) vectors of the candidates, from a wide window. ``seed`` is unused."""
    corpus = corpus.drop_rare_words(MIN_CANDIDATE_COUNT)
    return Embedding(
        corpus.words, _build_space(corpus, WIDE, _count_contexts(corpus, WIDE)), corpus.counts
    )


def compute_subsampling_weights(
    counts: NDArray[np.int64], threshold: float = SUBSAMPLING_THRESHOLD
) -> NDArray[np.float32]:
    """Return the probability with which word2vec's subsampling would keep each word."""
    return np.asarray(np.minimum(1, np.sqrt(threshold * counts.sum() / counts)), np.float32)


def _count_contexts(corpus: Corpus, recipe: SpaceRecipe) -> csr_array:
    boundaries = corpus.document_offsets if recipe.crosses_sentences else corpus.sentence_offsets
    return count_contexts(corpus, recipe.offset_weights, boundaries, positional=recipe.positional)


def _iter_counts(corpus: Corpus) -> Iterator[tuple[SpaceRecipe, csr_array]]:
    """Yield each of ``RECIPES`` with its counts. The first two have the same window."""
    positional = _count_contexts(corpus, POSITIONAL)
    narrow = merge_offsets(positional)
    yield POSITIONAL, positional
    yield NARROW, narrow
    del positional, narrow
    yield WIDE, _count_contexts(corpus, WIDE)


def _convert_to_ppmi(corpus: Corpus, recipe: SpaceRecipe, matrix: csr_array) -> csr_array:
    """Overwrite the counts of words (rows) and contexts (columns) with their weighted PPMI."""
    if not matrix.nnz:
        return matrix
    # Subsampling multiplies a count by the weights of both words. That is done on the totals.
    row_weights = compute_subsampling_weights(corpus.counts)
    column_weights = np.repeat(row_weights, recipe.columns_per_word)
    smoothed = (column_weights * (row_weights @ matrix)) ** recipe.context_smoothing
    expected = np.repeat(matrix @ column_weights, np.diff(matrix.indptr))
    expected *= (smoothed / smoothed.sum() / column_weights).take(matrix.indices)
    values = np.log(matrix.data / expected)
    if recipe.count_exponent:
        values *= matrix.data**recipe.count_exponent
    matrix.data = values * (values > min(MIN_ASSOCIATION, values.max(initial=0) / 2))
    matrix.eliminate_zeros()
    return matrix


def find_shared_contexts(
    corpus: Corpus, first_ids: NDArray[np.intp], second_ids: NDArray[np.intp]
) -> NDArray[np.intp]:
    """Return, for each pair, the other words that add most to its cosine before the reduction.

    ``corpus`` has only candidates. Each row has ``SHARED_CONTEXT_COUNT`` ids, padded with −1.
    """
    size, blocks = len(corpus.words), []
    used_ids = np.union1d(first_ids, second_ids)
    for recipe, counts in _iter_counts(corpus):
        block = _convert_to_ppmi(corpus, recipe, counts)[used_ids]
        squares = csr_array((block.data**2, block.indices, block.indptr), block.shape)
        norms = np.sqrt(squares @ np.ones(block.shape[1], np.float32))
        block.data *= recipe.weight / np.repeat(norms, np.diff(block.indptr))
        blocks.append(block)
    # Transposing twice sorts the indices in linear time, which speeds up the products.
    matrix = hstack(blocks, format="csr").tocsc().tocsr()
    del blocks, block, counts, squares
    word_ids = np.concatenate([np.arange(size).repeat(r.columns_per_word) for r in RECIPES])
    contexts = np.full((len(first_ids), SHARED_CONTEXT_COUNT), -1)
    for start in range(0, len(first_ids), PAIRS_PER_BLOCK):
        first, second = (ids[start : start + PAIRS_PER_BLOCK] for ids in (first_ids, second_ids))
        products = matrix[used_ids.searchsorted(first)] * matrix[used_ids.searchsorted(second)]
        cells = products.data, word_ids[products.indices], products.indptr
        scores, rows = csr_array(cells, (len(first), size)).toarray(), np.arange(len(first))
        scores[rows, first] = scores[rows, second] = 0
        for rank in range(SHARED_CONTEXT_COUNT):
            best = scores.argmax(axis=1)
            contexts[start + rows, rank] = np.where(scores[rows, best] > 0, best, -1)
            scores[rows, best] = 0
    return contexts


def _build_space(corpus: Corpus, recipe: SpaceRecipe, counts: csr_array) -> Matrix:
    """Return unit vectors without their trend in frequency; zero for words without contexts."""
    vectors = np.zeros((len(corpus.words), recipe.dims), np.float32)
    matrix = _convert_to_ppmi(corpus, recipe, counts)
    # Frequent words have less noisy rows, so they have more influence on the subspace.
    row_weights = (
        corpus.counts * compute_subsampling_weights(corpus.counts)
    ) ** ROW_WEIGHT_EXPONENT
    row_lengths = np.diff(matrix.indptr)
    matrix.data *= np.repeat(row_weights.astype(np.float32), row_lengths)
    if len(rows := np.flatnonzero(row_lengths)):
        reduced = normalise_rows(_project_rows(matrix, recipe.dims)[rows])
        log_counts = np.log(corpus.counts[rows])
        trend = _orthonormalise_columns(
            np.vander((log_counts - log_counts.mean()).astype(np.float32), 3)
        )
        reduced -= trend @ (trend.T @ reduced)
        vectors[rows, : reduced.shape[1]] = normalise_rows(reduced, MIN_RESIDUAL_NORM)
    return vectors


def _project_rows(matrix: csr_array, dims: int) -> Matrix:
    """Project the rows on up to ``dims`` approximate leading right singular vectors.

    This is randomised subspace iteration (Halko, Martinsson and Tropp 2011). The seed depends on
    the matrix: with one start for all, two halves of a corpus would share approximation errors.
    """
    generator = np.random.default_rng(matrix.indptr[-64:])
    basis = generator.random((matrix.shape[0], dims), np.float32) - 0.5
    for _ in range(POWER_ITERATIONS):
        basis = _orthonormalise_columns(matrix @ (matrix.T @ basis))
    return np.asarray(matrix @ _orthonormalise_columns(matrix.T @ basis))


def _orthonormalise_columns(columns: Matrix) -> Matrix:
    """Return an orthonormal basis of the span of ``columns``, which may be rank-deficient."""
    values, vectors = np.linalg.eigh((columns.T @ columns).astype(np.float64))
    kept = values > MIN_EIGENVALUE_RATIO * values[-1]
    return np.asarray(columns @ (vectors[:, kept] / np.sqrt(values[kept])).astype(np.float32))
