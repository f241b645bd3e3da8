"""The open project as Qt signals, the user's preferences and the screen base class."""
