"""`python -m vln_robot` is `vln-robot`."""

import sys

from vln_robot.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
