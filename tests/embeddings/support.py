"""Small corpora and settings for the trainers' tests."""

import hashlib
import pkgutil
import subprocess
import sys

import numpy as np

from reportgen.corpus.model import Corpus
from tests.support import CHECKOUT

SETTINGS = {"window": 3, "dims": 12, "negative": 4, "epochs": 3, "glove_epochs": 10}


def make_zipf_corpus(word_count=300, sentence_count=2000):
    """Random sentences. The default size fills more than two of gensim's batches."""
    rng = np.random.default_rng(0)
    vocabulary = [
        "".join(rng.choice(list("abcdeéß語"), rng.integers(1, 9))) for _ in range(word_count)
    ]
    weights = 1 / np.arange(1, word_count + 1)
    lengths = rng.integers(1, 24, sentence_count)
    tokens = rng.choice(vocabulary, lengths.sum(), p=weights / weights.sum())
    return Corpus.from_sentences(part.tolist() for part in np.split(tokens, lengths.cumsum()))


def train_method(method, corpus, seed=1, **overrides):
    settings = SETTINGS | overrides
    parameters = {name: settings[name] for name in method.parameters}
    return pkgutil.resolve_name(method.trainer)(corpus, seed=seed, **parameters)


def hash_vectors(method):
    return hashlib.sha256(train_method(method, make_zipf_corpus()).vectors).hexdigest()


def run_python(code, environment):
    """Run ``code`` in a new process and return the fields of its stdout. stderr must be empty."""
    process = subprocess.run(
        [sys.executable, "-c", code], env=environment, cwd=CHECKOUT, capture_output=True, text=True
    )
    assert (process.returncode, process.stderr) == (0, "")
    return process.stdout.split()
