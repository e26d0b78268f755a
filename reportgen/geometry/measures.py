"""The published phenomena as numbers: dot products with the mean, skew and opposed contexts."""

import numpy as np
from numpy.typing import NDArray

from reportgen.embeddings.model import Matrix
from reportgen.geometry.bands import Basis, Frequencies
from reportgen.geometry.space import Space, compute_quantiles
from reportgen.records import Record, RoundedFloat

SKEW_THRESHOLD_IQRS = 0.25


class Opposition(Record):
    """The context vectors, at unit length, against the mean word vector."""

    negative_share: float
    """The share of context vectors whose dot product with it is negative."""
    cosine: float
    """Its cosine with the mean context vector."""
    mean_norm: float
    """The length of the mean context vector."""


class BalancedDots(Record):
    """Dot products of the vectors as trained with the mean of the rank bands' means."""

    positive_share: float
    band_medians: list[float]
    """For each rank band that has a word with a direction, rarest first."""


class Measures(Record):
    """One method's unit vectors on one corpus, for one seed."""

    mean_norm: float
    """The length of μ, the mean of the unit vectors."""
    positive_share: float
    """The share of words whose dot product with μ is positive."""
    dot_iqr: float
    """The interquartile range of those dot products."""
    band_medians: list[float | None]
    """Their median in each band, rarest first; null if no word of the band has a direction."""
    banding: Basis
    """The bands behind band_medians. Only vectors without counts have other than percentile."""
    skewed_share: float
    """The share of dimensions whose median lies over 0.25 interquartile ranges from zero."""
    median_span: float
    """The largest dimension median less the smallest."""
    dim_medians: list[RoundedFloat]
    """The median of each dimension."""
    dim_iqr: float
    """The interquartile range within a dimension, as the median over dimensions."""
    excluded: int
    """Words left out because their vector is too short to have a direction."""
    contexts: Opposition | None = None
    """Null without context vectors: for the counting methods and vector files."""
    balanced: BalancedDots | None = None
    """Null if the frequency order is unknown, and in format 1."""

    @property
    def dims(self) -> int:
        return len(self.dim_medians)

    @property
    def known_medians(self) -> list[float]:
        return [median for median in self.band_medians if median is not None]


def compute_measures(
    space: Space, frequencies: Frequencies, contexts: Matrix | None = None
) -> Measures:
    _, dot_q1, _, dot_q3, _ = compute_quantiles(space.dots)
    _, dim_q1, dim_medians, dim_q3, _ = space.dim_quantiles.T
    band_dots = [space.dots[space.get_rows(words)] for words in frequencies.split_into_bands()]
    return Measures(
        mean_norm=float(np.linalg.norm(space.mean)),
        positive_share=float(np.mean(space.dots > 0)),
        dot_iqr=dot_q3 - dot_q1,
        band_medians=[float(np.median(dots)) if len(dots) else None for dots in band_dots],
        banding=frequencies.basis,
        skewed_share=float(find_skewed_dims(space).mean()),
        median_span=float(np.ptp(dim_medians)),
        dim_medians=dim_medians.tolist(),
        dim_iqr=float(np.median(dim_q3 - dim_q1)),
        excluded=int(np.count_nonzero(~space.has_direction)),
        contexts=None if contexts is None else compute_opposition(space, contexts),
        balanced=compute_balanced_dots(space, frequencies),
    )


def compute_balanced_dots(space: Space, frequencies: Frequencies) -> BalancedDots | None:
    if frequencies.basis == "file-order":
        return None
    bands = [
        rows for rows in map(space.get_rows, frequencies.split_into_bands("rank")) if len(rows)
    ]
    weights = space.lengths / len(bands)
    for rows in bands:
        weights[rows] /= len(rows)
    mean = np.einsum("i,ij->j", weights, space.unit)
    dots = space.lengths * np.einsum("ij,j->i", space.unit, mean)
    return BalancedDots(
        positive_share=float(np.mean(dots > 0)),
        band_medians=[float(np.median(dots[rows])) for rows in bands],
    )


def find_skewed_dims(space: Space) -> NDArray[np.bool_]:
    """Both studies call a dimension skewed when its median is off zero: not the third moment."""
    _, q1, median, q3, _ = space.dim_quantiles.T
    return np.asarray(np.abs(median) > SKEW_THRESHOLD_IQRS * (q3 - q1))


def compute_opposition(words: Space, context_vectors: Matrix) -> Opposition | None:
    """Return None if fewer than two context vectors were trained."""
    if np.count_nonzero(context_vectors.any(axis=1)) < 2:
        return None
    contexts = Space.from_vectors(context_vectors)
    scale = np.linalg.norm(words.mean) * np.linalg.norm(contexts.mean)
    return Opposition(
        negative_share=float(np.mean(contexts.unit @ words.mean.astype(np.float32) < 0)),
        cosine=float(words.mean @ contexts.mean / scale) if scale else 0,
        mean_norm=float(np.linalg.norm(contexts.mean)),
    )


def compute_distance(first: Measures, second: Measures) -> float | None:
    """Return the root mean square difference of the band medians, or None if the bands differ."""
    if (first.banding, len(first.band_medians)) != (second.banding, len(second.band_medians)):
        return None
    gaps = np.array(first.band_medians, float) - np.array(second.band_medians, float)
    return None if np.isnan(gaps).all() else float(np.sqrt(np.nanmean(gaps**2)))
