import hashlib
import os
from pathlib import Path

import pytest

from reportgen.corpus.sources import SourceConfig
from reportgen.errors import InputError
from tests.corpus.helpers import build_zip, get_sentences, read_text, write_file

FILES = {
    "b.txt": "fourth",
    "a/z.md": "*second*",
    "a/b/c": "first",
    "a.zip": build_zip({"inner.txt": "third"}),
    "c.pdf": "%PDF-1.4",
    **dict.fromkeys(
        [".git/HEAD", "__MACOSX/a/z.md", "Thumbs.db", "~$b.docx", "b.txt~", "reportgen.toml"], "no"
    ),
    "site/index.html": '<html><meta name="generator" content="reportgen"><p>no',
    "site/old/results.json": '{"format": 1, "generator": "reportgen"}',
    "site/old/vectors/a.vocab": "no 1",
}


def test_directory_and_zip_give_equal_corpora(tmp_path):
    for name, content in FILES.items():
        write_file(tmp_path / "texts" / name, content)
    directory = read_text(tmp_path / "texts")
    archive = read_text(write_file(tmp_path / "texts.zip", build_zip(FILES)))
    assert (
        get_sentences(directory) == get_sentences(archive) == ["first", "second", "third", "fourth"]
    )
    assert directory.file_count == archive.file_count == 4
    assert (list(directory.skipped), list(archive.skipped)) == (["c.pdf"], ["texts.zip/c.pdf"])
    assert archive.sha256 == hashlib.sha256((tmp_path / "texts.zip").read_bytes()).hexdigest()


def test_line_mode_and_encoding_are_detected_per_file(tmp_path):
    files = {"a": b"one two\nthree", "b": "Caf\xe9\nnoir.".encode("utf-16")}
    for name, content in files.items():
        write_file(tmp_path / name, content)
    text = read_text(tmp_path)
    assert get_sentences(text) == ["one two", "three", "café noir"]
    assert text.line_mode_counts == {"separate": 1, "wrapped": 1}
    assert text.encoding_counts == {"ascii": 1, "utf-16": 1}
    hashes = "".join(hashlib.sha256(content).hexdigest() for content in files.values())
    assert text.sha256 == hashlib.sha256(hashes.encode()).hexdigest()


def test_cache_and_output_directories_are_ignored(tmp_path):
    for name in ("a.txt", "cache/b.txt", "out/c.txt"):
        write_file(tmp_path / name, name[0])
    config = SourceConfig(
        (), Path(), ignored_paths=(tmp_path / "cache", tmp_path / "out", tmp_path)
    )
    assert get_sentences(read_text(tmp_path, config)) == ["a"]


@pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")
def test_symlinks_are_followed_and_pipes_skipped(tmp_path):
    root = tmp_path / "texts"
    write_file(root / "a.txt", "once")
    (root / "again.txt").symlink_to("a.txt")
    (root / "circle").symlink_to(".")
    (root / "dangling").symlink_to("gone")
    (root / "itself").symlink_to("itself")
    (root / "linked").symlink_to(write_file(tmp_path / "elsewhere/b.txt", "linked").parent)
    os.mkfifo(root / "pipe")
    text = read_text(root)
    assert get_sentences(text) == ["once", "linked"]
    assert list(text.skipped) == ["dangling", "itself", "pipe"]


def test_partially_invalid_file_adds_no_tokens(tmp_path):
    write_file(tmp_path / "a.csv", "id,text\n" + "1,Many words here.\n" * 80_000 + '2,"open')
    write_file(tmp_path / "b.txt", "Only this.")
    text = read_text(tmp_path, text_column="text")
    assert (text.corpus.words, list(text.skipped)) == (["only", "this"], ["a.csv"])


def test_directory_without_readable_files_reports_the_cause(tmp_path):
    with pytest.raises(InputError, match="no text to read"):
        read_text(tmp_path)
    for name in ("a.pdf", "b.pdf"):
        write_file(tmp_path / name, "%PDF-1.4")
    with pytest.raises(InputError, match=r"None of the 2 files .* a\.pdf is a corrupt PDF"):
        read_text(tmp_path)
