"""Write vectors and counts as text that reads back exactly."""

import re
from collections.abc import Sequence
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from reportgen.embeddings.files.text import is_single_word
from reportgen.embeddings.model import Matrix
from reportgen.errors import InputError

UNWRITABLE_PATTERNS = {
    re.compile(r"\A\Z|\A | \Z"): "it is empty, or starts or ends with a space",
    re.compile("[\t\n\r\0]"): "it holds a tab, a line end or a null character",
    re.compile("[\ud800-\udfff]"): "it isn’t valid Unicode",
}


def write_vectors(stream: BinaryIO, words: Sequence[str], vectors: Matrix) -> None:
    """Write word2vec text. Nine significant digits round-trip every float32."""
    validate_words(words)
    row_count, dims = vectors.shape
    row_format = b"%b" + b" %.9g" * dims + b"\n"
    stream.write(b"%d %d\n" % (row_count, dims))
    for word, vector in zip(words, vectors, strict=True):
        stream.write(row_format % (word.encode(), *vector.tolist()))


def write_counts(
    stream: BinaryIO, words: Sequence[str], counts: Sequence[int] | NDArray[np.integer[Any]]
) -> None:
    validate_words(words)
    if len(words) and words[0].startswith("\ufeff"):
        # The reader strips one byte-order mark, which must not be the word's own.
        stream.write("\ufeff".encode())
    for word, count in zip(words, counts, strict=True):
        stream.write(b"%b %d\n" % (word.encode(), count))


def validate_words(words: Sequence[str]) -> None:
    """Raise ``InputError`` for a word that would not round-trip."""
    for word in words:
        if not word.isalnum() and (cause := _diagnose_word(word)):
            raise InputError(f"The word {word[:40]!r} can’t be saved in a vector file: {cause}.")


def _diagnose_word(word: str) -> str | None:
    for pattern, cause in UNWRITABLE_PATTERNS.items():
        if pattern.search(word):
            return cause
    if not is_single_word(word):
        return "what follows its space would be read as a value, so join it with an underscore"
    return None
