"""The paths of the data that is installed with reportgen."""

from importlib.util import find_spec
from pathlib import Path

from reportgen.errors import ReportgenError

PACKAGE = Path(__file__).parent
# A wheel carries the top-level directories inside the package; a checkout has them beside it.
_ROOT = PACKAGE / "_bundled" if (PACKAGE / "_bundled").is_dir() else PACKAGE.parent
TEMPLATES = _ROOT / "templates"
CORPORA = _ROOT / "corpora"


def find_gensim_data(name: str) -> Path:
    """Return the path of a data file of gensim's, without importing gensim, which is slow."""
    spec = find_spec("gensim")
    if spec is None or spec.origin is None:
        raise ReportgenError("gensim is not installed; install reportgen again.")
    return Path(spec.origin).parent / "test" / "test_data" / name
