"""One thin module per DVC stage: read params, call the library, write."""

import sys
from pathlib import Path

# Queued and --temp experiments run in a copy of the project. They must import that copy's
# library, not the checkout that an editable install points at.
sys.path.insert(0, str(Path(__file__).parent.parent / "pipeline"))
