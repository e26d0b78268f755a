"""A Welch-type permutation test for two samples of vectors, and its bootstrap."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from reportgen.analyses.usage.records import PERMUTATION_COUNT, RESAMPLE_COUNT, Unit
from reportgen.embeddings.model import Matrix

Floats = NDArray[np.float64]

MAX_UNITS_PER_SIDE = 5000
"""Larger samples are subsampled, which bounds the time and memory for the commonest words."""
MAX_WEIGHTED_COUNT = 9
"""A unit's weight is the square root of the word's count in it, up to this count."""
SCORE_MARGIN = 2.5
"""In standard deviations of the difference under permutation."""
SKEWNESS_INFLATION = 1.5
"""Sample skewness is biased low, and the far tail decides which words are flagged."""
MIN_NOISE = 1e-10


@dataclass(frozen=True)
class PermutationTest:
    """D is the squared distance between the means, and N its expectation from noise alone."""

    distance: float
    noise: float
    null_mean: float
    null_deviation: float
    null_skewness: float
    """The moments of D/N under permutation, to which a shifted and scaled χ² is fitted."""

    @property
    def difference(self) -> float:
        return self.distance - self.noise

    @property
    def margin(self) -> float:
        return SCORE_MARGIN * self.noise * self.null_deviation

    @property
    def score(self) -> float:
        return self.difference - self.margin

    @property
    def p_value(self) -> float:
        from scipy.special import chdtrc

        degrees, scale = self._fit_chi_square()
        statistic = degrees + (self.distance / self.noise - self.null_mean) / scale
        return float(chdtrc(degrees, max(statistic, 0)))

    def compute_critical_difference(self, p_value: float) -> float:
        """Return the difference at which the test would give ``p_value``."""
        from scipy.special import chdtri

        degrees, scale = self._fit_chi_square()
        ratio = self.null_mean + scale * (chdtri(degrees, p_value) - degrees)
        return float(self.noise * (ratio - 1))

    def _fit_chi_square(self) -> tuple[float, float]:
        """Return the degrees of freedom and the scale.

        A weighted sum of χ² variables is at least as skewed as the scaled χ² with its mean and
        variance, so that bounds the estimated skewness from below.
        """
        skewness = max(self.null_skewness, 2 * self.null_deviation / self.null_mean)
        degrees = 8 / (SKEWNESS_INFLATION * skewness) ** 2
        return degrees, self.null_deviation / (2 * degrees) ** 0.5


@dataclass(frozen=True)
class Resampling:
    """The part of a word's uncertainty that doesn't depend on the other words."""

    difference_interval: tuple[float, float]
    omitted_unit: Unit
    omitted_side: Literal[0, 1]
    omitted_index: int
    remaining_test: PermutationTest | None


class TwoSamples:
    """One word's mean context in each unit. ``sides`` is true for the second corpus."""

    def __init__(self, means: Matrix, counts: NDArray[np.int64], sides: NDArray[np.bool_]) -> None:
        self._weights = np.sqrt(counts.clip(max=MAX_WEIGHTED_COUNT), dtype=np.float32)
        self._vectors = means - means.mean(axis=0)
        self._sides = sides
        # Every statistic follows from sums of these rows, so resampling is a matrix product.
        weights = self._weights[:, None]
        self._linear_terms = weights * np.c_[np.ones_like(weights), self._vectors]
        squared_norms = np.vecdot(self._vectors, self._vectors)[:, None]
        self._quadratic_terms = weights * np.c_[self._linear_terms, weights * squared_norms]

    def run_permutation_test(self) -> PermutationTest | None:
        """Return None if the contexts don't vary, so that there is no null distribution."""
        keys = _get_permutation_keys()[:, : len(self._sides)]
        size = np.count_nonzero(self._sides)
        thresholds = np.partition(keys, size - 1, axis=1)[:, size - 1, None]
        assignments = np.vstack([self._sides, keys <= thresholds], dtype=np.float32)
        linear, quadratic = assignments @ self._linear_terms, assignments @ self._quadratic_terms
        distances, noises = _compute_distance_and_noise(
            (
                self._linear_terms.sum(axis=0) - linear,
                self._quadratic_terms.sum(axis=0) - quadratic,
            ),
            (linear, quadratic),
        )
        ratios = distances[1:] / noises[1:]
        mean, deviation = ratios.mean(), ratios.std(ddof=1)
        if max(distances[0], noises[0]) <= MIN_NOISE or not deviation:
            return None
        skewness = np.mean(((ratios - mean) / deviation) ** 3)
        return PermutationTest(*map(float, (distances[0], noises[0], mean, deviation, skewness)))

    def resample_differences(self) -> Floats:
        """Return D − N for bootstrap samples of each side's units.

        Copies of a unit count as one heavier unit. As independent units they would understate N,
        and shift the distribution upwards.
        """
        generator, sums = np.random.default_rng(0), []
        for mask in (~self._sides, self._sides):
            size = np.count_nonzero(mask)
            draws = generator.multinomial(size, np.full(size, 1 / size), RESAMPLE_COUNT)
            copies = draws.astype(np.float32)
            sums.append(
                (copies @ self._linear_terms[mask], copies**2 @ self._quadratic_terms[mask])
            )
        distances, noises = _compute_distance_and_noise(*sums)
        return distances - noises

    def compute_influences(self, groups: NDArray[np.int64]) -> Floats:
        """Return, by group index, the decrease in D − N when that group's units are omitted.

        Each group is a run of units within one side. The result is -inf for an empty group, and
        inf for one that leaves fewer than two units on its side.
        """
        terms = self._linear_terms, self._quadratic_terms
        masks = ~self._sides, self._sides
        totals = [
            (terms[0][mask].sum(axis=0)[None], terms[1][mask].sum(axis=0)[None]) for mask in masks
        ]
        difference = np.subtract(*_compute_distance_and_noise(*totals))
        influences = np.full(groups.max() + 1, -np.inf)
        for mask, own, other in zip(masks, totals, reversed(totals), strict=True):
            ids, starts, sizes = np.unique(groups[mask], return_index=True, return_counts=True)
            is_omissible = mask.sum() - sizes >= 2
            linear, quadratic = (
                total - np.add.reduceat(rows[mask], starts)[is_omissible]
                for total, rows in zip(own, terms, strict=True)
            )
            remaining = np.subtract(*_compute_distance_and_noise((linear, quadratic), other))
            influences[ids] = np.inf
            influences[ids[is_omissible]] = difference - remaining
        return influences


