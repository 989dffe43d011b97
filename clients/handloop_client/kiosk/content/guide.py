"""The TOML file that gives a kiosk its order, captions and language."""

import re
from dataclasses import dataclass, field
from typing import Annotated

from msgspec import Meta

from handloop_client.kiosk.content.phrases import Phrases
from handloop_types import BadInputError

FORMAT = 1
GUIDE_NAME = "kiosk.toml"

_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z]{4})?(-([a-z]{2}|[0-9]{3}))?", re.IGNORECASE)


@dataclass(frozen=True)
class Entry:
    file: str
    """From the TOML file's folder."""
    caption: str | None = None
    description: str = ""


@dataclass(frozen=True)
class Guide:
    format: Annotated[int, Meta(ge=1)] = FORMAT
    title: str = "handloop"
    language: str = "en"
    exhibit: tuple[Entry, ...] = ()
    phrases: Phrases = field(default_factory=Phrases)

    def __post_init__(self) -> None:
        if not _LANGUAGE.fullmatch(self.language):
            raise BadInputError(
                f'`language` must be a tag such as "de" or "pt-BR", not {self.language!r}'
            )
