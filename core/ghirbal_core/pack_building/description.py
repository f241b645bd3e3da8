"""A JSON-serialisable summary of a pack."""

import json
from pathlib import Path
from typing import Any

from ghirbal_models.members.ensemble_members import MEMBER_FILES
from ghirbal_models.pack import Pack
from ghirbal_models.pack_format.manifest import read_pack
from ghirbal_models.training.pipeline.build_record import BUILD_RECORD_FILE


def describe_pack(path: Path) -> dict[str, Any]:
    """Return a summary of the pack at `path`. Raise if it fails its checksums or self-test."""
    Pack.load(path)
    manifest, files = read_pack(path)
    return {
        "name": manifest.name,
        "id": manifest.id,
        "megabytes": round(sum(map(len, files.values())) / 1e6, 1),
        "members": [member for member, file in MEMBER_FILES.items() if file in files],
        "tasks": {task.name: task.to_json() for task in manifest.tasks},
        "figures": manifest.metrics,
        "credits": manifest.credits,
        "build": json.loads(files[BUILD_RECORD_FILE]) if BUILD_RECORD_FILE in files else None,
    }
