"""GloVe through the real glove-python, which needs a separate interpreter."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from reportgen.errors import InputError, ReportgenError

if TYPE_CHECKING:
    from reportgen.corpus.model import Corpus
    from reportgen.embeddings.model import Embedding

SCRIPT = Path(__file__).with_name("glove_python_script.py")
VERSION_PREFIX = "glove-python "
TIMEOUT_SECONDS = 30


def get_version(interpreter: str) -> str:
    """Return the version of glove-python that ``interpreter`` has installed."""
    try:
        stdout = _run_script(interpreter, "version", timeout=TIMEOUT_SECONDS).stdout
    except OSError as error:
        raise InputError(f"Can't run {interpreter} for glove-python: {error.strerror}.") from None
    except subprocess.TimeoutExpired:
        stdout = ""
    for line in stdout.splitlines():
        if line.startswith(VERSION_PREFIX):
            return line.removeprefix(VERSION_PREFIX)
    raise InputError(
        f"{interpreter} isn't a Python interpreter with glove-python: give one for Python 3.8 "
        "that has glove-python-binary installed, such as `make glove-python` builds."
    )


def train_glove(
    corpus: "Corpus",
    *,
    seed: int,
    window: int,
    dims: int,
    glove_epochs: int,
    interpreter: str,
    merge_pairs: bool = False,
) -> "Embedding":
    """Count and fit as a user of the package would, on one thread.

    Its counter spreads some pairs over several entries, and each is fitted as a pair of its own.
    ``merge_pairs`` sums those entries first, which gives the counts that our own kernel fits.
    """
    # Imported here so that checking the option doesn't load NumPy.
    import numpy as np

    from reportgen.embeddings.model import Embedding

    with TemporaryDirectory(prefix="reportgen-") as directory:
        np.save(Path(directory, "tokens.npy"), corpus.tokens)
        np.save(Path(directory, "offsets.npy"), corpus.sentence_offsets)
        parameters = len(corpus.words), seed, window, dims, glove_epochs, int(merge_pairs)
        process = _run_script(interpreter, "train", directory, *map(str, parameters))
        if process.returncode:
            reason = process.stderr.strip().rpartition("\n")[2]
            raise ReportgenError(f"glove-python exited with status {process.returncode}. {reason}")
        vectors = np.load(Path(directory, "vectors.npy"))
    return Embedding(corpus.words, vectors, corpus.counts)


def _run_script(
    interpreter: str, *arguments: str, timeout: float | None = None
) -> subprocess.CompletedProcess[str]:
    # Without -I, "import glove" in the script would import the sibling glove.py.
    return subprocess.run(
        [interpreter, "-I", "-W", "ignore", SCRIPT, *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=timeout,
    )
