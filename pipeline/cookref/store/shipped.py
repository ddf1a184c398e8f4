"""Where the model that ships in the package is."""

from pathlib import Path

SHIPPED_MODEL = Path(__file__).parents[1] / "shipped"
CALIBRATION = "calibration.safetensors"
