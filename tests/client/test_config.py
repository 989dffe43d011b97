from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pytest

from handloop_client import BadInputError
from handloop_client.config import load_config


@dataclass(frozen=True)
class Lens:
    pitch: float = 1.0
    material: Literal["glass", "acrylic"] = "glass"


@dataclass(frozen=True)
class Panel:
    name: str
    lens: Lens | None = None


@dataclass(frozen=True)
class Wall:
    panel: tuple[Panel, ...] = ()
    picture: Path | None = None


def load(folder, text, encoding="utf-8"):
    (folder / "wall.toml").write_bytes(text.encode(encoding))
    return load_config(folder / "wall.toml", Wall)


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_file_saved_on_another_system_loads(tmp_path, line_end):
    text = 'picture = "a.png"\r\n[[panel]]\r\nname = "café"\r\n[panel.lens]\r\npitch = 2\r\n'
    text = text.replace("\r\n", line_end)
    assert load(tmp_path, text, "utf-8-sig") == Wall((Panel("café", Lens(2)),), tmp_path / "a.png")


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ('[[panel]]\nname="a"\nlens.pich=2', "`panel[0].lens.pich`; did you mean `pitch`?"),
        ("zzz = 1", "the keys here are panel, picture"),
        ('[[panel]]\nname="a"\nlens.pitch="2"', "`float`, got `str` - at `panel[0].lens.pitch`"),
        ("[[panel]]", "missing required field `name` - at `panel[0]`"),
        ('[panel]\nname="a"', "[[panel]]"),
        ("picture = 3", "a path in quotes - at `picture`"),
        ("\npicture = a.png", "line 2"),
        ('\npicture =\xa0"a.png"\n', "line 2, column 10); the line holds a non-breaking"),
        ("picture = \u201ca.png\u201d", "curly quotes"),
        ('picture = "C:\\Users\\a.png"', "single quotes"),
        ('[[panel]]\nname="a"\nlens.material="Glass"', 'may be "acrylic" or "glass"'),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, text, fault):
    with pytest.raises(BadInputError, match=r"wall\.toml: ") as caught:
        load(tmp_path, text)
    assert fault in str(caught.value)


def test_another_encoding_is_refused_with_the_fix(tmp_path):
    with pytest.raises(BadInputError, match="save it as UTF-8"):
        load(tmp_path, 'picture = "a"', "utf-16")
