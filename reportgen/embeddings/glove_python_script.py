"""Run by ``glove_python`` in the other interpreter: Python 3.8, without reportgen."""

import sys
from importlib import metadata
from pathlib import Path

import numpy as np


def print_version() -> None:
    from glove import Corpus, Glove  # noqa: F401  (an installed package may fail to import)

    for package in metadata.distributions():
        if package.metadata["Name"].replace("_", "-").startswith("glove-python"):
            print("glove-python", package.version)


def train_glove(
    directory: Path,
    word_count: int,
    seed: int,
    window: int,
    dims: int,
    epochs: int,
    merge_pairs: int,
) -> None:
    from glove import Corpus, Glove

    tokens, offsets = np.load(directory / "tokens.npy"), np.load(directory / "offsets.npy")
    sentences = (tokens[offsets[i] : offsets[i + 1]].tolist() for i in range(len(offsets) - 1))
    corpus = Corpus({word: word for word in range(word_count)})
    corpus.fit(sentences, window=window)
    if merge_pairs:
        corpus.matrix.sum_duplicates()
    model = Glove(no_components=dims, random_state=seed)
    model.fit(corpus.matrix, epochs=epochs, no_threads=1)
    np.save(directory / "vectors.npy", model.word_vectors.astype(np.float32))


if __name__ == "__main__":
    if sys.argv[1] == "version":
        print_version()
    else:
        train_glove(Path(sys.argv[2]), *map(int, sys.argv[3:]))
