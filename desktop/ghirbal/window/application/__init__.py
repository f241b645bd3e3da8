"""The main window, navigation and global dialogs."""
