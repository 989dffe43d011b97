"""The reader of MOTChallenge text."""

import csv
import re
from collections import defaultdict
from pathlib import Path

from handloop.evaluation.marks import Mark, number, read_text, word
from handloop_types import BadInputError

_HEADINGS = ("frame", "id", "left|x", "top|y", "width|w", "height|h", "score|conf|confidence")
_USUAL_ORDER = list(range(len(_HEADINGS)))
_FAR_CORNER = re.compile(r"right|bottom|[xy]_?(2|max)")


def read_mot(path: Path) -> defaultdict[int, list[Mark]]:
    """The boxes of each frame. A header, if there is one, says which column is which."""
    frames: defaultdict[int, list[Mark]] = defaultdict(list)
    order = _USUAL_ORDER
    for count, line in enumerate(read_text(path).splitlines(), 1):
        delimiter = next((mark for mark in ";\t," if mark in line), " ")
        try:
            (row,) = csv.reader([line.strip()], delimiter=delimiter, skipinitialspace=True)
            cells = [word(cell) for cell in row]
            if not any(cells) or line.startswith(("# ", "sep=")):
                continue
            if "frame" in cells and "id" in cells:
                order = _order(cells)
                continue
            frame, mark = _row([cells[index] for index in order if index < len(cells)])
            if any(other.id == mark.id for other in frames[frame]):
                raise ValueError(f"ID {mark.id} is in frame {frame} twice")
        except (ValueError, csv.Error) as error:
            raise BadInputError(
                f"{path}, line {count}, is not frame,id,left,top,width,height: {error}"[:400]
            ) from error
        frames[frame].append(mark)
    return frames


def _order(header: list[str]) -> list[int]:
    names = [name.removeprefix("bb_") for name in header]
    if any(map(_FAR_CORNER.fullmatch, names)) or {"x0", "x1"} <= set(names):
        raise ValueError("its header names two corners, and not one corner and a size")
    found = [
        next((index for index, name in enumerate(names) if re.fullmatch(heading, name)), None)
        for heading in _HEADINGS
    ]
    if all(index in (None, usual) for index, usual in zip(found, _USUAL_ORDER, strict=True)):
        return _USUAL_ORDER
    if None in found[:-1]:
        raise ValueError("its header has another order, and lacks one of those names")
    return [index for index in found if index is not None]


def _row(cells: list[str]) -> tuple[int, Mark]:
    frame, hand, *box = map(number, cells[:6])
    if not (frame >= 1 and frame.is_integer() and hand.is_integer()):
        raise ValueError("frames and IDs are whole numbers, and frames count from 1")
    return int(frame), Mark(tuple(box), number("".join(cells[6:]) or 1), int(hand))
