import pytest

from tests.corpus.helpers import get_sentences, read_text, write_file


@pytest.fixture
def tokenise_file(tmp_path):
    return lambda name, content, **options: get_sentences(
        read_text(write_file(tmp_path / name, content), **options)
    )
