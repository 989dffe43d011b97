"""`handloop-client`, or `python -m handloop_client`."""

import sys
from collections.abc import Sequence

from handloop_client.commands import CLIENT_COMMANDS, run_program


def main(argv: Sequence[str] | None = None) -> int:
    return run_program("handloop-client", CLIENT_COMMANDS, argv)


if __name__ == "__main__":
    sys.exit(main())
