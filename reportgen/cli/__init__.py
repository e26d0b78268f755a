"""The command line. Heavy modules are imported within commands, so that --help is quick."""

from reportgen.cli.dispatch import main

__all__ = ["main"]
