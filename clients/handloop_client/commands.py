"""Finds the command, runs it, and turns its failure into one line."""

import argparse
import logging
import os
import re
import sys
import warnings
from collections.abc import Mapping, Sequence
from importlib import import_module
from importlib.metadata import version
from typing import NamedTuple, NoReturn

from handloop_client.sources.names import printable
from handloop_types import HandloopError


class Command(NamedTuple):
    module: str
    """Has `add_arguments(parser)` and `run(args)`, which may return an exit status. Only the
    chosen command's module is imported."""
    summary: str


# Both `handloop-client` and `handloop` offer these.
CLIENT_COMMANDS = {
    "camera": Command("handloop_client.camera.command", "send cameras' frames to a server"),
    "kiosk": Command("handloop_client.kiosk.command", "serve a page that gestures control"),
}

FAILED, MISUSED, TAKEN_OVER, INTERRUPTED, PIPE_CLOSED = 1, 2, 3, 130, 141

_log = logging.getLogger("handloop")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # argparse quotes what it does not expect, which may be a camera's URL.
        message = re.sub(r"\w+://[^\s']+", lambda url: printable(url[0]), message)
        self.exit(MISUSED, f"{self.prog}: error: {message} (see `{self.prog} --help`)\n")


def run_program(program: str, commands: Mapping[str, Command], argv: Sequence[str] | None) -> int:
    """Return the exit status. `program` is also the name of the package that installs it."""
    # gRPC and Pillow would repeat on stderr what is reported here in one line.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    warnings.filterwarnings("ignore", module="PIL")
    handler = logging.StreamHandler()
    _log.addHandler(handler)
    _log.setLevel(logging.INFO)
    try:
        return _run(program, commands, sys.argv[1:] if argv is None else argv)
    except BrokenPipeError:
        # The reader has what it wanted, as `head` does. Python flushes stdout again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except (HandloopError, OSError) as error:
        report(error, program)
        return FAILED
    except KeyboardInterrupt:
        _log.error("%s: interrupted", program)
        return INTERRUPTED
    finally:
        _log.removeHandler(handler)


def report(error: Exception, program: str = "handloop") -> None:
    message = str(error)
    if isinstance(error, OSError) and error.strerror:
        message = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    _log.error("%s: error: %s", program, " ".join(message.splitlines()))


def _run(program: str, commands: Mapping[str, Command], argv: Sequence[str]) -> int:
    parser = _Parser(prog=program, description="Real-time hand detection and tracking.")
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    choices = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, (module_name, summary) in commands.items():
        command = choices.add_parser(name, help=summary, description=summary)
        if name in argv[:1]:
            module = import_module(module_name)
            module.add_arguments(command)
            return module.run(command.parse_args(argv[1:])) or 0
    if parser.parse_args(argv).version:
        print(f"{program} {version(program)}")
    else:
        parser.print_help()
    return 0