def adjust_p_values(p_values: ArrayLike) -> Floats:
    """Return Benjamini and Hochberg's q-values. Importing scipy.stats for this takes a second."""
    values = np.asarray(p_values, np.float64)
    order = np.argsort(-values)
    adjusted = np.empty_like(values)
    adjusted[order] = np.minimum.accumulate(
        values[order] * len(values) / np.arange(len(values), 0, -1)
    )
    return adjusted


@cache
def _get_permutation_keys() -> NDArray[np.int32]:
    """The leading n columns of each row order n units at random."""
    keys = np.tile(np.arange(2 * MAX_UNITS_PER_SIDE, dtype=np.int32), (PERMUTATION_COUNT, 1))
    return np.random.default_rng(0).permuted(keys, axis=1)


def _compute_distance_and_noise(*sides: tuple[Matrix, Matrix]) -> tuple[Floats, Floats]:
    """Return D and N for each row of the two sides' sums of linear and quadratic terms."""
    means, noises = [], []
    for linear, quadratic in sides:
        weight, squared_weight = linear[:, 0], quadratic[:, 0]
        mean = linear[:, 1:] / weight[:, None]
        # Σw²|x − mean|², expanded.
        scatter = (
            quadratic[:, -1]
            - 2 * np.vecdot(mean, quadratic[:, 1:-1])
            + squared_weight * np.vecdot(mean, mean)
        )
        means.append(mean)
        noises.append(scatter / (weight**2 - squared_weight).clip(min=1))
    gap = means[0] - means[1]
    noise = (noises[0] + noises[1]).astype(np.float64).clip(min=MIN_NOISE)
    return np.vecdot(gap, gap).astype(np.float64), noise
