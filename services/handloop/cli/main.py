"""Finds the command, runs it, and turns its failure into one line."""

from __future__ import annotations

import argparse
import logging
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version
from typing import NoReturn

from handloop_types import HandloopError

# Each is a module of this package with `add_arguments(parser)` and `run(args)`, which may return
# an exit status. Only the chosen one is imported.
COMMANDS = {
    "demo": "write an annotated copy of a video, or of a rendered scene",
    "track": "follow the hands in a video",
    "detect": "find the hands in photos",
    "serve": "track hands for clients over gRPC",
    "sessions": "list, inspect, reset or delete a server's sessions",
    "train": "train models on labelled photos",
    "bench": "time the library and the servers on this machine",
    "models": "fetch the landmark net ahead of its first use",
}

FAILED, MISUSED, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141

_log = logging.getLogger("handloop")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(MISUSED, f"{self.prog}: error: {message} (see `{self.prog} --help`)\n")


def main(argv: Sequence[str] | None = None) -> int:
    # gRPC and Pillow would repeat on stderr what is reported here in one line.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    warnings.filterwarnings("ignore", module="PIL")
    handler = logging.StreamHandler()
    _log.addHandler(handler)
    _log.setLevel(logging.INFO)
    try:
        return _run(sys.argv[1:] if argv is None else argv)
    except BrokenPipeError:
        # The reader has what it wanted, as `head` does. Python flushes stdout again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except (HandloopError, OSError) as error:
        report(error)
        return FAILED
    except KeyboardInterrupt:
        _log.error("handloop: interrupted")
        return INTERRUPTED
    finally:
        _log.removeHandler(handler)


def report(error: Exception) -> None:
    message = str(error)
    if isinstance(error, OSError) and error.strerror:
        message = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    _log.error("handloop: error: %s", " ".join(message.splitlines()))


def _run(argv: Sequence[str]) -> int:
    parser = _Parser(prog="handloop", description="Real-time hand detection and tracking.")
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name in argv[:1]:
            module = import_module(f"handloop.cli.{name}")
            module.add_arguments(command)
            return module.run(command.parse_args(argv[1:])) or 0
    if parser.parse_args(argv).version:
        print(f"handloop {version('handloop')}")
    else:
        parser.print_help()
    return 0
