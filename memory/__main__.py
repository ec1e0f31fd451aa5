"""`python -m memory` is the `memory` command."""

import sys

from memory.interfaces.main import as_process

sys.exit(as_process())
