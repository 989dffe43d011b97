"""The names of the profiles. Light to import, so that `--help` is quick."""

from handloop_types import BadInputError

PROFILES = ("classic",)
DEFAULT_PROFILE = "classic"


def check_profile(name: str) -> None:
    if name not in PROFILES:
        raise BadInputError(f"there is no profile {name!r}; choose from {', '.join(PROFILES)}")
