"""A display, as its TOML file describes it.

Lengths are millimetres. x runs along the panel's rows, y down its columns and z out of its face,
from the cone's axis or else from the panel's centre.
"""

import math
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from handloop_client.config import load_config, parse_config
from handloop_types import BadInputError

FORMAT = 1
MAX_PANEL_PIXELS = 4096 * 2400
MAX_VIEWERS = 8
_MAX_CHARACTERS = 16_384

Length = Annotated[float, Meta(ge=1, le=100_000)]
Gap = Annotated[float, Meta(ge=0, le=100_000)]
Coordinate = Annotated[float, Meta(ge=-100_000, le=100_000)]
Angle = Annotated[float, Meta(ge=-360, le=360)]
Side = Annotated[int, Meta(ge=16, le=8192)]
Material = Literal["glass", "acrylic", "polycarbonate"]


@dataclass(frozen=True)
class Panel:
    width_px: Side = 1920
    height_px: Side = 1080
    diagonal_in: Annotated[float, Meta(ge=1, le=1000)] = 24.0
    bezel_mm: Gap = 0.0
    polarisation_deg: Angle | Literal["none"] = "none"
    """Of its light's electric field, clockwise from its rows."""
    gamma: Annotated[float, Meta(ge=1, le=3)] = 2.2

    def __post_init__(self) -> None:
        if self.width_px * self.height_px > MAX_PANEL_PIXELS:
            raise BadInputError(
                f"`panel.width_px` by `panel.height_px` is {self.width_px}x{self.height_px}; "
                f"the limit is {MAX_PANEL_PIXELS:,} pixels"
            )

    @property
    def pitch_mm(self) -> float:
        return 25.4 * self.diagonal_in / math.hypot(self.width_px, self.height_px)

    @property
    def size_mm(self) -> tuple[float, float]:
        return self.width_px * self.pitch_mm, self.height_px * self.pitch_mm


@dataclass(frozen=True)
class Mirror:
    material: Material = "polycarbonate"
    thickness_mm: Annotated[float, Meta(gt=0, le=100)] = 1.0
    min_brightness: Annotated[float, Meta(ge=0.01, le=1)] = 0.5
    """The share of the centre's light that evening out the picture must leave."""


@dataclass(frozen=True)
class Plate:
    """A flat mirror at 45 degrees, which leans towards the panel's bottom edge."""

    height_mm: Length
    """Over the panel's centre."""


@dataclass(frozen=True)
class Lens:
    """A square Fresnel lens, upright between the plate and the viewer."""

    focal_mm: Length
    aperture_mm: Length
    distance_mm: Length | None = None
    """From the panel, by way of the plate. Twice the focal length by default."""


@dataclass(frozen=True)
class Cone:
    """Its tip is towards the panel."""

    height_mm: Length
    """From the cut to the rim."""
    aperture_deg: Annotated[float, Meta(ge=20, le=160)] = 90.0
    cutoff_mm: Gap = 0.0
    """The height of the tip that was cut off."""
    gap_mm: Gap = 0.0
    """From the panel to the cut."""
    axis_x_mm: Coordinate = 0.0
    """From the panel's centre, like `axis_y_mm`."""
    axis_y_mm: Coordinate = 0.0


@dataclass(frozen=True)
class Picture:
    """What is left out is chosen to make the picture as large as fits."""

    aspect: Annotated[float, Meta(ge=0.1, le=10)] | None = None
    width_mm: Length | None = None
    centre_mm: Coordinate | None = None
    """Its z on a cone's axis."""
    upside_down: bool = False
    """For a panel that hangs above the mirror."""


@dataclass(frozen=True)
class Viewer:
    x_mm: Coordinate
    y_mm: Coordinate
    z_mm: Coordinate


@dataclass(frozen=True)
class Calibration:
    """Moves the panel's image: scaled and turned clockwise about the origin, and then shifted."""

    offset_x_px: Coordinate = 0.0
    offset_y_px: Coordinate = 0.0
    rotation_deg: Angle = 0.0
    scale: Annotated[float, Meta(ge=0.05, le=20)] = 1.0
    brightness: Annotated[float, Meta(ge=0, le=4)] = 1.0


@dataclass(frozen=True)
class Profile:
    """A plain monitor, unless it has a plate or a cone."""

    format: Annotated[int, Meta(ge=1)]
    panel: Panel = Panel()
    mirror: Mirror = Mirror()
    plate: Plate | None = None
    lens: Lens | None = None
    cone: Cone | None = None
    picture: Picture = Picture()
    viewers: tuple[Viewer, ...] = ()
    calibration: Calibration = Calibration()

    def __post_init__(self) -> None:
        if self.plate and self.cone:
            raise BadInputError("give `plate` or `cone`, not both")
        if self.lens and not self.plate:
            raise BadInputError("`lens` needs a `plate`")
        if self.picture.centre_mm is not None and not self.cone:
            raise BadInputError("`picture.centre_mm` needs a `cone`")
        count = len(self.viewers)
        if self.cone and not 1 <= count <= MAX_VIEWERS:
            raise BadInputError(f"a cone needs 1 to {MAX_VIEWERS} `viewers`, not {count}")
        if self.plate and count != 1:
            raise BadInputError(f"a plate needs exactly one of `viewers`, not {count}")
        if count and not (self.plate or self.cone):
            raise BadInputError("`viewers` need a `plate` or a `cone` to look at")


@cache
def shipped_profiles() -> dict[str, str]:
    """TOML text by name."""
    found = sorted((files("handloop.display") / "profiles").iterdir(), key=lambda one: one.name)
    return {one.name.removesuffix(".toml"): one.read_text("utf-8") for one in found}


def parse_profile(profile: str) -> Profile:
    """From a shipped name or TOML text. It opens no path, so a client's words are safe here."""
    if len(profile) > _MAX_CHARACTERS:
        raise BadInputError(f"a display profile may have {_MAX_CHARACTERS:,} characters")
    text = shipped_profiles().get(profile, profile)
    if "=" not in text:
        raise _unknown(profile, "TOML text")
    try:
        return parse_config(text.removeprefix("\ufeff"), Profile, FORMAT)
    except BadInputError as error:
        raise BadInputError(f"display profile: {error}") from None


def load_profile(name: str) -> Profile:
    """From a shipped name or a file."""
    if name in shipped_profiles():
        return parse_profile(name)
    if not Path(name).exists():
        raise _unknown(name, "a TOML file")
    return load_config(name, Profile, FORMAT)


def _unknown(name: str, otherwise: str) -> BadInputError:
    known = ", ".join(shipped_profiles())
    return BadInputError(f"there is no display profile {name!r:.200}; give {known} or {otherwise}")
