"""Find a typed word in a vocabulary, or what the user may have meant by it."""

import unicodedata
from collections.abc import Container, Sequence
from difflib import get_close_matches

from reportgen.corpus import sources
from reportgen.corpus.normalisation import normalise_word
from reportgen.corpus.text import ReadingOptions
from reportgen.errors import InputError
from reportgen.records import Record

MAX_SUGGESTIONS = 3
MAX_FUZZY_COMPARISONS = 50_000
MIN_SPELLING_SIMILARITY = 0.7
UNDECOMPOSED_LETTERS = str.maketrans(
    {"œ": "oe", "æ": "ae", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "_": " ", "-": " "}
)


class MissingWord(Record):
    """What a vocabulary has in place of a typed word."""

    near_spellings: list[str] = []
    """Words that differ only in case, accents or ligatures; if there are none, similar words."""
    parts: list[str] = []
    """The words into which the tokeniser splits it, if it is a phrase or an elided form."""


def find_spelling(word: str, vocabulary: Container[str], language: str) -> str | None:
    """Return ``word`` as typed, or else as the tokeniser spells it, if ``vocabulary`` has it."""
    forms = (word, normalise_word(word, language))
    return next((form for form in forms if form in vocabulary), None)


def describe_missing_word(word: str, vocabulary: Sequence[str], language: str) -> MissingWord:
    key, parts = fold_spelling(word), _split_into_tokens(word, language)
    suggestions = [other for other in vocabulary if fold_spelling(other) == key]
    if not suggestions and len(parts) < 2:
        suggestions = get_close_matches(
            normalise_word(word, language),
            vocabulary[:MAX_FUZZY_COMPARISONS],
            cutoff=MIN_SPELLING_SIMILARITY,
        )
    return MissingWord(
        near_spellings=suggestions[:MAX_SUGGESTIONS], parts=parts if len(parts) > 1 else []
    )


def fold_spelling(word: str) -> str:
    """Remove the differences of case, accents, ligatures and word separators."""
    folded = word.casefold()
    if not folded.isascii():
        letters = unicodedata.normalize("NFKD", folded)
        folded = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return folded.translate(UNDECOMPOSED_LETTERS)


def _split_into_tokens(word: str, language: str) -> list[str]:
    try:
        corpus = sources.read_string("--words", word, ReadingOptions(language=language)).corpus
    except InputError:  # It is only punctuation.
        return []
    return [token for sentence in corpus.iter_sentences() for token in sentence]
