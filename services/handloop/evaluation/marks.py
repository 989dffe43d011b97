"""A labelled box, and the values that every kind of label file spells."""

import json
import math
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from handloop_types import BadInputError

Size = tuple[int, int]
"""Width and height."""

_LARGEST_FRACTION = 1.5  # a box in fractions of the picture may reach past its edge too
_LARGEST_BOX = 4  # times the picture's longer side


@dataclass(frozen=True)
class Mark:
    box: tuple[float, ...]
    """Left, top, width and height."""
    score: float = 1.0
    id: int = 0
    crowd: bool = False

    def __post_init__(self) -> None:
        finite = all(map(math.isfinite, (*self.box, self.score)))
        if len(self.box) != 4 or not finite or min(self.box[2:]) < 0:
            raise ValueError("a box is four finite numbers, with no negative width or height")

    @property
    def corners(self) -> list[float]:
        left, top, width, height = self.box
        return [left, top, left + width, top + height]


def check_label(corners: Sequence[float], size: Size | None) -> None:
    """Refuse a box that cannot be round something in the picture. It may reach past an edge."""
    x0, y0, x1, y1 = corners
    if not (x0 < x1 and y0 < y1):
        raise ValueError(f"{_named(corners)} needs x0 < x1 and y0 < y1")
    check_in_pixels(corners)
    if size is None:
        return
    outside = x1 <= 0 or y1 <= 0 or x0 >= size[0] or y0 >= size[1]
    if outside or max(x1 - x0, y1 - y0) > _LARGEST_BOX * max(size):
        raise ValueError(f"{_named(corners)} lies outside the photo, which is {size[0]}x{size[1]}")


def check_in_pixels(corners: Sequence[float]) -> None:
    x0, y0, x1, y1 = corners
    if 0 < max(x1 - x0, y1 - y0) <= _LARGEST_FRACTION and max(x0, y0) <= _LARGEST_FRACTION:
        raise ValueError(f"{_named(corners)} is in fractions of the picture; give it in pixels")


def check_size(labelled: Size | None, actual: Size | None) -> None:
    if labelled and actual and labelled != actual:
        raise ValueError(
            f"it was labelled at {labelled[0]}x{labelled[1]} but is {actual[0]}x{actual[1]} when "
            "upright; scale or turn the labels, and correct their width and height"
        )


def stated_size(entry: dict[str, Any]) -> Size | None:
    """Tools write 0 or null for a size that they do not know."""
    width, height = (round(number(entry.get(side) or 0)) for side in ("width", "height"))
    return (width, height) if width > 0 and height > 0 else None


def number(value: Any) -> float:
    try:
        if math.isfinite(found := float(value)) and not isinstance(value, bool):
            return found
    except TypeError, ValueError, OverflowError:
        pass
    raise ValueError(f"{value!r:.60} is not a number such as 12.5")


def numbers(values: Any, count: int) -> list[float]:
    if not isinstance(values, list) or len(values) != count:
        raise ValueError(f"{values!r:.60} is not a list of {count} numbers")
    return [number(value) for value in values]


def word(value: Any) -> str:
    """A name or a choice, however it was padded or capitalised. Null is the empty one."""
    return "" if value is None else unicodedata.normalize("NFKC", str(value)).strip().lower()


def file_name(value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError(f"{value!r:.60} is not the name of a file")
    return value.strip().replace("\\", "/")


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadInputError(f"{path} is not UTF-8 text; save it as that") from error


def parse_object(text: str) -> dict[str, Any]:
    """Field names are taken as words, so that `"Split": "test"` is not passed over."""
    try:
        found = json.loads(text, object_pairs_hook=_fields)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text else ""
        raise ValueError(f"it is not JSON ({error.msg} at {line}column {error.colno})") from error
    if not isinstance(found, dict):
        raise ValueError("it is not a JSON object, in braces")
    return found


@contextmanager
def blaming(place: object) -> Iterator[None]:
    """Say where a label went wrong. Places nest, as a photo does in its file."""
    try:
        yield
    except KeyError as error:
        raise BadInputError(f"{place}: the field {error} is missing") from error
    except (TypeError, AttributeError) as error:
        raise BadInputError(f"{place}: a field has the wrong type ({error})") from error
    except ValueError as error:
        raise BadInputError(f"{place}: {error}") from error


def _fields(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    return {name.strip().lower(): value for name, value in pairs}


def _named(corners: Sequence[float]) -> str:
    return "the box from ({:g}, {:g}) to ({:g}, {:g})".format(*corners)
