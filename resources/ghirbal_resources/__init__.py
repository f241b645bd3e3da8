"""Paths of the bundled data: the starter pack, fonts, translations and sample tweets."""

from pathlib import Path

RESOURCES_DIRECTORY = Path(__file__).parent
STARTER_PACK = RESOURCES_DIRECTORY / "starter"
PREVIOUS_STARTER_PACK_IDS = ("34318a9204d2acbb", "9b4f602eacdc2c64")  # released packs, newest first
ORGANISATION_PACK = RESOURCES_DIRECTORY / "organisation-pack"  # optional; set by an installer
SAMPLE_POSTS_PATH = RESOURCES_DIRECTORY / "sample.csv"
