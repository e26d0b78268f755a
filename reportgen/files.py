"""File names, paths from the user, directory listings and atomic writes."""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from reportgen.errors import InputError

FORBIDDEN_CHARACTERS = re.compile(r'[\x00-\x1f\x7f\ud800-\udfff<>:"/\\|?*]')
WINDOWS_DEVICE_NAME = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
MAX_NAME_BYTES = 200


def parse_path(value: str | os.PathLike[str], parameter: str) -> Path:
    """Expand ``~`` in a path from the user. Reject an empty one, which ``Path`` reads as ``.``."""
    text = os.fspath(value)
    if not text.strip() or "\0" in text:
        raise InputError(f"{parameter} must be a path, not {text!r}.")
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path.expanduser raises on "~draft")


def make_file_name(text: str, max_length: int = 80) -> str:
    """Convert ``text`` to a file name that is valid on every platform and not hidden."""
    name = FORBIDDEN_CHARACTERS.sub("_", text)[:max_length]
    name = name.encode()[:MAX_NAME_BYTES].decode(errors="ignore").strip(". ")
    return f"_{name}" if not name or WINDOWS_DEVICE_NAME.match(name) else name


def stat_files(directory: Path) -> dict[Path, os.stat_result]:
    """Return ``lstat`` of each file under ``directory``, skipping files deleted concurrently."""
    files = {}
    for parent, _, names in os.walk(directory):
        for name in names:
            path = Path(parent, name)
            with suppress(OSError):
                files[path] = path.lstat()
    return files


@contextmanager
def make_temporary_path(directory: Path) -> Iterator[Path]:
    """Yield an unused hidden path in ``directory``, and delete the file there on exit.

    On Windows before Python 3.13, ``tempfile`` retries for hours if ``directory`` is not writable.
    """
    path = directory / f".reportgen-{secrets.token_hex(8)}.part"
    try:
        yield path
    finally:
        with suppress(OSError):
            path.unlink()


@contextmanager
def open_atomic(path: Path) -> Iterator[BinaryIO]:
    """Yield a stream whose content replaces ``path`` if the block raises no exception."""
    with make_temporary_path(path.parent) as temporary_path:
        with temporary_path.open("xb") as stream:
            yield stream
        temporary_path.replace(path)
