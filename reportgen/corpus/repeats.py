"""Remove repeated text, which would put the same evidence on both sides of any split."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reportgen.corpus.model import Corpus
from reportgen.corpus.transforms import Transform

NGRAM_LENGTH = 6
MIN_SENTENCE_LENGTH = 4
HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class RemoveRepeats(Transform):
    is_memoised = True

    def transform_corpus(self, corpus: Corpus) -> Corpus:
        return remove_repeats(corpus)


def remove_repeats(corpus: Corpus) -> Corpus:
    """Keep only the first occurrence of each repeated n-gram and short sentence."""
    return corpus.select_tokens(~find_repeats(corpus))


def find_repeats(corpus: Corpus) -> NDArray[np.bool_]:
    """Mask the tokens of each n-gram of ``NGRAM_LENGTH`` that occurred earlier, and of each
    shorter sentence of at least ``MIN_SENTENCE_LENGTH`` tokens that did.

    An n-gram may span sentences, but not documents.
    """
    token_count = len(corpus.tokens)
    is_repeat = np.zeros(token_count, np.bool_)
    word_hashes = np.random.default_rng(0).integers(2**64, size=len(corpus.words), dtype=np.uint64)
    sentence_lengths = np.diff(corpus.sentence_offsets)
    hashes = np.zeros(token_count, np.uint64)
    for length in range(1, min(NGRAM_LENGTH, token_count) + 1):
        # hashes[i] now covers tokens[i : i + length].
        hashes = hashes[: token_count - length + 1]
        hashes *= HASH_MULTIPLIER
        hashes += word_hashes[corpus.tokens[length - 1 :]]
        if length < MIN_SENTENCE_LENGTH:
            continue
        if length < NGRAM_LENGTH:
            starts = corpus.sentence_offsets[:-1][sentence_lengths == length]
        else:
            starts = _find_ngram_starts(corpus, length)
        repeated_starts = starts[_find_duplicates(hashes[starts])]
        for offset in range(length):
            is_repeat[repeated_starts + offset] = True
    return is_repeat


def _find_ngram_starts(corpus: Corpus, length: int) -> NDArray[np.intp]:
    """Return the positions at which ``length`` tokens fit within one document."""
    fits = np.ones(len(corpus.tokens), np.bool_)
    for distance in range(1, length):
        positions = corpus.document_offsets[1:] - distance
        fits[positions[positions >= 0]] = False
    return np.flatnonzero(fits)


def _find_duplicates(values: NDArray[np.uint64]) -> NDArray[np.bool_]:
    """Mask each element that equals an earlier one."""
    is_duplicate = np.ones(len(values), np.bool_)
    if len(values):
        # An unstable sort is several times faster than the stable one in np.unique.
        order = np.argsort(values)
        ordered = values[order]
        group_starts = np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1]])
        is_duplicate[np.minimum.reduceat(order, group_starts)] = False
    return is_duplicate
