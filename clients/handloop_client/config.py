"""TOML files, as frozen dataclasses."""

import difflib
import os
import re
import tomllib
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect

from handloop_client.files import check_file
from handloop_types import BadInputError

# What a word processor, a web page or Windows puts in a line, and TOML's errors do not name.
_SLIPS = {
    r"[^\S \t\r]|[\u200b\ufeff]": "the line holds a non-breaking or invisible space; retype it",
    r"[\u2018\u2019\u201c\u201d]": "the line holds curly quotes; use straight ones",
    r'"[^"]*\\': "put a path with backslashes in single quotes",
}


def load_config[Config](
    path: str | os.PathLike[str], kind: type[Config], newest_format: int | None = None
) -> Config:
    """Read a file into the dataclass `kind`.

    A table is a nested dataclass, and an array of tables a tuple of them. A `Path` counts from the
    file's folder. Ranges go in `Annotated[..., msgspec.Meta(...)]`, and other checks in
    `__post_init__`, which raises `BadInputError`. A file whose `format` is over `newest_format` is
    refused for that, and not for the keys that a later release added.

    Raises:
        BadInputError: Names the file, and the line or the key.
    """
    path = Path(path)
    text = read_toml(path)
    try:
        return parse_config(text, kind, newest_format, path.parent)
    except BadInputError as error:
        raise BadInputError(f"{path}: {error}") from None


def read_toml(path: Path) -> str:
    """A file's text, once it is known to be TOML. CRLF is kept, for a caller that saves it."""
    check_file(path)
    try:
        text = re.sub(r"\r(?!\n)", "\n", path.read_bytes().decode("utf-8-sig"))
        _parse(text)
        return text
    except OSError as error:
        fault = f"it cannot be read: {error.strerror}"
    except UnicodeDecodeError:
        fault = "it is not UTF-8 text; save it as UTF-8"
    except BadInputError as error:
        fault = str(error)
    # Outside the handlers: a decoding error holds the file's text, passwords and all.
    raise BadInputError(f"{path}: {fault}")


def parse_config[Config](
    text: str, kind: type[Config], newest_format: int | None = None, folder: Path = Path()
) -> Config:
    """As `load_config`, for text. A `Path` counts from `folder`."""

    def to_path(wanted: type, value: object) -> Path:
        if wanted is not Path:
            raise NotImplementedError(wanted)
        if not isinstance(value, str) or "\0" in value:
            raise TypeError("Expected a path in quotes")
        return folder / os.path.expanduser(value)

    table = _parse(text)
    try:
        found = table.get("format")
        if newest_format and isinstance(found, int) and found > newest_format:
            raise BadInputError(
                f"`format` is {found}, and this release reads up to {newest_format}; "
                "upgrade handloop"
            )
        _check(table, inspect.type_info(kind), "")
        return msgspec.convert(table, kind, dec_hook=to_path)
    except (msgspec.ValidationError, BadInputError) as error:
        fault = str(error).replace("`$.", "`")
    raise BadInputError(fault)


def _parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:  # also a huge number, or very deep brackets
        fault = f"it is not valid TOML: {error}"
    place = re.search(r"at line ([0-9]+)", fault)
    line = text.split("\n")[int(place[1]) - 1 if place else -1]
    hint = next((f"; {hint}" for slip, hint in _SLIPS.items() if re.search(slip, line)), "")
    raise BadInputError(fault + hint)


def _check(value: object, kind: inspect.Type, place: str) -> None:
    """msgspec passes over a dataclass's unknown keys, so a misspelt one would keep its default.

    Nor does it say which words a `Literal` allows.
    """
    match kind, value:
        case inspect.DataclassType(), dict():
            fields = {field.name: field.type for field in kind.fields}
            for key, item in value.items():
                where = f"{place}.{key}".removeprefix(".")
                if key not in fields:
                    near = difflib.get_close_matches(key.lower(), fields, 1)
                    known = f"the keys here are {', '.join(fields)}"
                    hint = f"did you mean `{near[0]}`?" if near else known
                    raise BadInputError(f"unknown key `{where}`; {hint}")
                _check(item, fields[key], where)
        case inspect.CollectionType(item_type=inspect.DataclassType()), dict():
            raise BadInputError(f"`{place}` is a list of tables; head each with [[{place}]]")
        case inspect.CollectionType(), list():
            for index, item in enumerate(value):
                _check(item, kind.item_type, f"{place}[{index}]")
        case inspect.DictType(), dict():
            for key, item in value.items():
                _check(item, kind.value_type, f"{place}.{key}")
        case inspect.LiteralType(), str() if value not in kind.values:
            allowed = " or ".join(f'"{word}"' for word in kind.values)
            raise BadInputError(f"`{place}` cannot be {value!r:.80}; in quotes it may be {allowed}")
        case inspect.UnionType(), _:
            for option in kind.types:
                _check(value, option, place)
        case inspect.Metadata(), _:
            _check(value, kind.type, place)
