"""What a study stores about usage. Each pair holds the values for the two corpora, in order."""

from typing import Literal

from reportgen.records import Record, RoundedFloat

FALSE_DISCOVERY_RATE = 0.05
MIN_OCCURRENCES = 20
MIN_UNITS = 5
MIN_DOCUMENTS = 8
WINDOW = 5
PERMUTATION_COUNT = 400
RESAMPLE_COUNT = 400
TOP_WORD_COUNT = 10

Unit = Literal["document", "passage"]
UntestedReason = Literal["absent", "too_few_occurrences", "too_few_units", "constant_context"]


class WordTest(Record):
    """The permutation test of one word."""

    difference: RoundedFloat
    """The squared distance between the mean contexts, less what sampling noise adds to it."""
    chance_difference: RoundedFloat
    """The difference that this word must exceed to be flagged."""
    score: RoundedFloat
    """``difference`` less a margin for its uncertainty. Words are ranked by it."""
    percentile: RoundedFloat
    """The percentage of the other tested words whose score is lower."""
    p_value: float
    q_value: float
    """``p_value`` adjusted for the number of words tested (Benjamini and Hochberg)."""

    @property
    def is_flagged(self) -> bool:
        return self.q_value < FALSE_DISCOVERY_RATE


class DistinctiveContext(Record):
    """A word that accompanies the compared word more often in one corpus."""

    word: str
    side: Literal[0, 1]
    """The index of the corpus of which it is distinctive."""
    per_1000: tuple[RoundedFloat, RoundedFloat]
    """Of 1,000 occurrences of the compared word, how many have it in their window."""
    unit_counts: tuple[int, int]
    """The units in which the two words co-occur."""


class Influence(Record):
    """The test repeated without the document that contributes most to the difference."""

    side: Literal[0, 1]
    unit: Unit
    """A passage is omitted if each corpus is a single document."""
    index: int
    """Its index in its corpus."""
    label: str | None = None
    """The document's name; stored only with --concordance."""
    percentile: RoundedFloat | None
    """Null if the remaining text is too little to test."""
    is_flagged: bool


class WordUncertainty(Record):
    """How far the test of a word that --words named depends on the sample."""

    difference_interval: tuple[RoundedFloat, RoundedFloat]
    """The central 95% over resamples of the units."""
    percentile_interval: tuple[RoundedFloat, RoundedFloat]
    peer_count: int
    """The number of peers: the tested words that are nearest in frequency."""
    peer_percentile: RoundedFloat | None
    """The percentage of the peers whose score is lower."""
    nearest_peers: list[str]
    influence: Influence


class WordDetail(Record):
    """The evidence on one word, without repeated text."""

    occurrence_counts: tuple[int, int]
    unit_counts: tuple[int, int]
    untested_reason: UntestedReason | None = None
    contexts: list[DistinctiveContext] = []
    """Most distinctive first, for each side."""
    uncertainty: WordUncertainty | None = None


class UsageComparison(Record):
    """One corpus against the next."""

    corpora: tuple[str, str]
    unit: Unit
    unit_counts: tuple[int, int]
    token_counts: tuple[int, int]
    """In the whole text, as are ``counts``."""
    repeated_shares: tuple[RoundedFloat, RoundedFloat]
    """The share of tokens that the test omits as repeated text."""
    tests: dict[str, WordTest]
    """Every tested word, by descending score."""
    counts: dict[str, tuple[int, int]]
    """For the tested words, and those that any comparison of the study has details on."""
    requested_words: list[str]
    """--words, as the corpora spell them."""
    details: dict[str, WordDetail]
    """For --words and the top-ranked words."""

    @property
    def flagged_words(self) -> list[str]:
        return [word for word, test in self.tests.items() if test.is_flagged]

    @property
    def flagged_share(self) -> float:
        return len(self.flagged_words) / max(len(self.tests), 1)

    @property
    def top_words(self) -> list[str]:
        """The highest-ranked words that are flagged and have details."""
        return [word for word in list(self.tests)[:TOP_WORD_COUNT] if self.tests[word].is_flagged]

    def get_rates(self, word: str) -> tuple[float, float]:
        """Return the occurrences of ``word`` per million tokens."""
        (count_a, count_b), (tokens_a, tokens_b) = self.counts[word], self.token_counts
        return 1e6 * count_a / tokens_a, 1e6 * count_b / tokens_b


class ConcordanceLine(Record):
    """One occurrence of a word in the original text."""

    document: str
    position: int
    """The 1-based index of the word among the tokens of its document."""
    left: str
    match: str
    """The word as the text spells it."""
    right: str
    """``left``, ``match`` and ``right`` join without further spaces."""
