"""`python -m handloop`."""

import sys

from handloop.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
