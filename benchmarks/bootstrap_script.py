"""Stable neighbours with gensim alone: the baseline for the ensemble and its confirmed neighbours.

    python benchmarks/bootstrap_script.py vfair.txt money love

It follows Antoniak and Mimno (2018) in averaging over bootstrap samples, here of sentences. gensim
runs on every core, with its default minimum count of 5. The script writes no report.
"""

import random
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean, pstdev

from gensim.models import Word2Vec
from usual_script import CORE_COUNT, DIMS, WINDOW, read_sentences

SAMPLE_COUNT, EPOCHS = 10, 20


def main(path: str, *words: str) -> None:
    sentences = read_sentences(Path(path))
    cosines: dict[str, dict[str, list[float]]] = {word: defaultdict(list) for word in words}
    for seed in range(SAMPLE_COUNT):
        sample = random.Random(seed).choices(sentences, k=len(sentences))
        options = {"vector_size": DIMS, "window": WINDOW, "epochs": EPOCHS, "workers": CORE_COUNT}
        vectors = Word2Vec(sample, sg=1, seed=seed, **options).wv
        for word in filter(vectors.has_index_for, words):
            for neighbour, cosine in vectors.most_similar(word, topn=100):
                cosines[word][neighbour].append(cosine)
    for word, by_neighbour in cosines.items():
        for neighbour, values in sorted(by_neighbour.items(), key=lambda item: -sum(item[1]))[:10]:
            print(word, neighbour, len(values), f"{fmean(values):.2f} ± {pstdev(values):.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
