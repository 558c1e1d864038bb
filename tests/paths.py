"""Paths of the source tree and of the build under test."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("KMSTRI_BUILD", ROOT / "build"))
