"""The one reader of COCO files, for training and for scoring."""

import logging
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from handloop.evaluation.marks import (
    Mark,
    Size,
    blaming,
    check_label,
    check_size,
    file_name,
    number,
    numbers,
    parse_object,
    read_text,
    stated_size,
    word,
)

_HAND = re.compile(r"hands?(?![a-z])")  # left_hand, but not handbag
_PERSON = re.compile(r"persons?|people|humans?|pedestrians?")
_BODY_PART = re.compile(rf"{_PERSON.pattern}|body|faces?|heads?|arms?")
_FLAGS = {"": False, "0": False, "false": False, "no": False, "1": True, "true": True, "yes": True}

_log = logging.getLogger("handloop")


@dataclass(frozen=True)
class Photo:
    name: str
    size: Size | None
    """As the file states it."""
    marks: list[Mark] = field(default_factory=list)

    def check_as_labels(self, actual: Size | None) -> None:
        """`actual` is the size of the photo itself, if that is known."""
        with blaming(self.name):
            check_size(self.size, actual)
            for mark in self.marks:
                if not mark.crowd:
                    check_label(mark.corners, actual or self.size)


def read_coco(path: Path) -> list[Photo]:
    """Every photo in order, with the boxes of its hands, or of the data set's own object."""
    text = read_text(path)
    with blaming(path):
        document = parse_object(text)
        images, notes = _objects(document, "images"), _objects(document, "annotations")
        photos = {
            _key(image["id"]): Photo(file_name(image["file_name"]), stated_size(image))
            for image in images
        }
        if len({photo.name for photo in photos.values()}) < len(images):
            raise ValueError("two images share an id or a file_name")
        categories = _objects(document, "categories") if document.get("categories") else []
        others = _other_categories(categories, {_key(n.get("category_id")) for n in notes}, path)
        for index, note in enumerate(notes, 1):
            with blaming(f"annotation {index}"):
                if (photo := photos.get(_key(note["image_id"]))) is None:
                    raise ValueError(f"no image has the id {note['image_id']!r}")
                if _key(note.get("category_id")) not in others:
                    photo.marks.append(_mark(note))
    return list(photos.values())


def _mark(note: dict[str, Any]) -> Mark:
    if (crowd := _FLAGS.get(_key(note.get("iscrowd")))) is None:
        raise ValueError(f"iscrowd is 0 or 1, not {note['iscrowd']!r}")
    score = number(note["score"]) if word(note.get("score")) else 1.0
    return Mark(tuple(numbers(note["bbox"], 4)), score, crowd=crowd)


def _other_categories(categories: list[dict[str, Any]], used: set[str], path: Path) -> set[str]:
    """The IDs of the categories that are not the object."""
    every = {_key(category["id"]): category for category in categories}
    if len(every) > 1 and (unknown := used - every.keys()):
        raise ValueError(f"an annotation has the category_id {min(unknown)!r}, which is not listed")
    names = {key: word(c.get("name")) for key, c in every.items() if key in used or len(every) == 1}
    # Exporters list the whole set as a category too, and name it as each one's supercategory.
    hands = {key for key, name in names.items() if _HAND.search(name)} or {
        key
        for key, name in names.items()
        if _HAND.search(word(every[key].get("supercategory"))) and not _BODY_PART.fullmatch(name)
    }
    if not any(_HAND.search(word(category.get("name"))) for category in categories) and not hands:
        _check_one_object(list(names.values()))
        return set()
    if others := names.keys() - hands:
        left_out = ", ".join(sorted(names[key] for key in others))
        _log.warning("%s: categories that are not hands are left out: %s", path, left_out)
    return others


def _check_one_object(names: list[str]) -> None:
    """With no hand among them, all the categories are kinds of the user's own object."""
    if any(map((_BODY_PART if len(names) > 1 else _PERSON).fullmatch, names)):
        raise ValueError(
            f"none of its categories ({', '.join(names):.200}) is a hand; "
            "put the word hand in the name of each one that is to be found"
        )


def _objects(document: dict[str, Any], name: str) -> list[dict[str, Any]]:
    items = document[name]
    if not (isinstance(items, list) and all(isinstance(item, dict) for item in items)):
        raise ValueError(f"{name} is not a list of objects")
    return items


def _key(value: Any) -> str:
    """The same for 2, 2.0 and "2"."""
    text = "" if value is None else str(value).strip()
    if whole := re.fullmatch(r"([0-9]+)\.0+", text):
        return whole[1]
    return text.lower() if text.lower() in _FLAGS else text
