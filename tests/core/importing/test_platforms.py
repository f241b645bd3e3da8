from pathlib import Path

import pytest

from ghirbal_core.domain.rows import InputRow
from ghirbal_core.importing.import_coverage import ImportCoverage, compute_import_coverage
from ghirbal_core.importing.importer import import_files, import_rows

EXPORTS_DIRECTORY = Path(__file__).parents[2] / "cases" / "platforms"
# These share texts and times, and two of them share ids.
PLATFORMS_BY_FILE = {
    "telegram-chat.json": "telegram",
    "facebook-comments.json": "facebook",
    "instagram-comments.json": "instagram",
    "tiktok-comments.json": "tiktok",
    "twint-timezone.csv": "x",
}
PATHS = [EXPORTS_DIRECTORY / name for name in PLATFORMS_BY_FILE]


@pytest.mark.parametrize("groups", [[PATHS], [[path] for path in PATHS]])
def test_the_same_words_on_another_platform_are_another_post(project, groups):
    project.update_config(time_zone="UTC")
    files = [file for paths in groups for file in import_files(project, paths).files]
    assert [file.added_count for file in files] == [3] * len(PATHS)
    assert import_files(project, PATHS[::-1]).added_count == 0
    assert compute_import_coverage(project) == {
        file.record.id: ImportCoverage((platform,), (1710407100, 1710575110))
        for file, platform in zip(files, PLATFORMS_BY_FILE.values(), strict=True)
    }


def test_a_row_without_a_platform_finds_the_stored_post(project):
    import_files(project, PATHS[:1])
    item = project.get_items(project.index.ids)[0]
    report = import_rows(project, "labels", [InputRow(item.text, item.source_id, label="normal")])
    assert (report.added_count, report.labelled_count) == (0, 1)
