import shutil

import pytest

from ghirbal_core.importing import directory_watcher
from ghirbal_core.importing.directory_watcher import (
    DirectoryWatcher,
    WatchConfig,
    get_watch_config,
    set_watch_config,
)
from ghirbal_core.importing.importer import undo_import
from ghirbal_core.project.project import Project
from ghirbal_resources.messages import GhirbalError
from support.tweets import TEXTS


def build_csv(start, stop):
    return "id,text\n" + "".join(f"{index},{TEXTS[index]}\n" for index in range(start, stop))


class WatchedDirectoryHarness:
    def __init__(self, project, directory):
        self.project, self.directory, self.now = project, directory, 0
        directory.mkdir()
        self.restart_watcher()

    def restart_watcher(self):
        self.watcher = DirectoryWatcher(self.project, WatchConfig(self.directory), lambda: self.now)

    def write_file(self, name, content):
        (self.directory / name).write_text(content, encoding="utf-8")

    def poll_for(self, seconds):
        """Poll once per simulated second for `seconds`, and return the import results."""
        results = []
        for _ in range(seconds + 1):
            results += self.watcher.poll_directory()
            self.now += 1
        return results


@pytest.fixture
def watch_harness(project, tmp_path):
    return WatchedDirectoryHarness(project, tmp_path / "inbox")


def test_a_file_is_imported_once_whatever_becomes_of_it(watch_harness, project):
    watch_harness.write_file("a.csv", build_csv(0, 5))
    assert [result.outcome.added_count for result in watch_harness.poll_for(20)] == [5]
    (watch_harness.directory / "a.csv").rename(watch_harness.directory / "b.csv")
    undo_import(project, 1)
    watch_harness.restart_watcher()
    assert (watch_harness.poll_for(20), project.count_items()) == ([], 0)


def test_a_file_is_left_while_it_grows_or_stops_within_a_line(watch_harness, project):
    for row_count in range(1, 6):
        watch_harness.write_file("a.csv", build_csv(0, row_count))
        assert watch_harness.poll_for(3) == []
    watch_harness.write_file("a.csv", build_csv(0, 6)[:-4])
    assert watch_harness.poll_for(30) == []
    watch_harness.write_file("a.csv", build_csv(0, 6))
    watch_harness.poll_for(6)
    assert [item.text for item in project.get_items(project.index.ids)] == TEXTS[:6]


def test_a_file_with_no_last_line_break_is_imported_in_the_end(watch_harness):
    watch_harness.write_file("a.csv", build_csv(0, 3).rstrip())
    assert [result.outcome.added_count for result in watch_harness.poll_for(61)] == [3]


def test_a_file_that_grows_later_gives_only_its_new_rows(watch_harness):
    watch_harness.write_file("a.csv", build_csv(0, 3))
    watch_harness.poll_for(6)
    watch_harness.write_file("a.csv", build_csv(0, 5))
    assert [result.outcome.added_count for result in watch_harness.poll_for(6)] == [2]


def test_unfinished_and_hidden_files_are_not_data(watch_harness):
    for name in (
        "a.csv.part",
        "a.csv.crdownload",
        ".a.csv",
        "~$a.xlsx",
        "README.txt",
        "direct-messages.js",
    ):
        watch_harness.write_file(name, build_csv(0, 3))
    watch_harness.write_file("empty.csv", "")
    (watch_harness.directory / "folder.csv").mkdir()
    assert (watch_harness.poll_for(70), watch_harness.watcher.pending_file_count) == ([], 0)


def test_a_bad_file_is_reported_once_blocks_no_other_and_is_retried_when_fixed(
    watch_harness, project
):
    watch_harness.write_file("a.csv", f"text,label\n{TEXTS[9]},perhaps\n")
    watch_harness.write_file("b.csv", build_csv(0, 2))
    failed_result, successful_result = watch_harness.poll_for(20)
    assert "perhaps" in str(failed_result.message)
    assert successful_result.outcome.added_count == project.count_items() == 2
    watch_harness.write_file("a.csv", f"text,label\n{TEXTS[9]},hate\n")
    assert [result.outcome.labelled_count for result in watch_harness.poll_for(6)] == [1]


def test_a_missing_directory_is_named(watch_harness):
    watch_harness.directory.rmdir()
    with pytest.raises(GhirbalError, match="inbox"):
        watch_harness.poll_for(0)


def test_a_copy_of_the_project_does_not_watch_the_directory_too(watch_harness, project, tmp_path):
    set_watch_config(project, WatchConfig(watch_harness.directory))
    assert get_watch_config(project) == WatchConfig(watch_harness.directory)
    with Project(shutil.copy(project.path, tmp_path / "copy.ghirbal")) as copy:
        assert get_watch_config(copy) is None


def test_the_command_imports_what_is_waiting_and_remembers_the_directory(
    run_cli, tmp_path, monkeypatch
):
    monkeypatch.setattr(directory_watcher, "SETTLE_TIMEOUT_SECONDS", 0)
    path, directory = tmp_path / "p.ghirbal", tmp_path / "inbox"
    Project.create(path).close()
    assert "not a folder" in run_cli("watch", path, directory, "--once", expect_error=True)
    directory.mkdir()
    (directory / "a.csv").write_text(build_csv(0, 4), encoding="utf-8")
    assert run_cli("watch", path, directory, "--once")["added"] == 4
    (directory / "b.csv").write_text(build_csv(4, 6), encoding="utf-8")
    result = run_cli("watch", path, "--once")
    assert (result["files"], result["added"]) == (1, 2)
