"""word2vec through gensim, and the training loop that fastText shares.

The result is that of gensim's own ``build_vocab`` and ``train`` with one worker, bit for bit.
Their Python loops over words and sentences, and their threads, are replaced by array operations.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from functools import partial
from itertools import pairwise
from threading import get_ident
from typing import Any

import numpy as np
from gensim.models.word2vec import MAX_WORDS_IN_BATCH, Word2Vec
from numpy.typing import NDArray

from reportgen.corpus.model import Corpus
from reportgen.embeddings.model import Embedding


def train_word2vec(corpus: Corpus, *, seed: int, sg: int, **parameters: int) -> Embedding:
    """``sg`` is 1 for skip-gram and 0 for the continuous bag of words."""
    return fit_model(create_model(Word2Vec, corpus, seed=seed, sg=sg, **parameters), corpus)


train_sgns = partial(train_word2vec, sg=1)
train_cbow = partial(train_word2vec, sg=0)


def create_model(
    model_class: type[Word2Vec], corpus: Corpus, *, dims: int, **options: int
) -> Word2Vec:
    """Return an untrained model whose rows follow ``corpus.words``. ``options`` are gensim's."""
    model = model_class(vector_size=dims, workers=1, **options)
    model.wv.index_to_key = corpus.words
    model.wv.key_to_index = {word: row for row, word in enumerate(corpus.words)}
    model.wv.expandos["sample_int"] = _compute_keep_probabilities(corpus.counts, model.sample)
    model.cum_table = _build_negative_table(corpus.counts, model.ns_exponent)
    model.init_weights()
    return model


def fit_model(model: Word2Vec, corpus: Corpus) -> Embedding:
    work_buffers = model._get_thread_working_mem()
    # On some processors gensim treats a dot product of exactly -1 as an error code, prints
    # "Exception ignored in: ... our_dot_float" and continues, bypassing sys.unraisablehook.
    with suppress_stderr():
        for epoch in range(model.epochs):
            for progress, sentences in _iter_batches(corpus):
                model._do_train_job(sentences, model._get_next_alpha(progress, epoch), work_buffers)
    model._clear_post_train()
    return Embedding(corpus.words, model.wv.vectors, corpus.counts, model.syn1neg)


def _compute_keep_probabilities(counts: NDArray[np.int64], sample: float) -> NDArray[np.uint32]:
    """Return each word's probability of being kept by subsampling, scaled to 32 bits."""
    threshold = sample * counts.sum()
    probabilities = (np.sqrt(counts / threshold) + 1) * (threshold / counts)
    return np.asarray(probabilities.clip(max=1) * (2**32 - 1), np.uint32)


def _build_negative_table(counts: NDArray[np.int64], exponent: float) -> NDArray[np.uint32]:
    """Return the cumulative distribution of negative samples, scaled to 31 bits."""
    cumulative = np.cumsum(counts**exponent)
    return np.asarray(np.round(cumulative / cumulative[-1] * (2**31 - 1)), np.uint32)


def _iter_batches(corpus: Corpus) -> Iterator[tuple[float, list[list[str]]]]:
    """Yield the fraction of sentences done, and as many whole sentences as fit in a batch."""
    words = np.array(corpus.words, dtype=object)
    offsets = _split_long_sentences(corpus.sentence_offsets)
    first, total = 0, len(offsets) - 1
    while first < total:
        last = int(np.searchsorted(offsets, offsets[first] + MAX_WORDS_IN_BATCH, side="right")) - 1
        batch = words[corpus.tokens[offsets[first] : offsets[last]]].tolist()
        batch_offsets = (offsets[first : last + 1] - offsets[first]).tolist()
        yield first / total, [batch[start:end] for start, end in pairwise(batch_offsets)]
        first = last


def _split_long_sentences(offsets: NDArray[np.int64]) -> NDArray[np.int64]:
    """gensim silently drops the words of a sentence that exceed one batch."""
    splits = [
        split
        for sentence in np.flatnonzero(np.diff(offsets) > MAX_WORDS_IN_BATCH)
        for split in range(offsets[sentence], offsets[sentence + 1], MAX_WORDS_IN_BATCH)[1:]
    ]
    return np.insert(offsets, np.searchsorted(offsets, splits), splits)


@contextmanager
def suppress_stderr() -> Iterator[None]:
    """Discard what the calling thread, and no other, writes to ``sys.stderr``."""
    stream = _FilteredStream(sys.stderr)
    try:
        with redirect_stderr(stream):
            yield
    finally:
        # If two threads overlap, the last to finish may restore this stream.
        stream.suppressed_thread = None


class _FilteredStream:
    def __init__(self, stream: Any) -> None:
        self.stream = stream
        self.suppressed_thread: int | None = get_ident()

    def write(self, text: str) -> int:
        return len(text) if get_ident() == self.suppressed_thread else self.stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)
