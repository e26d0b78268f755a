"""Positive pointwise mutual information, reduced by a truncated SVD."""

from contextlib import suppress

import numpy as np
from scipy.linalg import LinAlgError, svd
from scipy.sparse import csr_array
from scipy.sparse.linalg import svds

from reportgen.corpus.cooccurrence import count_pairs
from reportgen.corpus.model import Corpus
from reportgen.embeddings.model import Embedding, Matrix
from reportgen.errors import InputError

CONTEXT_SMOOTHING = 0.75
RANK_TOLERANCE = 1e-5
"""Singular values below this fraction of the largest are float32 rounding error."""
MIN_SPARSE_SIZE, MAX_DENSE_SIZE = 500, 2500
"""Matrix sizes in words. A dense SVD is slow, but handles any rank."""


def train_ppmi(corpus: Corpus, *, seed: int, window: int, dims: int) -> Embedding:
    """The result doesn't depend on ``seed``."""
    matrix = _compute_ppmi_matrix(corpus, window)
    if not matrix.nnz:
        raise InputError(
            "No two words share a sentence more often than by chance, so ppmi has nothing to "
            "learn from: check that the text has several words to a sentence."
        )
    return Embedding(corpus.words, _reduce_dimensions(matrix, dims), corpus.counts)


def _compute_ppmi_matrix(corpus: Corpus, window: int) -> csr_array:
    """Return a matrix with a row for each word and a column for each context."""
    counts = count_pairs(corpus, window)
    counts += counts.T
    totals = counts.sum(axis=1)
    smoothed = totals**CONTEXT_SMOOTHING
    pmi = counts.data * smoothed.sum()
    pmi /= np.repeat(totals, np.diff(counts.indptr))
    pmi /= smoothed[counts.indices]
    positive = np.log(pmi, out=pmi).clip(min=0, out=pmi).astype(np.float32)
    matrix = csr_array((positive, counts.indices, counts.indptr), counts.shape)
    matrix.eliminate_zeros()
    return matrix


def _reduce_dimensions(matrix: csr_array, dims: int) -> Matrix:
    """Return U·√Σ by descending singular value, with each column's largest entry positive.

    Words with no positive entry, and dimensions beyond the rank of the matrix, are zero.
    """
    rows, columns = np.flatnonzero(np.diff(matrix.indptr)), np.unique(matrix.indices)
    left, singular = _compute_truncated_svd(matrix[rows][:, columns], dims)
    rank = np.count_nonzero(singular > RANK_TOLERANCE * singular.max())
    order = np.argsort(-singular, kind="stable")[:rank]
    scaled = left[:, order] * np.sqrt(singular[order])
    scaled *= np.sign(scaled[np.abs(scaled).argmax(axis=0), np.arange(rank)])
    vectors = np.zeros((matrix.shape[0], dims), np.float32)
    vectors[rows, :rank] = scaled
    return vectors


def _compute_truncated_svd(matrix: csr_array, dims: int) -> tuple[Matrix, Matrix]:
    """Return up to ``dims`` leading left singular vectors and their values, in any order."""
    if min(matrix.shape) > dims and max(matrix.shape) > MIN_SPARSE_SIZE:
        with suppress(LinAlgError):
            return _compute_sparse_svd(matrix, dims)
    if matrix.shape[0] * matrix.shape[1] > MAX_DENSE_SIZE**2:
        raise InputError(
            f"The text is too repetitive for ppmi to find {dims} dimensions in it: "
            "lower --dims, or leave ppmi out of --methods."
        )
    left, singular, _ = svd(matrix.toarray(), full_matrices=False, overwrite_a=True)
    return left[:, :dims], singular[:dims]


def _compute_sparse_svd(matrix: csr_array, dims: int) -> tuple[Matrix, Matrix]:
    """PROPACK takes half of ARPACK's time, and has no unseeded restarts on low-rank matrices."""
    left, singular, _ = svds(
        matrix,
        dims,
        solver="propack",
        maxiter=10 * dims + 300,  # the default, 10 * dims, is too low for small dims
        rng=np.random.default_rng(0),
        return_singular_vectors="u",
    )
    if not np.allclose(left.T @ left, np.eye(dims), atol=1e-2):
        raise LinAlgError("The singular vectors are not orthonormal.")
    return left, singular
