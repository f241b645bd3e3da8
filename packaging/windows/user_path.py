"""Adds a directory to the user's PATH, or removes it: user_path.py add|remove DIRECTORY.

The installer's own strings hold 1,024 characters, so it would cut a long PATH short.
"""

import ntpath
import sys


def edit_path_variable(path: str, action: str, directory: str) -> str:
    def normalise_entry(entry: str) -> str:
        return ntpath.normcase(entry).rstrip("\\")

    others = (
        [entry for entry in path.split(";") if normalise_entry(entry) != normalise_entry(directory)]
        if path
        else []
    )
    return ";".join([*others, directory] if action == "add" else others)


if __name__ == "__main__" and sys.platform == "win32":
    import winreg

    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
        try:
            current_path, value_type = winreg.QueryValueEx(key, "Path")
        except FileNotFoundError:
            current_path, value_type = "", winreg.REG_EXPAND_SZ
        winreg.SetValueEx(
            key, "Path", 0, value_type, edit_path_variable(current_path, *sys.argv[1:])
        )
