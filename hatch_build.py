"""Makes an editable install run the client from this checkout too.

pip installs the `handloop-client` dependency as a copy, and site-packages would come first.
"""

import runpy
from pathlib import Path
from typing import Any

CLIENTS = Path(__file__).resolve().parent / "clients"


class CheckoutHook(runpy.run_path(str(CLIENTS / "hatch_build.py"))["ThreeHook"]):
    """The client's own hook puts three.js into the checkout."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            super().initialize(version, build_data)
            path = Path(self._scratch.name, "handloop_checkout.pth")
            path.write_text(f"import sys; sys.path.insert(0, {str(CLIENTS)!a})\n")
            build_data["force_include_editable"][str(path)] = path.name

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if version == "editable":
            super().finalize(version, build_data, artifact_path)
