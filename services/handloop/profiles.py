"""The names of the profiles. Light to import, so that `--help` is quick."""

from handloop_types import BadInputError

PROFILES = ("hybrid", "classic")
DEFAULT_PROFILE = "hybrid"

_THESIS_PARTS = ("skin", "forest", "second-stage", "temporal-tree")
PARTS = {"classic": _THESIS_PARTS, "hybrid": (*_THESIS_PARTS, "proposal-net", "judge")}
"""What `handloop train` builds for each profile."""


def check_profile(name: str) -> None:
    if name not in PROFILES:
        raise BadInputError(f"there is no profile {name!r}; choose from {', '.join(PROFILES)}")
