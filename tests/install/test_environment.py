"""scripts/environment.py, run on a temporary checkout with its subprocesses replaced."""

import importlib.util
import shutil
import sys
from pathlib import Path

import pytest

ROOT = next(parent for parent in Path(__file__).parents if (parent / "pyproject.toml").exists())


class FakeCommands:
    """Records commands, and simulates the interpreters that uv can find or download."""

    def __init__(self, environment):
        self.environment = environment
        self.versions = {sys.executable: "3.99", "found-python": environment.PYTHON_VERSION}
        self.is_python_installed = True
        self.can_download_python = False
        self.can_install_packages = True
        self.history = []

    def read_output(self, program, *arguments):
        if program != "uv":
            return self.versions.get(program, "")
        if arguments[:2] == ("python", "install"):
            self.is_python_installed = self.can_download_python
        return "found-python" if self.is_python_installed else ""

    def run_command(self, _program, *arguments):
        self.history.append(arguments)
        if arguments[0] != "venv":
            return self.can_install_packages
        shutil.rmtree(self.environment.VENV, ignore_errors=True)
        self.environment.VENV.mkdir()
        self.versions[self.environment.PYTHON] = self.versions[arguments[-2]]
        return True


@pytest.fixture
def environment(tmp_path):
    (tmp_path / "scripts").mkdir()
    for name in ("scripts/environment.py", ".python-version", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path / name)
    spec = importlib.util.spec_from_file_location("script", tmp_path / "scripts/environment.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture
def commands(environment, monkeypatch):
    fake = FakeCommands(environment)
    monkeypatch.setattr(environment, "_get_uv", lambda: "uv")
    monkeypatch.setattr(environment, "_read_output", fake.read_output)
    monkeypatch.setattr(environment, "_run_command", fake.run_command)
    return fake


def test_a_venv_of_another_python_is_replaced_and_gets_wheels_only(environment, commands, capsys):
    commands.versions[environment.PYTHON] = "3.11"
    environment.install_ghirbal()
    assert commands.versions[environment.PYTHON] == environment.PYTHON_VERSION
    assert "--only-binary" in commands.history[-1]
    assert capsys.readouterr().out == ""


def test_an_up_to_date_venv_runs_no_installer(environment, commands):
    environment.install_ghirbal(["test"])
    commands.history.clear()
    environment.install_ghirbal()
    environment.install_ghirbal(["test"])
    assert commands.history == []


def test_changed_constraints_update_the_extras_installed_earlier(environment, commands):
    environment.install_ghirbal(["train"])
    commands.history.clear()
    (environment.ROOT / "constraints.txt").write_text("numpy==3.0.0\n")
    environment.install_ghirbal()
    assert [command[-1] for command in commands.history] == [".[train]"]


def test_a_failed_installation_is_retried(environment, commands):
    commands.can_install_packages = False
    for _ in range(2):
        with pytest.raises(SystemExit, match="Installing the packages failed"):
            environment.install_ghirbal()


def test_a_missing_python_is_downloaded(environment, commands):
    commands.is_python_installed, commands.can_download_python = False, True
    environment.install_ghirbal()
    assert commands.versions[environment.PYTHON] == environment.PYTHON_VERSION


def test_an_unavailable_python_is_named_and_the_old_venv_is_kept(environment, commands):
    commands.is_python_installed = False
    with pytest.raises(SystemExit, match=rf"^Install Python {environment.PYTHON_VERSION} .*$"):
        environment.install_ghirbal()
    assert commands.history == []


def test_an_unavailable_uv_is_named(environment, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(environment, "_read_output", lambda *_: "")
    with pytest.raises(SystemExit, match="Install uv"):
        environment.install_ghirbal()


def test_the_version_of_a_real_or_missing_interpreter_is_read(environment):
    expected = f"{sys.version_info.major}.{sys.version_info.minor}"
    assert environment._get_python_version(sys.executable) == expected
    assert environment._get_python_version(environment.PYTHON) == ""


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("pyproject.toml", 'requires-python = ">={}.{},'),
        ("packaging/linux/conda.txt", "python={}.{}."),
        ("packaging/linux/ghirbal", "bin/python{}.{}"),
        ("packaging/linux/postinst", "bin/python{}.{}"),
        ("packaging/unused-files.txt", "!bin/python{}.{}"),
        ("packaging/windows/conda.txt", "python={}.{}."),
        ("packaging/windows/launcher.c", "python{}{}.dll"),
    ],
)
def test_every_file_names_the_same_python_version(environment, name, template):
    expected = template.format(*environment.PYTHON_VERSION.split("."))
    assert expected in (ROOT / name).read_text(encoding="utf-8")
