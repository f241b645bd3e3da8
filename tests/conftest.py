import json
import os
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")
# Hypothesis also draws the constants of whichever source modules are imported, which would make a
# test's examples depend on the tests that ran before it. It has no setting for that.
providers._get_local_constants = lambda: providers._local_constants
pytest_plugins = ["support.pack_fixtures", "support.window_fixtures"]


@pytest.fixture(autouse=True)
def isolated_home(tmp_path_factory, monkeypatch):
    """Keep caches, backups and settings out of the developer's directories."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("GHIRBAL_HOME", str(home))
    return home


@pytest.fixture(scope="session")
def corpora_directory():
    """The directory of the public corpora, which is outside the repository."""
    directory = Path(__file__).parents[2] / "shared" / "data"
    if not directory.is_dir():
        pytest.skip("needs the corpora in ../shared/data")
    return directory


@pytest.fixture(scope="session")
def encoder_pack():
    """A tiny pack that has an encoder, as the first release wrote it."""
    return Path(__file__).parent / "fixtures" / "packs" / "format-1.pack"


@pytest.fixture
def project(tmp_path):
    """An empty project for the default task."""
    from ghirbal_core.project.project import Project

    with Project.create(tmp_path / "work.ghirbal") as new_project:
        yield new_project


@pytest.fixture
def run_cli(capsys):
    """Run a CLI command in this process.

    Return its JSON output, or its error line if `expect_error`.
    """
    from ghirbal.cli.app import execute_command

    def run_command(*arguments, expect_error=False):
        capsys.readouterr()
        exit_code = execute_command([*map(str, arguments), "--json"])
        stdout, stderr = capsys.readouterr()
        assert (exit_code != 0) == expect_error, stderr
        if expect_error:
            assert not stdout
            assert len(stderr.splitlines()) == 1
            return stderr
        return json.loads(stdout)

    return run_command
