import json
import shutil

import pytest

from ghirbal.cli.app import execute_command
from ghirbal_core.importing.importer import import_files
from ghirbal_core.project.project import Project
from ghirbal_core.services import diagnostics
from ghirbal_core.utils import error_logging
from ghirbal_resources import STARTER_PACK

TWEET = "الجو حلو كتير اليوم"


@pytest.fixture
def project(tmp_path):
    tweets_file = tmp_path / "tweets.csv"
    tweets_file.write_text(f"text,label\n{TWEET},normal\n", encoding="utf-8")
    with Project.create(tmp_path / "week.ghirbal") as new_project:
        import_files(new_project, [tweets_file])
        yield new_project


def test_a_healthy_installation_and_an_open_project_pass_without_showing_a_tweet(project, capsys):
    error_logging.describe_error(KeyError(TWEET))
    assert execute_command(["doctor", str(project.path), "--json"]) == 0
    output = capsys.readouterr().out
    summary = json.loads(output)
    assert summary["healthy"]
    assert {"Pack", "Fonts", "Store", "Project"} <= {check["name"] for check in summary["checks"]}
    assert {"Ghirbal", "Python", "onnxruntime"} <= set(summary["versions"])
    assert "Posts: 1. Labelled: 1." in output
    assert "KeyError" in summary["errors"][0]
    assert "حلو" not in output


def test_every_failure_is_reported_and_the_other_checks_still_run(tmp_path, monkeypatch, capsys):
    pack = shutil.copytree(STARTER_PACK, tmp_path / "pack")
    (pack / "committees.npz").write_bytes(b"cut short")
    (tmp_path / "font.ttf").write_bytes(b"")
    (tmp_path / "notes.ghirbal").write_text(TWEET, encoding="utf-8")
    monkeypatch.setattr(diagnostics, "get_default_pack_path", lambda: pack)
    monkeypatch.setattr(diagnostics, "FONTS_DIRECTORY", tmp_path)
    monkeypatch.setattr(diagnostics, "_NATIVE_LIBRARIES", ("a_lost_library",))

    assert execute_command(["doctor", str(tmp_path / "notes.ghirbal")]) == 1
    output = capsys.readouterr()
    failed_checks = [
        line.partition(":")[0] for line in output.out.splitlines() if line.startswith("✗")
    ]
    assert failed_checks == ["✗ Pack", "✗ Fonts", "✗ Libraries", "✗ Project"]
    assert "✓ Store" in output.out
    assert "a_lost_library" in output.out
    assert output.err.count("\n") == 1
    assert "committees.npz" in output.err


def test_the_summary_reads_in_arabic_and_leaves_no_temporary_project(isolated_home):
    assert "✓ الخطوط: " in diagnostics.run_diagnostics().format_text("ar")
    assert not list(isolated_home.glob("cache/projects/*"))
