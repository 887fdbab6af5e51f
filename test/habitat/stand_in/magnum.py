"""A placeholder: habitat-lab imports this, and the VLN task never uses it."""

import sys
from unittest.mock import MagicMock

sys.modules[__name__] = MagicMock()
