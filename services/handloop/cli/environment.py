"""Options that may also be given as HANDLOOP_* variables."""

import argparse
import os

from handloop_types import BadInputError

_YES, _NO = ("1", "true", "yes", "on"), ("0", "false", "no", "off")


def default_from_environment(option: argparse.Action) -> None:
    """Let `HANDLOOP_MAX_SESSIONS` stand in for `--max-sessions`. The command line still wins."""
    variable = f"HANDLOOP_{option.dest.upper()}"
    option.help = f"{option.help} [{variable}]"
    if text := os.environ.get(variable, "").strip():
        option.default = _parsed(option, variable, text)


def _parsed(option: argparse.Action, variable: str, text: str) -> object:
    if option.nargs == 0:
        if text.lower() not in _YES + _NO:
            raise BadInputError(f"{variable} must be true or false, not {text!r}")
        return text.lower() in _YES
    if option.choices and text not in option.choices:
        raise BadInputError(f"{variable} must be one of {', '.join(option.choices)}, not {text!r}")
    try:
        return option.type(text) if callable(option.type) else text
    except ValueError as error:
        raise BadInputError(f"{variable} must be a valid {option.metavar}, not {text!r}") from error
