"""Measure the strange geometry of word vectors, and write a report on it."""

from importlib import import_module
from typing import TYPE_CHECKING

from reportgen.errors import InputError, ReportgenError

if TYPE_CHECKING:
    from reportgen.api.running import measure, run
    from reportgen.api.study import Study, load
    from reportgen.delivery.mail.server import MailServer
    from reportgen.delivery.mail.transport import MailError

__all__ = [
    "InputError",
    "MailError",
    "MailServer",
    "ReportgenError",
    "Study",
    "load",
    "measure",
    "run",
]
_MODULES = {
    "MailError": "delivery.mail.transport",
    "MailServer": "delivery.mail.server",
    **dict.fromkeys(("Study", "load"), "api.study"),
    **dict.fromkeys(("measure", "run"), "api.running"),
}


def __getattr__(name: str) -> object:
    # Imported on demand, so that --help and the worker processes start quickly.
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module 'reportgen' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
