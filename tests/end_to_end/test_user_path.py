import runpy
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

edit_path = runpy.run_path(str(Path(__file__).parents[2] / "packaging/windows/user_path.py"))[
    "edit_path_variable"
]
INSTALL_DIRECTORY = r"C:\برامج\Ghirbal"


@given(st.text(r"abc%\; ", max_size=3000))
def test_installing_twice_and_uninstalling_leaves_the_path_as_it_was(path):
    installed_path = edit_path(edit_path(path, "add", INSTALL_DIRECTORY), "add", INSTALL_DIRECTORY)
    assert installed_path.split(";").count(INSTALL_DIRECTORY) == 1
    assert edit_path(installed_path, "remove", INSTALL_DIRECTORY) == path


def test_the_directory_is_recognised_however_windows_spells_it():
    assert edit_path(
        rf"C:\Tools;{INSTALL_DIRECTORY.upper()}\;{INSTALL_DIRECTORY}2", "remove", INSTALL_DIRECTORY
    ) == (rf"C:\Tools;{INSTALL_DIRECTORY}2")
