"""Connect to a Dask scheduler, leaving this process's logging and Dask's defaults as they were."""

import re
import ssl
import warnings
from contextlib import AbstractContextManager
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from reportgen.errors import InputError, ReportgenError, summarise_error

CONNECT_TIMEOUT_SECONDS = 5
ADDRESS_PATTERN = re.compile(r"([a-z]+://)?([\w.-]+|\[[\w:.%]+\]):(?P<port>\d{1,5})", re.ASCII)
NO_OP_LOGGING_CONFIG = {"version": 1, "incremental": True}
"""A logging configuration that changes nothing, for distributed to apply when it is imported."""


def validate_address(address: str) -> None:
    """Check what can be checked without importing Dask."""
    match = ADDRESS_PATTERN.fullmatch(address)
    if not match or not 0 < int(match["port"]) < 2**16:
        raise InputError(
            f"--cluster must be a scheduler’s address, such as tcp://host:8786, not {address!r}."
        )
    if not find_spec("distributed"):
        raise InputError("--cluster needs Dask; install it with: pip install distributed")


def connect_client(address: str) -> Any:
    import dask.config

    with dask.config.set(logging=dict(NO_OP_LOGGING_CONFIG)):
        distributed = import_module("distributed")

    try:
        security = distributed.Security()
        arguments = security.get_connection_args("client")
    except (OSError, ValueError) as error:
        raise InputError(
            f"Dask’s TLS files can’t be used: {_describe_root_cause(error)}."
        ) from None
    if address.startswith(("tls:", "wss:")) and not arguments["ssl_context"]:
        raise InputError(
            f"{address} needs certificates: set DASK_DISTRIBUTED__COMM__TLS__CA_FILE, and "
            "…__TLS__CLIENT__CERT and …__TLS__CLIENT__KEY likewise."
        )

    async def probe_port() -> None:
        comm = await distributed.comm.connect(address, timeout=CONNECT_TIMEOUT_SECONDS, **arguments)
        await comm.close()

    try:
        # A client would wait for ever on a port that is open but silent, as a dead tunnel's is.
        distributed.utils.LoopRunner().run_sync(
            probe_port, callback_timeout=CONNECT_TIMEOUT_SECONDS
        )
        with warnings.catch_warnings():
            # It lists every package; the ones that matter are checked afterwards.
            warnings.simplefilter("ignore", distributed.versions.VersionMismatchWarning)
            return distributed.Client(
                address, security=security, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False
            )
    except Exception as error:
        timed_out = isinstance(error, TimeoutError) or str(error).startswith("Timed out")
        cause = (
            f"none answered in {CONNECT_TIMEOUT_SECONDS} seconds"
            if timed_out
            else _describe_root_cause(error)
        )
        raise ReportgenError(
            f"Can’t reach a Dask scheduler at {address}: {cause}; check its address and protocol."
        ) from None


def allow_large_tasks() -> AbstractContextManager[object]:
    """Dask warns of a task over 10 MB, which a corpus may be."""
    import dask.config

    return dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 PB"})


def _describe_root_cause(error: BaseException) -> str:
    while cause := error.__cause__:
        error = cause
    if isinstance(error, ssl.SSLError):
        return f"TLS failed ({str(error.reason or error.strerror).lower().replace('_', ' ')})"
    return summarise_error(error)
