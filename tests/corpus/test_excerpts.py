import pytest

from reportgen.corpus import sources
from reportgen.corpus.excerpts import Excerpt, read_excerpts
from reportgen.corpus.normalisation import normalise_word
from reportgen.corpus.text import ReadingOptions
from reportgen.errors import InputError
from tests.corpus.helpers import build_tei, read_groups, read_text, write_file


def test_every_token_is_found_at_its_position(small_text, tmp_path):
    articles = small_text.read_text("utf-8").split("\n\n")
    for index, article in enumerate([articles[0], *articles[:8]]):
        write_file(tmp_path / "texts" / f"{index}.txt", article)
    stopwords = write_file(tmp_path / "stop.txt", "the of")
    text = read_text(tmp_path / "texts", stopwords=stopwords, phrases=["New South Wales"])
    positions = range(len(text.corpus.tokens))[::-1]
    excerpts = read_excerpts(text, positions, width=30)
    expected = [text.corpus.words[text.corpus.tokens[position]] for position in positions]
    assert "new_south_wales" in expected
    assert [normalise_word(excerpt.word, "en") for excerpt in excerpts] == expected
    for document, _, left, word, right in excerpts:
        content = "".join((tmp_path / "texts" / document).read_text("utf-8").split())
        assert max(len(left), len(right)) <= 30
        assert f"{left}{word}{right}".replace(" ", "") in content.replace("`", "'")


def test_excerpt_keeps_case_and_punctuation_within_its_row(tmp_path):
    table = "kind,text\nx,Before.\ny,Other.\nx,“Don’t! L’homme—a MILL-race.”\nx,After."
    path = write_file(tmp_path / "a.csv", table)
    text, _ = read_groups(path, text_column="text", group_by="kind")
    assert read_excerpts(text, [5, 3]) == [
        Excerpt("a.csv, row 4", 4, "“Don’t! L’homme—a ", "MILL", "-race.”"),
        Excerpt("a.csv, row 4", 2, "“Don’t! L’", "homme", "—a MILL-race.”"),
    ]


def test_excerpt_of_a_lemma_shows_word_forms(tmp_path):
    body = '<s><w lemma="door">Doors</w><w lemma="be">were</w><w lemma="shut">shut</w></s>'
    text = read_text(write_file(tmp_path / "a.xml", build_tei(body)), tokenizer="lemma")
    assert read_excerpts(text, [1]) == [Excerpt("a.xml", 1, "Doors ", "were", " shut")]


def test_excerpts_of_text_from_python():
    string = sources.read_string("mine", "One, TWO; three.", ReadingOptions())
    assert read_excerpts(string, [1]) == [Excerpt("mine", 1, "One, ", "TWO", "; three.")]
    tokens = sources.read_tokens("mine", [["One", "TWO"], ["three"]])
    assert read_excerpts(tokens, [1]) == [Excerpt("mine", 1, "One ", "TWO", " three")]


def test_changed_source_is_rejected(tmp_path):
    text = read_text(write_file(tmp_path / "a.txt", "One two three."))
    write_file(tmp_path / "a.txt", "One two.")
    with pytest.raises(InputError, match="changed"):
        read_excerpts(text, [2])
