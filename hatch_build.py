"""Makes an editable install run the client from this checkout too.

pip installs the `handloop-client` dependency as a copy, and site-packages would come first.
"""

import runpy
from pathlib import Path
from typing import Any

CLIENTS = Path(__file__).resolve().parent / "clients"
# Just ahead of site-packages, so that PYTHONPATH still comes first.
FILES = {
    "handloop_checkout.start": "handloop_checkout:add_clients\n",
    "handloop_checkout.py": f"""import os, sys
def add_clients():
    sys.path.insert(sys.path.index(os.path.dirname(__file__)), {str(CLIENTS)!a})
""",
}


class CheckoutHook(runpy.run_path(str(CLIENTS / "hatch_build.py"))["ThreeHook"]):
    """The client's own hook puts three.js into the checkout."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            super().initialize(version, build_data)
            for name, text in FILES.items():
                path = Path(self._scratch.name, name)
                path.write_text(text)
                build_data["force_include_editable"][str(path)] = name

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if version == "editable":
            super().finalize(version, build_data, artifact_path)
